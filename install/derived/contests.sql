-- Judging the series of one suite and testbed

CREATE TYPE benchlog_internal.contestant AS (
    series_id integer, baseline_series_id integer, family integer, worse integer,
    exact boolean, looks_exact boolean, timer boolean, min_size float8,
    runs integer[], "values" float8[], baseline_repeats float8[], contender_repeats float8[], kept_apart_by text[]
);
COMMENT ON TYPE benchlog_internal.contestant IS 'a series to compare: its results on both sides, and the numbers of their runs';

CREATE TYPE benchlog_internal.outcome AS (
    series_id integer, baseline_series_id integer, min_size float8, baseline_runs integer, contender_runs integer,
    baseline float8, contender float8, change float8, low float8, high float8, p_value float8, noise_from text,
    undecided boolean, suspect boolean, significant boolean, runner_change float8, suite_change float8,
    kept_apart_by text[]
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

CREATE FUNCTION benchlog_internal.series_with(wanted_params jsonb, side jsonb) RETURNS SETOF integer LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT series_id FROM benchlog_series AS series
    WHERE (suite, testbed) = (side ->> 'suite', side ->> 'testbed')
        AND benchlog_internal.has_values(benchlog_internal.selectable_params(series), wanted_params);
END;
COMMENT ON FUNCTION benchlog_internal.series_with IS 'the series of a side''s suite and testbed that have these parameters';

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

    WITH old_side AS MATERIALIZED (
        SELECT * FROM benchlog_internal.results_in(history.parts, history.numbers)
        WHERE ((SELECT history_parts = old_parts) OR runs && old_numbers)
            AND (old_params = '{}' OR series_id IN (SELECT * FROM benchlog_internal.series_with(old_params, baseline)))
    ), new_side AS MATERIALIZED (
        SELECT * FROM benchlog_internal.results_in(contending.parts, contending.numbers)
        WHERE new_params = '{}' OR series_id IN (SELECT * FROM benchlog_internal.series_with(new_params, contender))
    ), expected AS MATERIALIZED (
        -- Each point of a sweep may be a run of its own. Its last pass began after the last run that was repeated.
        SELECT CASE WHEN is_same_setup THEN old_numbers[cardinality(old_numbers):] ELSE ARRAY(
            SELECT number FROM unnest(old_numbers) AS number WHERE number > (
                SELECT coalesce(max(repeated), 0) FROM old_side, LATERAL (
                    SELECT DISTINCT run AS repeated FROM unnest(runs) AS run WHERE in_baseline[run] ORDER BY 1 DESC OFFSET 1 LIMIT 1
                ) AS second_last)) END AS runs
    ), pairs AS (
        -- A full join is never a nested loop, whatever the planner makes of these sizes.
        SELECT coalesce(new_id, old_id) AS series_id, old_id, kept_apart_by,
            old_side.runs || new_side.runs AS runs, old_side."values" || new_side."values" AS "values",
            -- Repeats count only where runs are few.
            old_id IS NOT NULL AND new_id IS NOT NULL AND least(
                cardinality(old_side.runs), abs(old_side.runs[cardinality(old_side.runs)] - old_side.runs[1])) < 10 AS is_young
        FROM (SELECT ARRAY(SELECT series_id FROM old_side), ARRAY(SELECT series_id FROM new_side) OFFSET 0) AS ids (old_ids, new_ids)
            CROSS JOIN benchlog_internal.pair_series(
                old_ids, new_ids,
                CASE WHEN is_same_setup THEN '{}' ELSE benchlog_internal.swept_keys(baseline, contender, differing, old_ids, new_ids) END,
                ignored, by_path)
            FULL JOIN old_side ON old_side.series_id = old_id
            FULL JOIN new_side ON new_side.series_id = new_id
        WHERE CASE WHEN new_id IS NULL THEN old_side.runs && (TABLE expected) ELSE true END
    )
    SELECT array_agg((
        series_id, old_id, family_number, CASE better WHEN 'lower' THEN 1 WHEN 'higher' THEN -1 END,
        exact, benchlog_internal.looks_exact(metric, unit), unit = 's', min_size, runs, "values",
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
        contestants, in_baseline,
        ARRAY(SELECT contender ?| moments OR n = cardinality(contending.commits)
                  OR (commit = contending.commits[cardinality(contending.commits)]) IS TRUE
              FROM unnest(contending.commits) WITH ORDINALITY AS runs (commit, n)),
        -- Where the sides differ in more than their code, the machine may be what is compared.
        is_same_setup, rate);
END $$;
COMMENT ON FUNCTION benchlog_internal.compare_testbed IS 'pairs and compares the series of one suite and testbed';
