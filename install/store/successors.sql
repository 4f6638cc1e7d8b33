-- Keeping a history whole when a changed parser reads its logs into other series

-- A figure is known by its line and value. Failing that, as when its unit has changed, it is known
-- by its turn among those of its metric, provided that as many have come as have gone.
CREATE FUNCTION benchlog_internal.find_successors(old_part_ids bigint[], new_part_ids bigint[])
RETURNS TABLE (old_id integer, new_id integer, run_id bigint, factor float8) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH results AS MATERIALIZED (
        SELECT is_old, source_id, run_id, series_id, line, value, part_id, ordinal,
            bool_or(is_old) OVER alike AND bool_or(NOT is_old) OVER alike AS goes_on
        FROM (SELECT true, unnest(old_part_ids) UNION ALL SELECT false, unnest(new_part_ids)) AS given (is_old, id),
            LATERAL (SELECT source_id, run_id FROM benchlog_part WHERE part_id = id OFFSET 0) AS part,
            benchlog_internal.results_of(id) AS result
        WINDOW alike AS (PARTITION BY source_id, line, series_id)
    ), changed AS (
        SELECT results.*, series.*,
            row_number() OVER (PARTITION BY is_old, source_id, line, value ORDER BY ordinal, part_id) AS turn
        FROM results, LATERAL (SELECT benchmark, metric, unit FROM benchlog_series WHERE series_id = results.series_id OFFSET 0) AS series
        WHERE NOT goes_on
    ), by_value AS MATERIALIZED (
        SELECT *, count(*) OVER (PARTITION BY source_id, line, value, turn) = 2 AS is_paired FROM changed
    ), by_metric AS (
        SELECT *, row_number() OVER (PARTITION BY is_old, source_id, metric ORDER BY line, ordinal, part_id) AS metric_turn,
            sum(CASE WHEN is_old THEN 1 ELSE -1 END) OVER (PARTITION BY source_id, metric) AS surplus
        FROM by_value WHERE NOT is_paired
    )
    SELECT min(series_id) FILTER (WHERE is_old), min(series_id) FILTER (WHERE NOT is_old), min(run_id) FILTER (WHERE is_old),
        CASE WHEN min(unit) = max(unit) OR min(value) <> 0 THEN 1 END
    FROM by_value WHERE is_paired GROUP BY source_id, line, value, turn
    UNION
    SELECT min(series_id) FILTER (WHERE is_old), min(series_id) FILTER (WHERE NOT is_old), min(run_id) FILTER (WHERE is_old),
        CASE WHEN min(unit) = max(unit) THEN 1 ELSE (
            min(value) FILTER (WHERE NOT is_old) / nullif(min(value) FILTER (WHERE is_old), 0))::numeric::float8 END
    FROM by_metric WHERE surplus = 0 GROUP BY source_id, metric, metric_turn
    HAVING min(series_id) <> max(series_id) AND (min(line) = max(line) OR min(benchmark) = max(benchmark));
END;
COMMENT ON FUNCTION benchlog_internal.find_successors IS 'the series that a new reading gives the results of an old one to';

