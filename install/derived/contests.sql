-- Judging the series of one suite and testbed

CREATE TYPE benchlog_internal.contestant AS (
    series_id integer, baseline_series_id integer, family integer, worse integer,
    exact boolean, looks_exact boolean, timer boolean, min_size float8,
    baseline_repeats float8[], contender_repeats float8[], kept_apart_by text[]
);
COMMENT ON TYPE benchlog_internal.contestant IS 'a series to compare, with its partner in the baseline';

CREATE TYPE benchlog_internal.series_results AS (series_id integer, runs integer[], "values" float8[]);
COMMENT ON TYPE benchlog_internal.series_results IS 'the results of a series on one side, and the numbers of their runs';

CREATE TYPE benchlog_internal.outcome AS (
    series_id integer, baseline_series_id integer, min_size float8, baseline_runs integer, contender_runs integer,
    baseline float8, contender float8, change float8, low float8, high float8, p_value float8, noise_from text,
    undecided boolean, suspect boolean, significant boolean, runner_change float8, suite_change float8,
    kept_apart_by text[]
);
COMMENT ON TYPE benchlog_internal.outcome IS 'how one series compares';

-- Runs are numbered from 1, oldest first: one for each element of in_baseline, then one for each of
-- of_newest_commit. The contestants come in order of family. The results come apart from
-- them, since every join and sort would copy them.
CREATE FUNCTION benchlog_internal.contest(contestants benchlog_internal.contestant[],
                                          old_results benchlog_internal.series_results[],
                                          new_results benchlog_internal.series_results[], in_baseline boolean[],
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

CREATE FUNCTION benchlog_internal.differing_keys(baseline jsonb, contender jsonb) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(
    SELECT key FROM jsonb_object_keys(baseline) AS key
    WHERE contender ? key AND CASE WHEN key IN ('suite', 'testbed', 'branch')
        THEN coalesce(baseline ->> key, '') <> coalesce(contender ->> key, '')
        ELSE baseline ->> key IS DISTINCT FROM contender ->> key END);
COMMENT ON FUNCTION benchlog_internal.differing_keys IS 'the keys that two sides give different values';

CREATE FUNCTION benchlog_internal.is_same_setup(differing text[]) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN differing <@ array_append(benchlog_internal.moment_labels(), 'branch');
COMMENT ON FUNCTION benchlog_internal.is_same_setup IS 'whether two sides differ only in their code or time, as a gate''s do';

CREATE FUNCTION benchlog_internal.results_with(parts bigint[], numbers integer[], wanted_params jsonb)
RETURNS SETOF benchlog_internal.series_results LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (SELECT * FROM benchlog_internal.results_in(parts, numbers) OFFSET 0) AS results
    WHERE wanted_params = '{}' OR (
        SELECT benchlog_internal.has_values(benchlog_internal.selectable_params(series), wanted_params)
        FROM benchlog_series AS series WHERE series.series_id = results.series_id);
END;
COMMENT ON FUNCTION benchlog_internal.results_with IS 'results_in, for the series that have these parameters';

CREATE FUNCTION benchlog_internal.with_failed(ids integer[], parts bigint[], wanted_params jsonb) RETURNS integer[]
LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT unnest(ids) UNION
    SELECT series_id FROM benchlog_series AS series
    WHERE series_id = ANY (ARRAY(
            SELECT series_id FROM unnest(parts) AS part,
                LATERAL (SELECT series_id FROM benchlog_results WHERE part_id = part AND status <> 'ok' OFFSET 0) AS failed))
        AND benchlog_internal.has_values(benchlog_internal.selectable_params(series), wanted_params));
COMMENT ON FUNCTION benchlog_internal.with_failed IS 'these series, and those with these parameters that failed in these parts';

