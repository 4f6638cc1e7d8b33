-- A against B

CREATE FUNCTION benchlog_internal.require_match(role text, given jsonb) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    reason text := @extschema@.benchlog_why_no_match(given);
BEGIN
    IF reason IS NOT NULL THEN
        RAISE 'the % % matches no results', role, given
            USING ERRCODE = 'no_data_found', DETAIL = reason, HINT = 'If that is to be expected, add allow_empty => true.';
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.require_match IS 'refuses a side that matches nothing';

CREATE FUNCTION benchlog_internal.compare_series(given_baseline jsonb, given_contender jsonb, given_size float8, rate float8,
                                                 ignored text[], threshold float8, allow_empty boolean)
RETURNS SETOF benchlog_internal.outcome
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off SET enable_bitmapscan = off
SET enable_seqscan = off SET plan_cache_mode = force_custom_plan SET work_mem = '64MB' AS $$
DECLARE
    baseline jsonb;
    contender jsonb;
    differing text[];
    old_places jsonb[];
    new_places jsonb[];
    place jsonb;
    old_side jsonb;
BEGIN
    IF given_baseline IS NULL OR given_contender IS NULL THEN
        RAISE 'baseline and contender must not be null'
            USING ERRCODE = 'null_value_not_allowed', HINT = 'For example: {"branch": "main"}.';
    ELSIF (rate > 0 AND rate < 1) IS NOT TRUE THEN
        RAISE 'false_discovery_rate must lie between 0 and 1, but is %', rate
            USING ERRCODE = 'invalid_parameter_value', HINT = 'For 5%, write 0.05.';
    ELSIF threshold < 0 OR threshold = 'NaN' THEN
        RAISE 'threshold must be zero or more, but is %', threshold
            USING ERRCODE = 'invalid_parameter_value', HINT = 'For 5%, write 0.05.';
    END IF;
    PERFORM benchlog_internal.check_min_size(given_size);
    ignored := ARRAY(SELECT name FROM unnest(ignored) AS name WHERE name <> '');
    baseline := benchlog_internal.resolve_side(given_baseline);
    contender := benchlog_internal.resolve_side(given_contender);
    differing := benchlog_internal.differing_keys(given_baseline, given_contender);

    old_places := ARRAY(SELECT to_jsonb(t) FROM benchlog_internal.matching_testbeds(baseline) AS t);
    new_places := ARRAY(SELECT to_jsonb(t) FROM benchlog_internal.matching_testbeds(contender) AS t);
    IF (old_places = '{}' OR new_places = '{}') AND allow_empty IS NOT TRUE THEN
        PERFORM benchlog_internal.require_match('baseline', given_baseline);
        PERFORM benchlog_internal.require_match('contender', given_contender);
    END IF;

    FOREACH place IN ARRAY new_places LOOP
        old_side := place || baseline;
        IF EXISTS (SELECT FROM jsonb_each_text(place - differing) WHERE baseline ? key AND coalesce(baseline ->> key, '') <> value) THEN
            -- A baseline that alone names another suite or testbed has nothing to offer this one.
            old_side := old_side || '{"run_id": "{}"}';
        ELSIF NOT benchlog_internal.is_same_setup(differing) AND NOT old_places && new_places THEN
            -- Two hosts may be two testbeds, though the sides do not say so.
            old_side := old_side || coalesce((
                SELECT (array_agg(old_place))[1] FROM unnest(old_places) AS old_place
                WHERE old_place ->> 'suite' = old_side ->> 'suite' HAVING count(*) = 1), '{}');
        END IF;
        RETURN QUERY SELECT * FROM benchlog_internal.compare_testbed(
            old_side, contender || place, differing, ignored,
            threshold IS NOT NULL OR ignored <> '{}', given_size, rate / cardinality(new_places));
    END LOOP;
END $$;
COMMENT ON FUNCTION benchlog_internal.compare_series IS 'checks the arguments, and shares the rate out among the suites and testbeds';

