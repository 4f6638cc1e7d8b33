-- Which run each part is in

CREATE FUNCTION benchlog_internal.run_number(moment timestamptz, written_at timestamptz, series_ids integer[]) RETURNS integer
AS 'MODULE_PATHNAME', 'benchlog_run_number' LANGUAGE C WINDOW IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.run_number IS 'numbers the jobs that results in order of time come from';

CREATE TYPE benchlog_internal.member AS (
    part_id bigint, former_run_id bigint, suite text, testbed text, branch text, commit text, run text,
    "time" timestamptz, moment timestamptz, written_at timestamptz
);
COMMENT ON TYPE benchlog_internal.member IS 'a part with what decides its run; an unknown commit is empty';

CREATE FUNCTION benchlog_internal.as_member(part benchlog_part) RETURNS SETOF benchlog_internal.member LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    SELECT (part).part_id, (part).run_id, coalesce((part).labels ->> 'suite', ''), coalesce((part).labels ->> 'testbed', ''),
        coalesce((part).labels ->> 'branch', ''), coalesce((part).labels ->> 'commit', ''), nullif((part).labels ->> 'run', ''),
        (part)."time", (part).moment, (part).written_at;
END;
COMMENT ON FUNCTION benchlog_internal.as_member IS 'what decides a part''s run';

-- Without a run label, a new part may join, divide or bridge the runs of its commit from its time on.
-- All of those are divided afresh, so that the order of loading decides nothing.
CREATE FUNCTION benchlog_internal.divide_into_runs(given_ids bigint[])
RETURNS TABLE (part_ids bigint[], former_run_ids bigint[], run_id bigint,
               suite text, testbed text, branch text, commit text, run text, "time" timestamptz, moment timestamptz)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH given AS MATERIALIZED (
        SELECT member.* FROM benchlog_part AS part, benchlog_internal.as_member(part) AS member WHERE part.part_id = ANY (given_ids)
    ), neighbours AS (
        SELECT member.*, run.run_id AS home
        FROM (SELECT suite, testbed, branch, commit, min(moment) AS since FROM given WHERE run IS NULL GROUP BY 1, 2, 3, 4) AS new,
            LATERAL (
                SELECT run_id FROM benchlog_run
                WHERE (coalesce(commit, '') COLLATE "C", suite, testbed, branch) = (new.commit, new.suite, new.testbed, new.branch)
                    AND key IS NULL AND "time" >= coalesce((
                        SELECT max("time") FROM benchlog_run
                        WHERE (coalesce(commit, '') COLLATE "C", suite, testbed, branch) = (new.commit, new.suite, new.testbed, new.branch)
                            AND key IS NULL AND "time" <= since), '-infinity')
                OFFSET 0
            ) AS run,
            LATERAL (SELECT part FROM benchlog_part AS part WHERE run_id = run.run_id OFFSET 0) AS own,
            benchlog_internal.as_member(own.part) AS member
        WHERE (member.suite, member.testbed, member.branch, member.commit) = (new.suite, new.testbed, new.branch, new.commit)
            AND member.run IS NULL
    ), instants AS (
        SELECT suite, testbed, branch, commit, moment, written_at, min("time") AS "time", min(home) AS home,
            array_agg(part_id) AS part_ids, array_agg(former_run_id) AS former_run_ids,
            count(*) OVER (PARTITION BY suite, testbed, branch, commit) > 1 AS has_others
        FROM (
            SELECT DISTINCT ON (part_id) * FROM (TABLE neighbours UNION ALL SELECT *, NULL FROM given WHERE run IS NULL) AS both_kinds
            ORDER BY part_id, home
        ) AS members
        GROUP BY suite, testbed, branch, commit, moment, written_at
    ), numbered AS (
        SELECT *, benchlog_internal.run_number(moment, written_at, CASE WHEN has_others THEN ARRAY(
            SELECT * FROM benchlog_internal.series_of(part_ids)) END)
            OVER (PARTITION BY suite, testbed, branch, commit ORDER BY moment, written_at) AS number
        FROM instants
    ), jobs AS (
        SELECT suite, testbed, branch, commit, min("time") AS "time", min(moment) AS moment, number,
            (array_agg(home ORDER BY moment, written_at) FILTER (WHERE home IS NOT NULL))[1] AS home,
            array_agg(part_id) AS part_ids, array_agg(former_run_id) AS former_run_ids
        FROM numbered, unnest(part_ids, former_run_ids) AS member (part_id, former_run_id)
        GROUP BY suite, testbed, branch, commit, number
    )
    SELECT part_ids, former_run_ids, CASE WHEN number = min(number) OVER (PARTITION BY home) THEN home END,
        suite, testbed, branch, nullif(commit, ''), NULL, "time", moment
    FROM jobs
    UNION ALL
    SELECT array_agg(part_id), array_agg(former_run_id),
        (SELECT run_id FROM benchlog_run
         WHERE (suite, testbed, branch, key) = (given.suite, given.testbed, given.branch, 'run ' || given.run)),
        suite, testbed, branch, nullif(max(commit), ''), run, min("time"), min(moment)
    FROM given WHERE run IS NOT NULL
    GROUP BY suite, testbed, branch, run;
