-- The end of a load: its parts, which have no run yet, take their place in history.

-- A heir is a new part that replaces an earlier reading of its passage. It keeps that reading's
-- time, and what people did to it.
CREATE FUNCTION benchlog_internal.inherit(part_ids bigint[], source_ids bigint[], passages integer[],
                                          OUT deleted_ids bigint[], OUT relabelled_ids bigint[], OUT settled_ids bigint[])
LANGUAGE sql
BEGIN ATOMIC
    WITH heirs AS (
        SELECT given.source_id, given.passage, labels, observed_at, array_agg(part_id) AS ids
        FROM unnest(part_ids, source_ids, passages) AS given (part_id, source_id, passage),
            LATERAL (SELECT labels, observed_at FROM benchlog_part WHERE part_id = given.part_id OFFSET 0) AS heir
        WHERE given.source_id IS NOT NULL
        GROUP BY 1, 2, 3, 4
    ), pairs AS MATERIALIZED (
        SELECT unnest(ids) AS heir_id, new.labels AS new_labels, former.*,
            new.labels -> 'time' IS NOT DISTINCT FROM former.labels -> 'time'
                AND (new.labels ? 'time' OR heirs.observed_at IS NOT DISTINCT FROM former.observed_at) AS keeps_time
        FROM heirs, LATERAL (
            SELECT * FROM benchlog_part WHERE (source_id, passage) = (heirs.source_id, heirs.passage)
            ORDER BY coalesce(loaded_labels, labels) <> heirs.labels, observed_at IS DISTINCT FROM heirs.observed_at, part_id
            LIMIT 1
        ) AS former, coalesce(jsonb_strip_nulls(heirs.labels || former.relabels), heirs.labels) AS new (labels)
    ), updated AS (
        UPDATE benchlog_part AS heir
        SET run_id = pairs.run_id, relabels = pairs.relabels, labels = new_labels,
            loaded_labels = CASE WHEN pairs.relabels IS NOT NULL THEN heir.labels END,
            "time" = CASE WHEN keeps_time THEN pairs."time" ELSE heir."time" END,
            moment = CASE WHEN keeps_time THEN pairs.moment ELSE heir.moment END,
            written_at = CASE WHEN keeps_time THEN pairs.written_at ELSE heir.written_at END
        FROM pairs WHERE heir.part_id = heir_id
    )
    SELECT array_agg(heir_id) FILTER (WHERE run_id IS NULL),
        array_agg(heir_id) FILTER (WHERE run_id IS NOT NULL AND relabels ?| '{suite,testbed,branch,benchmark}'),
        array_agg(heir_id) FILTER (WHERE run_id IS NOT NULL AND keeps_time AND new_labels = labels)
    FROM pairs;
END;
COMMENT ON FUNCTION benchlog_internal.inherit IS 'gives heirs the run, time and edits of the parts that they replace';

CREATE FUNCTION benchlog_internal.file_parts(part_ids bigint[], former_source_ids bigint[], former_passages integer[],
                                             removed_source_ids bigint[], removed_passages integer[])
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    removed_ids bigint[];
    deleted_ids bigint[];
    relabelled_ids bigint[];
    settled_ids bigint[];
    heir_ids bigint[] := ARRAY(SELECT id FROM unnest(part_ids, former_source_ids) AS given (id, former) WHERE former IS NOT NULL);
BEGIN
    IF removed_source_ids <> '{}' THEN
        PERFORM benchlog_internal.lock_sources(removed_source_ids);
        WITH gone AS (
            DELETE FROM benchlog_internal.passage USING unnest(removed_source_ids, removed_passages) AS given (id, number)
            WHERE (source_id, passage) = (id, number) RETURNING source_id, passage
        )
        SELECT array_agg(part_id) INTO removed_ids FROM gone, LATERAL (
            SELECT part_id FROM @extschema@.benchlog_part WHERE (source_id, passage) = (gone.source_id, gone.passage) OFFSET 0) AS part;

        SELECT * INTO deleted_ids, relabelled_ids, settled_ids FROM benchlog_internal.inherit(part_ids, former_source_ids, former_passages);
        PERFORM benchlog_internal.empty_parts(deleted_ids);
        PERFORM benchlog_internal.move_results(relabelled_ids);
        part_ids := ARRAY(SELECT unnest(part_ids) EXCEPT SELECT unnest(deleted_ids));
    END IF;

    PERFORM benchlog_internal.rename_testbeds(part_ids);
    PERFORM benchlog_internal.apply_variants(part_ids);
    PERFORM benchlog_internal.join_wandering_series(part_ids);
    IF EXISTS (SELECT FROM benchlog_internal.unread_series) THEN
        PERFORM benchlog_internal.continue_unread_series(part_ids);
    END IF;

    IF removed_ids IS NOT NULL THEN
        PERFORM benchlog_internal.note_successors(removed_ids, part_ids);
        PERFORM benchlog_internal.remove_parts(removed_ids);
        PERFORM benchlog_internal.mark_stale(settled_ids);
        part_ids := ARRAY(SELECT unnest(part_ids) EXCEPT SELECT unnest(settled_ids));
    END IF;

    PERFORM benchlog_internal.assign_runs(part_ids);

    -- Reading a log again finds no variants, unless a path pattern has replaced those that it had.
    PERFORM benchlog_internal.find_variants(ARRAY(SELECT unnest(part_ids) EXCEPT SELECT unnest(heir_ids)) || ARRAY(
        SELECT part_id FROM @extschema@.benchlog_part AS part WHERE part_id = ANY (heir_ids)
            AND (SELECT path_pattern FROM @extschema@.benchlog_source WHERE source_id = part.source_id) IS NOT NULL));