-- Each point of a sweep may be a run of its own.
CREATE FUNCTION benchlog_internal.last_pass(results benchlog_internal.series_results[], numbers integer[]) RETURNS integer[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY(
    SELECT number FROM unnest(numbers) AS number WHERE number > (
        SELECT coalesce(max(run), 0) FROM unnest(results), LATERAL (
            SELECT DISTINCT run FROM unnest(runs) AS run WHERE run IN (SELECT unnest(numbers)) ORDER BY run DESC OFFSET 1 LIMIT 1
        ) AS second_last));
COMMENT ON FUNCTION benchlog_internal.last_pass IS 'those of the runs that follow the last one whose work was repeated';

-- A label such as batch=32 may be a parameter too, which then must not keep the sides apart either.
CREATE FUNCTION benchlog_internal.swept_keys(baseline jsonb, contender jsonb, differing text[], old_ids integer[], new_ids integer[])
RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT key FROM unnest(differing) AS key
    WHERE key = 'benchmark' OR baseline -> 'benchlog.params' ? key OR contender -> 'benchlog.params' ? key OR NOT EXISTS (
        SELECT FROM benchlog_internal.traits_of(old_ids, new_ids, '{}', '{}')
        WHERE traits ->> key IS DISTINCT FROM CASE WHEN is_new THEN contender ELSE baseline END ->> key));
COMMENT ON FUNCTION benchlog_internal.swept_keys IS 'the parameters that the sides are meant to differ in';

-- Both resolved sides name a suite and a testbed. "differing" lists the keys that set them apart.
CREATE FUNCTION benchlog_internal.compare_testbed(baseline jsonb, contender jsonb, differing text[], ignored text[],
                                                  by_path boolean, given_size float8, rate float8)
RETURNS SETOF benchlog_internal.outcome
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    moments constant text[] := benchlog_internal.moment_labels();
    is_same_setup constant boolean := benchlog_internal.is_same_setup(differing);
    taken bigint[] := '{}';
    new_parts bigint[] := benchlog_internal.nearest_parts(contender, NULL, '{}');
    old_parts bigint[];
    history_parts bigint[];
    old_last benchlog_internal.last_of_side;
    new_last benchlog_internal.last_of_side := benchlog_internal.latest_run(new_parts);
    history record;
    contending record;
    old_runs bigint[];
    in_baseline boolean[];
    old_numbers integer[];
    -- A parameter that only one side names narrows both.
    old_params jsonb := coalesce(contender -> 'benchlog.params', '{}') - differing || coalesce(baseline -> 'benchlog.params', '{}');
    new_params jsonb := coalesce(baseline -> 'benchlog.params', '{}') - differing || coalesce(contender -> 'benchlog.params', '{}');
    old_results benchlog_internal.series_results[];
    new_results benchlog_internal.series_results[];
    old_ids integer[];
    new_ids integer[];
    last_pass integer[];
    young_ids integer[];
    swept text[] := '{}';
    contestants benchlog_internal.contestant[];
