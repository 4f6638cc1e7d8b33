-- The order of runs in history

-- Runs are in the order of their commits where that is known, and otherwise in order of time.
CREATE FUNCTION benchlog_internal.refresh_places() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    moved_ids bigint[];
BEGIN
    WITH dated AS MATERIALIZED (
        SELECT run_id, run.anchor AS old_anchor, parts."time", parts.commit,
            coalesce(known.committed_at, parts.committed_at) AS committed_at,
            coalesce(known.place, parts.committed_at, parts.moment) AS anchor
        FROM benchlog_internal.stale_runs AS run
            CROSS JOIN LATERAL (
                SELECT min("time") AS "time", min(moment) AS moment,
                    min(benchlog_internal.label_time(context ->> 'committed_at')) AS committed_at,
                    (array_agg(labels ->> 'commit' ORDER BY moment, labels ->> 'commit') FILTER (WHERE labels ? 'commit'))[1] AS commit
                FROM @extschema@.benchlog_part WHERE run_id = run.run_id HAVING count(*) > 0
            ) AS parts
            LEFT JOIN benchlog_internal.find_commit(parts.commit) AS known ON true
    ), updated AS (
        UPDATE @extschema@.benchlog_run AS run
        SET "time" = dated."time", commit = dated.commit, committed_at = dated.committed_at, anchor = dated.anchor,
            place = CASE WHEN run.anchor = dated.anchor THEN place ELSE dated.anchor END
        FROM dated
        WHERE run.run_id = dated.run_id AND (run."time", run.commit, run.committed_at, run.anchor)
            IS DISTINCT FROM (dated."time", dated.commit, dated.committed_at, dated.anchor)
    )
    SELECT ARRAY(SELECT run_id FROM dated WHERE old_anchor <> anchor) INTO moved_ids;

    WITH ranked AS MATERIALIZED (
        SELECT run_id, run.place AS old_place, tie.anchor + interval '1 microsecond' * (row_number() OVER (
            PARTITION BY suite, testbed, branch, tie.anchor ORDER BY moment, written_at, run_id) - 1) AS place
        FROM (SELECT DISTINCT suite, testbed, branch, anchor FROM benchlog_internal.stale_runs) AS tie, LATERAL (
            SELECT run_id, place FROM @extschema@.benchlog_run
            WHERE (suite, testbed, branch, anchor) = (tie.suite, tie.testbed, tie.branch, tie.anchor)
                AND place BETWEEN tie.anchor AND tie.anchor + '1 second' OFFSET 0
        ) AS run, LATERAL (
            SELECT min(moment) AS moment, min(written_at) AS written_at FROM @extschema@.benchlog_part WHERE run_id = run.run_id
        ) AS parts
    ), updated AS (
        UPDATE @extschema@.benchlog_run AS run SET place = ranked.place
        FROM ranked WHERE run.run_id = ranked.run_id AND ranked.place <> old_place
        RETURNING run.run_id, run.anchor
    ), marked AS (
        INSERT INTO benchlog_internal.stale SELECT run_id, anchor FROM updated ON CONFLICT DO NOTHING
    )
    SELECT moved_ids || ARRAY(SELECT run_id FROM updated) INTO moved_ids;

    -- A run's place orders the points of all its series, not only of those that a load has touched.
    IF moved_ids <> '{}' THEN
        PERFORM benchlog_internal.mark_runs_stale(moved_ids);
        UPDATE benchlog_internal.change SET place = (SELECT place FROM @extschema@.benchlog_run WHERE run_id = change.run_id)
        WHERE run_id = ANY (moved_ids);
    END IF;
    UPDATE benchlog_internal.stale SET since = (SELECT place FROM @extschema@.benchlog_run WHERE run_id = stale.run_id)
    WHERE since > (SELECT place FROM @extschema@.benchlog_run WHERE run_id = stale.run_id);

    WITH moved AS (
        DELETE FROM benchlog_internal.decision USING benchlog_internal.stale_runs AS run
        WHERE decision.run_id = run.run_id AND decision.place <> run.place
        RETURNING series_id, decision.branch, run.place, run.run_id, size, provisional, status, decision.note, decided_by, decided_at
    )
    INSERT INTO benchlog_internal.decision TABLE moved ON CONFLICT DO NOTHING;
END $$;
COMMENT ON FUNCTION benchlog_internal.refresh_places IS 'sets the time, commit and place of changed runs';
