-- Scores

CREATE FUNCTION benchlog_internal.scorable(run bigint)
RETURNS TABLE (series_id integer, suite text, testbed text, format text, benchmark text, params jsonb, metric text, unit text,
               better text, weight float8, band integer, slot integer, value float8) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT own.series_id, series.*, band, slot, "values"[slot]
    FROM benchlog_internal.bands_of(run), benchlog_internal.series_in(band, slots) AS own, LATERAL (
        SELECT suite, testbed, format, benchmark, params, metric, unit, better, weight FROM benchlog_series
        WHERE series_id = own.series_id AND scored AND better IS NOT NULL OFFSET 0
    ) AS series
    WHERE "values"[slot] > 0 AND "values"[slot] < 'Infinity';
END;
COMMENT ON FUNCTION benchlog_internal.scorable IS 'the values of a run that a ratio can be taken of';

-- A weight is negative where lower is better.
CREATE FUNCTION benchlog_internal.band_gain("values" float8[], slots integer[], baseline_logarithms float8[], weights float8[])
RETURNS float8[] AS 'MODULE_PATHNAME', 'benchlog_band_gain' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.band_gain IS 'how many slots have a ratio, the weighted sum of its logarithm, and their weight';

-- The baseline may be another testbed's run, so its series are matched by what they measure.
-- Its series give the weights, so that all scores against one baseline can be compared.
CREATE FUNCTION benchlog_internal.refresh_testbed_scores(of_suite text, of_testbed text, stale_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    was benchlog_internal.testbed;
    baseline bigint;
    due bigint[] := stale_ids;
BEGIN
    SELECT * INTO was FROM benchlog_internal.testbed WHERE (suite, testbed) = (of_suite, of_testbed);
    SELECT run_id INTO baseline
    FROM @extschema@.benchlog_baseline AS chosen JOIN @extschema@.benchlog_run USING (run_id)
    WHERE (chosen.suite, chosen.testbed) = (of_suite, of_testbed) AND NOT excluded
        AND EXISTS (SELECT FROM @extschema@.benchlog_part WHERE run_id = chosen.run_id);
    IF NOT FOUND THEN
        SELECT run_id INTO baseline
        FROM (SELECT run_id FROM @extschema@.benchlog_run
              WHERE (suite, testbed, branch) = (of_suite, of_testbed, was.default_branch) AND NOT excluded
              ORDER BY place, run_id OFFSET 0) AS run
        WHERE EXISTS (SELECT FROM @extschema@.benchlog_series WHERE (suite, testbed) = (of_suite, of_testbed) AND scored AND better IS NOT NULL)
            AND EXISTS (SELECT FROM benchlog_internal.scorable(run_id) OFFSET 0)
        LIMIT 1;
    END IF;

    IF baseline IS DISTINCT FROM was.baseline_run_id OR EXISTS (SELECT FROM benchlog_internal.stale WHERE run_id = baseline) THEN
        due := ARRAY(SELECT run_id FROM @extschema@.benchlog_run WHERE (suite, testbed) = (of_suite, of_testbed));
        UPDATE benchlog_internal.testbed SET baseline_run_id = baseline WHERE (suite, testbed) = (of_suite, of_testbed);
    END IF;
    DELETE FROM benchlog_internal.run_score WHERE run_id = ANY (due);

    WITH base AS MATERIALIZED (
        SELECT place.band, array_agg(place.slot) AS slots, array_agg(ln(value)) AS logarithms,
            array_agg(CASE better WHEN 'higher' THEN weight ELSE -weight END) AS weights
        FROM benchlog_internal.scorable(baseline) AS b LEFT JOIN LATERAL (
            SELECT b.band, b.slot WHERE (b.suite, b.testbed) = (of_suite, of_testbed)
            UNION ALL
            SELECT band, slot FROM benchlog_internal.slot WHERE (b.suite, b.testbed) <> (of_suite, of_testbed) AND series_id = (
                SELECT series_id FROM @extschema@.benchlog_series
                WHERE (suite, testbed, benchlog_internal.series_key(format, benchmark, params, metric, unit))
                    = (of_suite, of_testbed, benchlog_internal.series_key(b.format, b.benchmark, b.params, b.metric, b.unit)))
        ) AS place ON true
        WHERE weight > 0 GROUP BY place.band
    )
    INSERT INTO benchlog_internal.run_score
    SELECT run.run_id, baseline, 1000 * exp(least(greatest(gain, -700), 700) + 0 * gain), counted,
        (SELECT coalesce(sum(cardinality(weights)), 0) FROM base) - counted
    FROM @extschema@.benchlog_run AS run, LATERAL (
        SELECT coalesce(sum(sums[1]), 0) AS counted, sum(sums[2]) / nullif(sum(sums[3]), 0) AS gain
        FROM (
            -- FULL keeps the planner from a nested loop, whatever it guesses of the two sizes.
            SELECT CASE WHEN band IS NOT NULL THEN benchlog_internal.band_gain("values", base.slots, logarithms, weights) END AS sums
            FROM base FULL JOIN benchlog_internal.bands_of(run.run_id) USING (band) OFFSET 0
        ) AS bands
    ) AS total
    WHERE run.run_id = ANY (due) AND NOT run.excluded AND baseline IS NOT NULL;

    PERFORM benchlog_internal.refresh_tools(of_suite, of_testbed, due);
END $$;
COMMENT ON FUNCTION benchlog_internal.refresh_testbed_scores IS 'scores the runs that changed, or whose baseline did';

CREATE FUNCTION benchlog_internal.refresh_scores() RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.refresh_testbed_scores(suite, testbed, array_remove(array_agg(run_id), NULL))
    FROM (
        SELECT suite, testbed, run_id FROM benchlog_internal.stale_runs
        UNION ALL
        SELECT suite, testbed, NULL FROM benchlog_baseline WHERE run_id IN (SELECT run_id FROM benchlog_internal.stale)
    ) AS testbeds
    GROUP BY suite, testbed;
END;
COMMENT ON FUNCTION benchlog_internal.refresh_scores IS 'brings all scores up to date';
