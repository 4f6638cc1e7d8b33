-- A against B

CREATE TYPE benchlog_internal.contestant AS (
    series_id integer, baseline_series_id integer, family integer, worse integer,
    exact boolean, looks_exact boolean, timer boolean, min_size float8,
    runs integer[], "values" float8[], baseline_repeats float8[], contender_repeats float8[]
);
COMMENT ON TYPE benchlog_internal.contestant IS 'a series to compare: its results on both sides, and the numbers of their runs';

CREATE TYPE benchlog_internal.outcome AS (
    series_id integer, baseline_series_id integer, min_size float8, baseline_runs integer, contender_runs integer,
    baseline float8, contender float8, change float8, low float8, high float8, p_value float8, noise_from text,
    undecided boolean, suspect boolean, significant boolean, runner_change float8, suite_change float8
);
COMMENT ON TYPE benchlog_internal.outcome IS 'how one series compares';

-- Runs are numbered from 1, oldest first: one for each element of in_baseline, then one for each of
-- of_newest_commit. The contestants come in order of family.
CREATE FUNCTION benchlog_internal.contest(contestants benchlog_internal.contestant[], in_baseline boolean[],
                                          of_newest_commit boolean[], same_runners boolean, rate float8)
RETURNS SETOF benchlog_internal.outcome
AS 'MODULE_PATHNAME', 'benchlog_contest' LANGUAGE C STABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION benchlog_internal.contest IS 'judges all series of a suite and testbed together';

CREATE FUNCTION benchlog_internal.number_runs(part_ids bigint[], skipped integer,
    OUT parts bigint[], OUT numbers integer[], OUT run_ids bigint[], OUT commits text[]
) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH numbered AS (
        SELECT part_id, run_id, run.commit, skipped + dense_rank() OVER (ORDER BY place, run_id)::integer AS number,
            (source_id, passage) NOT IN (SELECT * FROM benchlog_internal.cut_short(part_ids)) AS is_whole
        FROM benchlog_part JOIN benchlog_run AS run USING (run_id) WHERE part_id = ANY (part_ids)
    )
    SELECT ARRAY(SELECT part_id FROM numbered WHERE is_whole ORDER BY part_id),
        ARRAY(SELECT number FROM numbered WHERE is_whole ORDER BY part_id),
        ARRAY(SELECT run_id FROM numbered GROUP BY number, run_id ORDER BY number),
        ARRAY(SELECT commit FROM numbered GROUP BY number, commit ORDER BY number);
END;
COMMENT ON FUNCTION benchlog_internal.number_runs IS 'the sorted parts with the numbers of their runs, and those runs in order';

