-- New names for benchmarks and testbeds

CREATE FUNCTION benchlog_internal.series_named(what text, name text, of_suite text) RETURNS SETOF integer LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT series_id FROM benchlog_series
    WHERE name = CASE what WHEN 'benchmark' THEN benchmark ELSE testbed END AND suite = of_suite IS NOT FALSE;
END;
COMMENT ON FUNCTION benchlog_internal.series_named IS 'the series of a benchmark or testbed, in one suite or in all';

-- Every older name leads straight to the newest, and the newest to no other.
CREATE FUNCTION benchlog_internal.note_new_name(of_what text, old_name text, new_name text, of_suite text) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO benchlog_internal.new_name
    SELECT DISTINCT ON (old_hash, suite) of_what, old_hash, suite, note_new_name.new_name FROM (
        SELECT old_hash, CASE of_suite WHEN '' THEN suite ELSE of_suite END AS suite FROM benchlog_internal.new_name
        WHERE what = of_what AND new = old_name AND (of_suite = '' OR suite IN (of_suite, ''))
        UNION ALL
        SELECT hashtextextended(name, 0), of_suite FROM unnest(ARRAY[old_name, note_new_name.new_name]) AS name
    ) AS names
    ON CONFLICT (what, old_hash, suite) DO UPDATE SET new = excluded.new;
END;
COMMENT ON FUNCTION benchlog_internal.note_new_name IS 'has later logs that use an old name go to the new one';

-- A part has one testbed, so its other results go along if that changes.
CREATE FUNCTION benchlog_internal.move_series(moves benchlog_internal.move[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    part_ids bigint[];
BEGIN
    PERFORM benchlog_internal.carry_decisions(moves);

    -- The search that follows finds them again, so they keep their ids.
    UPDATE benchlog_internal.change SET series_id = new_id FROM unnest(moves) WHERE series_id = old_id;

    WITH relabelled AS (
        UPDATE @extschema@.benchlog_part AS part
        SET loaded_labels = coalesce(loaded_labels, labels), labels = labels || jsonb_build_object('testbed', target.testbed)
        FROM (
            SELECT id, min(heir.testbed) AS testbed
            FROM unnest(moves) JOIN @extschema@.benchlog_series AS was ON was.series_id = old_id
                JOIN @extschema@.benchlog_series AS heir ON heir.series_id = new_id, benchlog_internal.parts_with(old_id) AS id
            WHERE heir.testbed <> was.testbed GROUP BY id
        ) AS target
        WHERE part_id = id
        RETURNING part_id
    )
    SELECT array_agg(part_id) INTO part_ids FROM relabelled;

    PERFORM benchlog_internal.move_values(moves, NULL);
    IF part_ids IS NOT NULL THEN
        PERFORM benchlog_internal.follow_labels(part_ids);
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.move_series IS 'moves all results of some series to others, with what people decided';

CREATE FUNCTION benchlog_internal.rename_series(series_ids integer[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.move_series(ARRAY(
        SELECT (old_id, new_id, NULL, 1)::benchlog_internal.move FROM unnest(old_ids, new_ids) AS pair (old_id, new_id)
        WHERE old_id <> new_id))
    FROM (
        SELECT array_agg(series_id) AS old_ids, benchlog_internal.find_series(array_agg(series), false) AS new_ids
        FROM benchlog_series AS series WHERE series_id = ANY (series_ids)
    ) AS found;
END;
COMMENT ON FUNCTION benchlog_internal.rename_series IS 'moves the whole history of these series to their present names';