BEGIN
    IF differing = '{}' AND baseline <> contender THEN
        taken := benchlog_internal.all_runs(contender);
    END IF;
    IF NOT baseline ?| moments AND is_same_setup THEN
        old_parts := benchlog_internal.parts_before(baseline, new_last.commit, taken);
    ELSE
        old_parts := benchlog_internal.nearest_parts(baseline, NULL, taken);
    END IF;

    -- A baseline that lies wholly within the contender, as a commit within its branch, is taken out of it.
    IF old_parts = '{}' THEN
        taken := benchlog_internal.all_runs(baseline);
        IF benchlog_internal.nearest_parts(contender, NULL, taken) <> '{}' THEN
            old_parts := benchlog_internal.nearest_parts(baseline, NULL, '{}');
            new_parts := benchlog_internal.nearest_parts(contender, NULL, taken);
            new_last := benchlog_internal.latest_run(new_parts);
        END IF;
    END IF;

    old_last := benchlog_internal.latest_run(old_parts);
    history_parts := old_parts;
    IF baseline ?| moments AND old_parts <> '{}' THEN
        history_parts := ARRAY(
            SELECT unnest(old_parts) UNION
            SELECT unnest(benchlog_internal.nearest_parts(
                (baseline - moments) || jsonb_build_object('branch', old_last.branch),
                old_last.place, benchlog_internal.runs_of(new_parts)))
            ORDER BY 1);
    END IF;

    history := benchlog_internal.number_runs(history_parts, 0);
    contending := benchlog_internal.number_runs(new_parts, cardinality(history.run_ids));
    old_runs := benchlog_internal.runs_of(old_parts);
    in_baseline := ARRAY(SELECT run_id = ANY (old_runs) FROM unnest(history.run_ids) AS run_id);
    old_numbers := array_positions(in_baseline, true);

    SELECT coalesce(array_agg(results), '{}'), coalesce(array_agg(series_id), '{}'),
        -- Repeats count only where runs are few.
        array_agg(series_id) FILTER (WHERE least(cardinality(runs), abs(runs[cardinality(runs)] - runs[1])) < 10)
    INTO old_results, old_ids, young_ids
    FROM benchlog_internal.results_with(history.parts, history.numbers, old_params) AS results
    WHERE (SELECT history_parts = old_parts) OR runs && old_numbers;
    SELECT coalesce(array_agg(results), '{}'), coalesce(array_agg(series_id), '{}') INTO new_results, new_ids
    FROM benchlog_internal.results_with(contending.parts, contending.numbers, new_params) AS results;

    IF is_same_setup THEN
        last_pass := old_numbers[cardinality(old_numbers):];
    ELSE
        last_pass := benchlog_internal.last_pass(old_results, old_numbers);
        swept := benchlog_internal.swept_keys(baseline, contender, differing, old_ids, new_ids);
        -- A point that failed has a partner too: no parameter is to blame.
        old_ids := benchlog_internal.with_failed(old_ids, old_parts, old_params);
        new_ids := benchlog_internal.with_failed(new_ids, new_parts, new_params);
    END IF;

    WITH pairs AS (
        SELECT coalesce(new_id, old_id) AS series_id, old_id, kept_apart_by,
            new_id IS NOT NULL AND old_id IN (SELECT unnest(young_ids)) AS is_young
        FROM benchlog_internal.pair_series(old_ids, new_ids, swept, ignored, by_path)
        WHERE (is_same_setup AND new_id IS NOT NULL) OR new_id IN (SELECT series_id FROM unnest(new_results))
            OR old_id IN (SELECT series_id FROM unnest(old_results) WHERE runs && last_pass)
    )
    SELECT array_agg((
        series_id, old_id, family_number, CASE better WHEN 'lower' THEN 1 WHEN 'higher' THEN -1 END,
        exact, benchlog_internal.looks_exact(metric, unit), unit = 's', min_size,
        CASE WHEN is_young THEN benchlog_internal.repeats(old_id, old_last.own_parts) END,
        CASE WHEN is_young THEN benchlog_internal.repeats(series_id, new_last.own_parts) END,
        kept_apart_by
    )::benchlog_internal.contestant) INTO contestants
    FROM (
        SELECT pairs.*, s.*, size.min_size, dense_rank() OVER (ORDER BY family) AS family_number
        FROM pairs,
            LATERAL (SELECT suite, benchmark, metric, unit, better, exact, benchlog_internal.family(unit)
                     FROM @extschema@.benchlog_series WHERE series_id = pairs.series_id OFFSET 0) AS s,
            benchlog_internal.min_size_of(suite, benchmark, metric, given_size) AS size
        ORDER BY family, series_id
    ) AS in_order;

    RETURN QUERY
    SELECT * FROM benchlog_internal.contest(
        contestants, old_results, new_results, in_baseline,
        ARRAY(SELECT contender ?| moments OR n = cardinality(contending.commits)
                  OR (commit = contending.commits[cardinality(contending.commits)]) IS TRUE
              FROM unnest(contending.commits) WITH ORDINALITY AS runs (commit, n)),
        -- Where the sides differ in more than their code, the machine may be what is compared.
        is_same_setup, rate);
END $$;
COMMENT ON FUNCTION benchlog_internal.compare_testbed IS 'pairs and compares the series of one suite and testbed';
