-- Bringing stored answers up to date with benchlog_internal.stale. The work depends on what changed,
-- and not on the length of history, unless the baseline is among it.

CREATE FUNCTION benchlog_internal.remove_runs(run_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM benchlog_baseline WHERE run_id = ANY (run_ids);
    WITH gone AS (DELETE FROM benchlog_run WHERE run_id = ANY (run_ids) RETURNING suite, testbed)
    DELETE FROM benchlog_internal.testbed
    WHERE (suite, testbed) IN (TABLE gone) AND NOT EXISTS (
        SELECT FROM benchlog_run AS run
        WHERE (run.suite, run.testbed) = (testbed.suite, testbed.testbed) AND run_id NOT IN (SELECT unnest(run_ids)));
END;
COMMENT ON FUNCTION benchlog_internal.remove_runs IS 'deletes runs that have no parts';

CREATE FUNCTION benchlog_internal.refresh() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    emptied bigint[];
BEGIN
    IF EXISTS (SELECT FROM benchlog_internal.vacated WHERE successor_id <> 0) THEN
        PERFORM benchlog_internal.move_pruned_results();
    END IF;

    -- A run that has lost its parts counts as excluded until it can go.
    WITH marked AS (
        UPDATE @extschema@.benchlog_run SET excluded = true
        WHERE run_id = ANY (ARRAY(
            SELECT run_id FROM benchlog_internal.stale
            WHERE NOT EXISTS (SELECT FROM @extschema@.benchlog_part WHERE run_id = stale.run_id OFFSET 0)))
        RETURNING run_id
    )
    SELECT array_agg(run_id) INTO emptied FROM marked;

    PERFORM benchlog_internal.refresh_places();
    PERFORM benchlog_internal.refresh_branches();
    PERFORM benchlog_internal.refresh_last_runs();
    PERFORM benchlog_internal.refresh_changes();
    PERFORM benchlog_internal.refresh_scores();

    DELETE FROM benchlog_internal.stale;
    IF emptied IS NOT NULL THEN
        PERFORM benchlog_internal.remove_runs(emptied);
    END IF;
    IF EXISTS (SELECT FROM benchlog_internal.vacated) THEN
        PERFORM benchlog_internal.remove_empty_series();
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.refresh IS 'ends every change to the store';
