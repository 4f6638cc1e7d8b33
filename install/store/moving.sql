-- Moving results from one series to another

CREATE TYPE benchlog_internal.move AS (old_id integer, new_id integer, run_id bigint, factor float8);
COMMENT ON TYPE benchlog_internal.move IS 'a series'' results in a run, or in all if that is NULL, go to another series, times a factor';

-- A series that has a history of its own keeps its own settings.
CREATE FUNCTION benchlog_internal.carry_decisions(moves benchlog_internal.move[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO benchlog_internal.decision
    SELECT new_id, branch, place, decision.run_id, size, provisional, status, note, decided_by, decided_at
    FROM unnest(moves) AS move, LATERAL (
        SELECT * FROM benchlog_internal.decision WHERE series_id = old_id AND run_id = move.run_id IS NOT FALSE OFFSET 0
    ) AS decision
    ON CONFLICT DO NOTHING;

    INSERT INTO benchlog_min_size
    SELECT heir.benchmark, size.metric, size.suite, min_size
    FROM (SELECT DISTINCT old_id, new_id FROM unnest(moves)) AS move
        JOIN benchlog_series AS was ON was.series_id = old_id JOIN benchlog_series AS heir ON heir.series_id = new_id
        JOIN benchlog_min_size AS size ON size.benchmark = was.benchmark AND size.suite IN (was.suite, '')
    ON CONFLICT DO NOTHING;

    WITH heirs AS MATERIALIZED (
        SELECT DISTINCT ON (new_id) new_id, was.*
        FROM (SELECT DISTINCT old_id, new_id FROM unnest(moves)) AS move JOIN benchlog_series AS was ON series_id = old_id
        WHERE NOT benchlog_internal.has_history(new_id)
        ORDER BY new_id, old_id
    ), muted AS (
        INSERT INTO benchlog_internal.muted_series
        SELECT new_id, note, decided_by, decided_at FROM heirs JOIN benchlog_internal.muted_series USING (series_id)
        ON CONFLICT DO NOTHING
    )
    UPDATE benchlog_series AS heir
    SET weight = heirs.weight, better = coalesce(heir.better, heirs.better),
        scored = CASE WHEN heir.better IS NULL THEN heirs.scored ELSE heir.scored END
    FROM heirs
    WHERE heir.series_id = new_id AND (heir.weight <> heirs.weight OR (heir.better IS NULL AND heirs.better IS NOT NULL));
END;
COMMENT ON FUNCTION benchlog_internal.carry_decisions IS 'copies what people decided about series to those that their results go to';

CREATE FUNCTION benchlog_internal.scaled(figures float8[], factor float8) RETURNS float8[] LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN ARRAY(SELECT figure * factor FROM unnest(figures) AS figure);
COMMENT ON FUNCTION benchlog_internal.scaled IS 'each figure times a factor';

-- A detail's numbers are in the result's unit.
CREATE FUNCTION benchlog_internal.scaled_detail(detail jsonb, factor float8) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN coalesce(CASE jsonb_typeof(detail)
        WHEN 'array' THEN (SELECT jsonb_agg(benchlog_internal.scaled_detail(value, factor)) FROM jsonb_array_elements(detail))
        WHEN 'object' THEN (
            SELECT jsonb_object_agg(key, CASE jsonb_typeof(value) WHEN 'number' THEN to_jsonb(value::float8 * factor) ELSE value END)
            FROM jsonb_each(detail))
    END, detail);
END $$;
COMMENT ON FUNCTION benchlog_internal.scaled_detail IS 'the detail of one point or several, times a factor';

-- It looks in these parts, or in all if that is NULL. FULL keeps the planner from a nested loop.
CREATE FUNCTION benchlog_internal.move_values(moves benchlog_internal.move[], part_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    old_ids integer[] := ARRAY(SELECT old_id FROM unnest(moves));
    bands integer[] := benchlog_internal.bands_with(old_ids);
BEGIN
    part_ids := coalesce(part_ids, ARRAY(SELECT DISTINCT part_id FROM benchlog_internal.block WHERE band = ANY (bands)));
    PERFORM benchlog_internal.mark_stale(part_ids, bands);
    INSERT INTO benchlog_internal.vacated SELECT unnest(old_ids), 0 ON CONFLICT DO NOTHING;

    WITH gone AS (
        DELETE FROM benchlog_internal.block WHERE part_id = ANY (part_ids) AND (band IN (SELECT unnest(bands))) IS TRUE RETURNING block
    )
    INSERT INTO benchlog_internal.result_inbox
    SELECT coalesce(new_id, series_id), ordinal, part_id, line, first_step, value * coalesce(factor, 1), run_in_file, points, status,
        CASE WHEN factor <> 1 THEN benchlog_internal.scaled(point_values, factor) ELSE point_values END, point_steps, point_lines,
        CASE WHEN factor <> 1 THEN benchlog_internal.scaled(samples, factor) ELSE samples END,
        CASE WHEN factor <> 1 THEN benchlog_internal.scaled_detail(detail, factor) ELSE detail END, point_times
    FROM (
        SELECT * FROM (
            SELECT series_id, result.*
            FROM gone, benchlog_internal.series_in((block).band, (block).slots), benchlog_internal.result_at(block, slot) AS result
        ) AS results FULL JOIN unnest(moves) ON series_id = old_id OFFSET 0
    ) AS paired
    WHERE part_id IS NOT NULL ORDER BY part_id, ordinal;

    PERFORM benchlog_internal.mark_stale(part_ids, benchlog_internal.bands_with(ARRAY(SELECT new_id FROM unnest(moves))));
END $$;
COMMENT ON FUNCTION benchlog_internal.move_values IS 'rewrites the blocks of some series so that their results are of others';