CREATE FUNCTION benchlog_internal.fold(change float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN change > -1 THEN greatest(1 + change, 1 / (1 + change)) WHEN change <= -1 THEN 'Infinity' END;
COMMENT ON FUNCTION benchlog_internal.fold IS 'the larger value over the smaller: 2 for both +100% and -50%';

-- A gate has no threshold unless it is given one: a pull request must not fail on what may be noise.
CREATE FUNCTION benchlog_internal.threshold_for(baseline jsonb, contender jsonb, given float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(given, CASE WHEN jsonb_typeof(baseline) <> 'object' THEN NULL
    WHEN NOT benchlog_internal.is_same_setup(benchlog_internal.differing_keys(baseline, contender)) THEN 0.05 END);
COMMENT ON FUNCTION benchlog_internal.threshold_for IS 'the change that counts where the noise is not known, or NULL';

CREATE FUNCTION benchlog_compare(baseline jsonb, contender jsonb, min_size float8 DEFAULT NULL,
                                 false_discovery_rate float8 DEFAULT 0.05, ignore text[] DEFAULT '{}',
                                 threshold float8 DEFAULT NULL, allow_empty boolean DEFAULT false)
RETURNS TABLE (
    series_id integer, suite text, testbed text, format text, benchmark text, params jsonb, metric text,
    unit text, better text, baseline float8, contender float8, baseline_runs integer, contender_runs integer,
    change float8, low float8, high float8, p_value float8, verdict text,
    significant boolean, noise_from text, min_size float8, baseline_series_id integer,
    runner_change float8, suite_change float8, ratio float8, speedup float8, threshold float8, kept_apart_by text[]
) LANGUAGE sql STABLE SET jit = off
BEGIN ATOMIC
    WITH judged AS (
        SELECT c.*, bar, exceeds, exceeds OR (bar IS NOT NULL AND change IS NOT NULL AND p_value IS NULL) AS is_plain,
            CASE WHEN c.baseline > 0 AND c.contender > 0 AND change > -1 AND change < 1e300 THEN 1 + change END AS ratio
        FROM (SELECT benchlog_internal.threshold_for(baseline, contender, threshold) AS bar OFFSET 0) AS given,
            benchlog_internal.compare_series(baseline, contender, min_size, false_discovery_rate, ignore, bar, allow_empty) AS c,
            LATERAL (SELECT (bar IS NOT NULL AND undecided AND change <> 0
                             AND abs(change) >= greatest(bar, c.min_size) * (1 - 1e-9)) IS TRUE AS exceeds) AS sized
    ), in_order AS (
        -- The keys come first, where a sort reaches them without a walk through the row.
        SELECT coalesce(array_position('{regression,missing,suspect,improvement,too few samples,new}', verdict), 9) AS rank,
            coalesce(benchlog_internal.fold(change), 0) AS fold, series_id AS id, *
        FROM judged, LATERAL (
            SELECT suite, testbed, format, benchmark, params, metric, unit, better,
                CASE WHEN contender_runs = 0 THEN 'missing'
                    WHEN baseline_runs = 0 THEN 'new'
                    WHEN significant OR exceeds THEN replace(benchlog_internal.direction(change, better), 'shift', 'unchanged')
                    WHEN suspect THEN 'suspect'
                    WHEN undecided AND NOT is_plain THEN 'too few samples'
                    ELSE 'unchanged' END AS verdict
            FROM benchlog_series WHERE series_id = judged.series_id OFFSET 0
        ) AS named
        ORDER BY rank, fold DESC, id
    )
    SELECT series_id, suite, testbed, format, benchmark, params, metric, nullif(unit, ''), better,
        baseline, contender, baseline_runs, contender_runs, change, low, high, p_value, verdict,
        significant OR exceeds, CASE WHEN is_plain THEN 'threshold' ELSE noise_from END, min_size, baseline_series_id,
        runner_change, suite_change, ratio, CASE better WHEN 'higher' THEN ratio WHEN 'lower' THEN 1 / ratio END,
        bar, kept_apart_by
    FROM in_order;
END;
COMMENT ON FUNCTION benchlog_compare IS 'per series, how the results that one side selects differ from those of the other';