CREATE FUNCTION benchlog_internal.note_successors(old_part_ids bigint[], new_part_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH found AS MATERIALIZED (
        SELECT * FROM benchlog_internal.find_successors(old_part_ids, new_part_ids)
    ), noted AS (
        INSERT INTO benchlog_internal.vacated SELECT old_id, new_id, min(factor) FROM found WHERE factor > 0 GROUP BY 1, 2
        ON CONFLICT DO NOTHING
    )
    SELECT benchlog_internal.carry_decisions(ARRAY(SELECT (old_id, new_id, run_id, 1)::benchlog_internal.move FROM found));
END;
COMMENT ON FUNCTION benchlog_internal.note_successors IS 'has decisions, and later pruned results, follow a new reading';

-- Pruned and imported results cannot be read again, so they follow those that were.
CREATE FUNCTION benchlog_internal.move_pruned_results() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM benchlog_internal.move_series(ARRAY(
        SELECT (series_id, min(successor_id), NULL, min(factor))::benchlog_internal.move FROM benchlog_internal.vacated
        WHERE successor_id <> 0
        GROUP BY series_id
        HAVING count(*) = 1 AND NOT EXISTS (
            SELECT FROM benchlog_internal.parts_with(series_id) AS id
            WHERE EXISTS (SELECT FROM @extschema@.benchlog_part JOIN @extschema@.benchlog_chunk USING (source_id) WHERE part_id = id OFFSET 0))));
END $$;
COMMENT ON FUNCTION benchlog_internal.move_pruned_results IS 'ends series whose logs are now all read into one other series';

CREATE TABLE benchlog_internal.unread_series (
    series_id integer PRIMARY KEY,
    origin bigint NOT NULL
);
CREATE INDEX unread_series_by_origin ON benchlog_internal.unread_series (origin);
COMMENT ON TABLE benchlog_internal.unread_series IS 'the series that had no log left to read at an upgrade, until their next log comes';
SELECT pg_extension_config_dump('benchlog_internal.unread_series', '');

CREATE FUNCTION benchlog_internal.origin(source benchlog_source, series benchlog_series) RETURNS bigint LANGUAGE sql STABLE
RETURN hashtextextended(jsonb_build_array(
    (benchlog_internal.path_endings((source).source_file))[1], (source).labels -> 'testbed',
    (series).suite, (series).format, (series).benchmark, (series).metric, (series).unit)::text, 0);
COMMENT ON FUNCTION benchlog_internal.origin IS 'a hash of where a result comes from, and of all that names it but parameters and hardware';

-- A parser may have gained or lost parameters, or have learnt to name the hardware. A parameter with
-- another value makes another experiment. Of several candidates, only a pair that are each other's nearest counts.
CREATE FUNCTION benchlog_internal.continue_unread_series(part_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH new AS MATERIALIZED (
        SELECT DISTINCT benchlog_internal.origin(source, series) AS origin, series_id, testbed, params
        FROM benchlog_part AS part,
            LATERAL (SELECT source FROM benchlog_source AS source WHERE source_id = part.source_id OFFSET 0) AS own,
            benchlog_internal.series_of(ARRAY[part_id]) AS id,
            LATERAL (SELECT series, series_id, testbed, params FROM benchlog_series AS series WHERE series_id = id OFFSET 0) AS result
        WHERE part_id = ANY (part_ids)
    ), pairs AS (
        SELECT old.series_id AS old_id, new.series_id AS new_id, min(distance) AS distance
        FROM new, LATERAL (
            SELECT series.* FROM benchlog_internal.unread_series JOIN benchlog_series AS series USING (series_id)
            WHERE origin = new.origin AND testbed IN (new.testbed, '') OFFSET 0
        ) AS old, LATERAL (
            SELECT count(*) FILTER (WHERE a.value IS NULL OR b.value IS NULL) + (old.testbed <> new.testbed)::integer AS distance
            FROM jsonb_each(old.params) AS a FULL JOIN jsonb_each(new.params) AS b USING (key)
            HAVING bool_and(a.value = b.value) IS NOT FALSE
        ) AS difference
        GROUP BY 1, 2
    ), nearest AS MATERIALIZED (
        SELECT old_id, new_id FROM (
            SELECT *, count(*) OVER (PARTITION BY old_id ORDER BY distance) + count(*) OVER (PARTITION BY new_id ORDER BY distance) AS ranks
            FROM pairs
        ) AS ranked WHERE ranks = 2
    ), ended AS (
        DELETE FROM benchlog_internal.unread_series
        WHERE series_id = ANY (ARRAY(SELECT old_id FROM nearest UNION SELECT series_id FROM new))
    )
    INSERT INTO benchlog_internal.vacated
    SELECT old_id, new_id FROM nearest
    WHERE old_id <> new_id AND NOT benchlog_internal.has_history(new_id)
    ON CONFLICT DO NOTHING;
END;
COMMENT ON FUNCTION benchlog_internal.continue_unread_series IS 'makes new series the successors of those whose logs came from the same path';