CREATE FUNCTION benchlog_internal.looks_exact(metric text, unit text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN unit IN ('B', 'B/op', 'allocs', 'allocs/op', 'instructions') AND metric !~* 'rss|peak|mem|heap';
COMMENT ON FUNCTION benchlog_internal.looks_exact IS 'whether to assume no noise in a series that has shown none yet';

CREATE FUNCTION benchlog_internal.family(unit text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN unit LIKE '%/s' THEN 's' ELSE unit END;
COMMENT ON FUNCTION benchlog_internal.family IS 'what the series that a runner moves alike share: times and rates, or else a unit';

-- The two sets of labels name a suite and a testbed. "differing" lists the labels that set them apart.
CREATE FUNCTION benchlog_internal.compare_testbed(baseline jsonb, contender jsonb, differing text[],
                                                  given_size float8, rate float8)
RETURNS SETOF benchlog_internal.outcome
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    moments constant text[] := benchlog_internal.moment_labels();
    taken bigint[] := '{}';
    new_parts bigint[] := benchlog_internal.nearest_parts(contender, NULL, '{}');
    old_parts bigint[];
    history_parts bigint[];
    old_run @extschema@.benchlog_run;
    last_old_parts bigint[];
    last_new_parts bigint[];
    history record;
    contending record;
    old_runs bigint[];
    in_baseline boolean[];
    old_numbers integer[];
    last_old_number integer;
    contestants benchlog_internal.contestant[];
BEGIN
    IF differing = '{}' AND baseline <> contender THEN
        taken := ARRAY(SELECT DISTINCT run_id FROM benchlog_internal.matching_parts(contender));
    END IF;
    IF NOT baseline ?| moments AND differing <@ (moments || '{branch}'::text[]) THEN
        old_parts := benchlog_internal.parts_before(baseline, (benchlog_internal.latest_run(new_parts)).commit, taken);
    ELSE
        old_parts := benchlog_internal.nearest_parts(baseline, NULL, taken);
    END IF;

    -- A baseline that lies wholly within the contender, as a commit within its branch, is taken out of it.
    IF old_parts = '{}' THEN
        taken := ARRAY(SELECT DISTINCT run_id FROM benchlog_internal.matching_parts(baseline));
        IF benchlog_internal.nearest_parts(contender, NULL, taken) <> '{}' THEN
            old_parts := benchlog_internal.nearest_parts(baseline, NULL, '{}');
            new_parts := benchlog_internal.nearest_parts(contender, NULL, taken);
        END IF;
    END IF;

    old_run := benchlog_internal.latest_run(old_parts);
    history_parts := old_parts;
    IF baseline ?| moments AND old_parts <> '{}' THEN
        history_parts := ARRAY(
            SELECT unnest(old_parts) UNION
            SELECT unnest(benchlog_internal.nearest_parts(
                (baseline - moments) || jsonb_build_object('branch', old_run.branch),
                old_run.place, benchlog_internal.runs_of(new_parts)))
            ORDER BY 1);
    END IF;
    last_old_parts := ARRAY(
        SELECT part_id FROM @extschema@.benchlog_part WHERE run_id = old_run.run_id
        INTERSECT SELECT unnest(old_parts) ORDER BY 1);
    last_new_parts := ARRAY(
        SELECT part_id FROM @extschema@.benchlog_part WHERE run_id = (benchlog_internal.latest_run(new_parts)).run_id
        INTERSECT SELECT unnest(new_parts) ORDER BY 1);

    SELECT * INTO history FROM benchlog_internal.number_runs(history_parts, 0);
    SELECT * INTO contending FROM benchlog_internal.number_runs(new_parts, cardinality(history.run_ids));
    old_runs := benchlog_internal.runs_of(old_parts);
    in_baseline := ARRAY(SELECT run_id = ANY (old_runs) FROM unnest(history.run_ids) AS run_id);
    old_numbers := array_positions(in_baseline, true);
    last_old_number := old_numbers[cardinality(old_numbers)];

    WITH sides AS (
        SELECT s, false AS is_new, benchmark, params, last_old_number = ANY (runs) AS expected, runs, "values"
        FROM @extschema@.benchlog_series AS s JOIN benchlog_internal.results_in(history.parts, history.numbers) USING (series_id)
        WHERE (suite, testbed) = (old_run.suite, old_run.testbed) AND runs && old_numbers
        UNION ALL
        SELECT s, true, benchmark, params, true, runs, "values"
        FROM @extschema@.benchlog_series AS s JOIN benchlog_internal.results_in(contending.parts, contending.numbers) USING (series_id)
        WHERE (suite, testbed) = (contender ->> 'suite', contender ->> 'testbed')
    ), swept AS (
        -- A label such as batch=32 may be a parameter too, which then must not keep the sides apart.
        SELECT ARRAY(
            SELECT key FROM unnest(differing) AS key WHERE NOT EXISTS (
                SELECT FROM sides
                WHERE params ->> key IS DISTINCT FROM CASE WHEN is_new THEN contender ELSE baseline END ->> key)
        ) AS keys
    ), named AS (
        SELECT sides.*, dense_rank() OVER (ORDER BY (s).format, (s).metric, (s).unit,
            CASE WHEN 'benchmark' <> ALL (differing) THEN benchmark END, params - (SELECT keys FROM swept)) AS pair
        FROM sides
    ), paired AS (
        SELECT s, is_new, expected, runs, "values",
            lag((s).series_id) OVER pair AS other_id, lag(runs) OVER pair AS other_runs,
            lag("values") OVER pair AS other_values, lag(is_new) OVER pair AS after_new,
            lead(is_new) OVER pair AS before_new
        FROM named WINDOW pair AS (PARTITION BY pair ORDER BY is_new, (s).series_id)
    ), pairs AS (
        SELECT s, dense_rank() OVER (ORDER BY benchlog_internal.family((s).unit)) AS family,
            CASE WHEN NOT is_new THEN (s).series_id WHEN NOT after_new THEN other_id END AS old_id,
            CASE WHEN is_new AND NOT after_new THEN other_runs || runs ELSE runs END AS runs,
            CASE WHEN is_new AND NOT after_new THEN other_values || "values" ELSE "values" END AS "values",
            -- Repeats count only where runs are few.
            is_new AND NOT after_new
                AND least(cardinality(other_runs), abs(other_runs[cardinality(other_runs)] - other_runs[1])) < 10 AS is_young
        FROM paired WHERE is_new OR (expected AND before_new IS NOT TRUE)
    )
    SELECT array_agg((
        (s).series_id, old_id, family, CASE (s).better WHEN 'lower' THEN 1 WHEN 'higher' THEN -1 END,
        (s).exact, benchlog_internal.looks_exact((s).metric, (s).unit), (s).unit = 's', size.min_size, runs, "values",
        CASE WHEN is_young THEN benchlog_internal.repeats(old_id, last_old_parts) END,
        CASE WHEN is_young THEN benchlog_internal.repeats((s).series_id, last_new_parts) END
    )::benchlog_internal.contestant ORDER BY family, (s).series_id) INTO contestants
    FROM pairs, benchlog_internal.min_size_of((s).suite, (s).benchmark, (s).metric, given_size) AS size;

    RETURN QUERY
    SELECT * FROM benchlog_internal.contest(
        contestants, in_baseline,
        ARRAY(SELECT contender ?| moments OR n = cardinality(contending.commits)
                  OR (commit = contending.commits[cardinality(contending.commits)]) IS TRUE
              FROM unnest(contending.commits) WITH ORDINALITY AS runs (commit, n)),
        -- Where the sides differ in more than their code, the machine may be what is compared.
        differing <@ (moments || '{branch}'::text[]), rate);
END $$;
COMMENT ON FUNCTION benchlog_internal.compare_testbed IS 'pairs and compares the series of one suite and testbed';

CREATE FUNCTION benchlog_internal.compare_series(baseline jsonb, contender jsonb, given_size float8, rate float8)
RETURNS SETOF benchlog_internal.outcome
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off SET enable_bitmapscan = off
SET enable_seqscan = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    differing text[];
BEGIN
    IF baseline IS NULL OR contender IS NULL THEN
        RAISE 'baseline and contender must not be null'
            USING ERRCODE = 'null_value_not_allowed', HINT = 'For example: {"branch": "main"}.';
    END IF;
    IF (rate > 0 AND rate < 1) IS NOT TRUE THEN
        RAISE 'false_discovery_rate must lie between 0 and 1, but is %', rate
            USING ERRCODE = 'invalid_parameter_value', HINT = 'For 5%, write 0.05.';
    END IF;
    PERFORM benchlog_internal.check_min_size(given_size);
    baseline := benchlog_internal.resolve_side(baseline);
    contender := benchlog_internal.resolve_side(contender);
    differing := ARRAY(
        SELECT key FROM jsonb_object_keys(baseline) AS key
        WHERE contender ? key AND CASE WHEN key IN ('suite', 'testbed', 'branch')
            THEN coalesce(baseline ->> key, '') <> coalesce(contender ->> key, '')
            ELSE baseline ->> key IS DISTINCT FROM contender ->> key END);

    RETURN QUERY
    SELECT compared.*
    FROM (SELECT suite, testbed, count(*) OVER () AS places FROM benchlog_internal.matching_parts(contender)
          GROUP BY suite, testbed) AS testbeds,
        jsonb_build_object('suite', suite, 'testbed', testbed) AS place,
        benchlog_internal.compare_testbed(
            -- A baseline that alone names another suite or testbed has nothing to offer this one.
            place || baseline || CASE WHEN EXISTS (
                SELECT FROM jsonb_each_text(place - differing)
                WHERE baseline ? key AND coalesce(baseline ->> key, '') <> value
            ) THEN '{"run_id": null}'::jsonb ELSE '{}' END,
            contender || place, differing, given_size, rate / places) AS compared;
END $$;
COMMENT ON FUNCTION benchlog_internal.compare_series IS 'checks the arguments, and shares the rate out among the suites and testbeds';

CREATE FUNCTION benchlog_internal.fold(change float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN change > -1 THEN greatest(1 + change, 1 / (1 + change)) WHEN change <= -1 THEN 'Infinity' END;
COMMENT ON FUNCTION benchlog_internal.fold IS 'the larger value over the smaller: 2 for both +100% and -50%';

CREATE FUNCTION benchlog_compare(baseline jsonb, contender jsonb, min_size float8 DEFAULT NULL,
                                 false_discovery_rate float8 DEFAULT 0.05)
RETURNS TABLE (
    series_id integer, suite text, testbed text, format text, benchmark text, params jsonb, metric text,
    unit text, better text, baseline float8, contender float8, baseline_runs integer, contender_runs integer,
    change float8, low float8, high float8, p_value float8, verdict text,
    significant boolean, noise_from text, min_size float8, baseline_series_id integer,
    runner_change float8, suite_change float8
) LANGUAGE sql STABLE SET jit = off
BEGIN ATOMIC
    SELECT s.series_id, suite, testbed, format, benchmark, params, metric, nullif(unit, ''), better,
        c.baseline, c.contender, baseline_runs, contender_runs, change, low, high, p_value, verdict,
        significant, noise_from, c.min_size, baseline_series_id, runner_change, suite_change
    FROM benchlog_internal.compare_series(baseline, contender, min_size, false_discovery_rate) AS c
        JOIN benchlog_series AS s USING (series_id), LATERAL (
        SELECT CASE WHEN contender_runs = 0 THEN 'missing'
            WHEN baseline_runs = 0 THEN 'new'
            WHEN significant THEN replace(benchlog_internal.direction(change, better), 'shift', 'unchanged')
            WHEN suspect THEN 'suspect'
            WHEN undecided THEN 'too few samples'
            ELSE 'unchanged' END AS verdict
    ) AS named
    ORDER BY array_position('{regression,missing,suspect,improvement,too few samples,new}', verdict),
        benchlog_internal.fold(change) DESC NULLS LAST, s.series_id;
END;
COMMENT ON FUNCTION benchlog_compare IS 'per series, how the runs with one set of labels differ from those with another';