END $$;
COMMENT ON FUNCTION benchlog_internal.file_parts IS 'puts new parts into runs, and removes the passages that they replace';

CREATE INDEX benchlog_part_as_loaded
    ON benchlog_part (jsonb_hash_extended(coalesce(loaded_labels, labels), 0), coalesce(observed_at, 'infinity'))
    WHERE observed_at IS NOT NULL OR coalesce(loaded_labels, labels) ? 'time';

-- Only a row with a time of its own can be told from another that happens to be equal. The window
-- leaves the planner no slow join.
CREATE FUNCTION benchlog_internal.drop_known_imports(source_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH twins AS MATERIALIZED (
        SELECT new.part_id, old.part_id AS old_part_id, coalesce(old.relabels ? 'benchmark', false) AS was_renamed
        FROM benchlog_part AS new, LATERAL (
            SELECT part_id, relabels FROM benchlog_part AS part
            WHERE jsonb_hash_extended(coalesce(part.loaded_labels, part.labels), 0) = jsonb_hash_extended(new.labels, 0)
                AND coalesce(part.observed_at, 'infinity') = coalesce(new.observed_at, 'infinity')
                AND (part.observed_at IS NOT NULL OR coalesce(part.loaded_labels, part.labels) ? 'time')
                AND coalesce(part.loaded_labels, part.labels) = new.labels AND run_id IS NOT NULL
                AND (SELECT status FROM benchlog_source WHERE source_id = part.source_id) = 'imported'
            OFFSET 0
        ) AS old
        WHERE new.source_id = ANY (source_ids)
    ), sides AS (
        SELECT part_id AS new_part_id, old_part_id AS part_id, false AS is_new,
            bool_or(was_renamed) OVER (PARTITION BY part_id) AS was_renamed
        FROM twins
        UNION ALL
        SELECT part_id, part_id, true, bool_or(was_renamed) FROM twins GROUP BY part_id
    ), counted AS (
        SELECT result, is_new, count(*) FILTER (WHERE NOT is_new) OVER equals AS old_ones,
            rank() OVER (equals ORDER BY is_new DESC, ordinal) AS place
        FROM sides, benchlog_internal.results_of(sides.part_id) AS result,
            LATERAL (SELECT * FROM benchlog_series WHERE series_id = result.series_id OFFSET 0) AS series
        WINDOW equals AS (PARTITION BY new_part_id, value, points, first_step, status, format, metric, unit, params,
                          CASE WHEN NOT was_renamed THEN benchmark END)
    ), dropped AS MATERIALIZED (
        SELECT (result).part_id, (result).series_id FROM counted WHERE is_new AND place <= old_ones
    ), gone AS (
        DELETE FROM benchlog_internal.block WHERE part_id = ANY (ARRAY(SELECT DISTINCT part_id FROM dropped))
    ), noted AS (
        INSERT INTO benchlog_internal.vacated SELECT DISTINCT series_id, 0 FROM dropped ON CONFLICT DO NOTHING
    )
    INSERT INTO benchlog_internal.result_inbox
    SELECT (result).* FROM counted
    WHERE is_new AND place > old_ones AND ((result).part_id IN (SELECT part_id FROM dropped)) IS TRUE ORDER BY part_id, ordinal;
END;
COMMENT ON FUNCTION benchlog_internal.drop_known_imports IS 'deletes imported results that an earlier import has';

CREATE FUNCTION benchlog_internal.file_imports(source_ids bigint[], source_files text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    part_ids bigint[];
BEGIN
    PERFORM benchlog_internal.drop_known_imports(source_ids);
    DELETE FROM @extschema@.benchlog_part AS part
    WHERE source_id = ANY (source_ids) AND NOT EXISTS (SELECT FROM benchlog_internal.blocks_in(part.part_id));

    INSERT INTO @extschema@.benchlog_source (source_id, size, loaded_at, source_file, name, labels, status, problems)
    SELECT id, 0, now(), file, coalesce(file, ''), '{}', 'imported', '{}' FROM unnest(source_ids, source_files) AS given (id, file)
    WHERE EXISTS (SELECT FROM @extschema@.benchlog_part WHERE source_id = id);

    part_ids := ARRAY(SELECT part_id FROM @extschema@.benchlog_part WHERE source_id = ANY (source_ids));
    PERFORM benchlog_internal.rename_testbeds(part_ids);
    PERFORM benchlog_internal.assign_runs(part_ids);
END $$;
COMMENT ON FUNCTION benchlog_internal.file_imports IS 'keeps what is new of an import, and puts it into runs';