END;
COMMENT ON FUNCTION benchlog_internal.divide_into_runs IS 'the runs that these parts call for; run_id is NULL for a new one';

-- A run that is left without parts hands what people said of it to its first heir.
CREATE FUNCTION benchlog_internal.hand_over(old_ids bigint[], new_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH heirs AS MATERIALIZED (
        SELECT DISTINCT ON (old_id) old_id, was.suite AS old_suite, was.testbed AS old_testbed, heir.*
        FROM unnest(old_ids, new_ids) AS pair (old_id, new_id)
            JOIN benchlog_run AS was ON was.run_id = old_id JOIN benchlog_run AS heir ON heir.run_id = new_id
        WHERE NOT EXISTS (SELECT FROM benchlog_part WHERE run_id = old_id)
        ORDER BY old_id, heir."time"
    ), moved AS (
        DELETE FROM benchlog_internal.decision USING heirs WHERE decision.run_id = old_id
        RETURNING series_id, heirs.branch, heirs.place, heirs.run_id, size, provisional, status, decision.note, decided_by, decided_at
    ), decisions AS (
        INSERT INTO benchlog_internal.decision TABLE moved ON CONFLICT DO NOTHING
    ), chosen AS (
        SELECT baseline.suite, baseline.testbed, heirs.run_id, heirs.suite AS new_suite, heirs.testbed AS new_testbed,
            heirs.suite <> old_suite OR (baseline.testbed = old_testbed AND heirs.testbed <> old_testbed) AS has_left
        FROM heirs JOIN benchlog_baseline AS baseline ON baseline.run_id = old_id
    ), stayed AS (
        UPDATE benchlog_baseline AS baseline SET run_id = chosen.run_id
        FROM chosen WHERE (baseline.suite, baseline.testbed) = (chosen.suite, chosen.testbed) AND NOT has_left
    )
    INSERT INTO benchlog_baseline SELECT new_suite, new_testbed, run_id FROM chosen WHERE has_left ON CONFLICT DO NOTHING;
END;
COMMENT ON FUNCTION benchlog_internal.hand_over IS 'passes decisions and being the baseline on to the runs that parts are now in';

-- A new run is excluded if its parts come from one that was.
CREATE FUNCTION benchlog_internal.assign_runs(given_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    moved_ids bigint[];
    old_ids bigint[];
    new_ids bigint[];
BEGIN
    WITH runs AS MATERIALIZED (
        SELECT *, coalesce(run_id, nextval('@extschema@.benchlog_run_run_id_seq')) AS new_id
        FROM (SELECT * FROM benchlog_internal.divide_into_runs(given_ids) ORDER BY moment, part_ids[1]) AS in_order
    ), added AS (
        INSERT INTO @extschema@.benchlog_run (run_id, "time", place, suite, testbed, branch, commit, run, key, excluded, note)
        SELECT new_id, "time", moment, suite, testbed, branch, commit, run, 'run ' || run, coalesce(was.excluded, false), was.note
        FROM runs LEFT JOIN LATERAL (
            SELECT excluded, note FROM @extschema@.benchlog_run WHERE run_id = ANY (former_run_ids) ORDER BY excluded DESC LIMIT 1
        ) AS was ON true
        WHERE run_id IS NULL
    )
    SELECT array_agg(part_id), array_agg(old_id), array_agg(new_id) INTO moved_ids, old_ids, new_ids
    FROM runs, unnest(part_ids, former_run_ids) AS member (part_id, old_id) WHERE old_id IS DISTINCT FROM new_id;

    IF array_remove(old_ids, NULL) <> '{}' THEN
        PERFORM benchlog_internal.mark_stale(moved_ids);
    END IF;
    UPDATE @extschema@.benchlog_part AS part SET run_id = new_id
    FROM unnest(moved_ids, new_ids) AS member (part_id, new_id) WHERE part.part_id = member.part_id;
    PERFORM benchlog_internal.mark_stale(moved_ids || given_ids);
    IF array_remove(old_ids, NULL) <> '{}' THEN
        PERFORM benchlog_internal.hand_over(old_ids, new_ids);
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.assign_runs IS 'puts these parts into the runs that their labels and times call for';
