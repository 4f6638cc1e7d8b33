-- The default branch, and what the others inherit

-- A name that a user chose holds even before it has a run, so that no stray branch stands in for it.
CREATE FUNCTION benchlog_internal.find_default_branch(of_suite text, of_testbed text) RETURNS text LANGUAGE sql STABLE
RETURN coalesce(
    (SELECT branch FROM benchlog_internal.default_branch WHERE suite IN (of_suite, '') AND is_chosen ORDER BY suite DESC LIMIT 1),
    (SELECT name FROM unnest(
        ARRAY(SELECT branch FROM benchlog_internal.default_branch WHERE suite = of_suite) || '{main,master,trunk,develop,""}'
     ) WITH ORDINALITY AS usual (name, rank)
     WHERE EXISTS (SELECT FROM benchlog_run WHERE (suite, testbed, branch) = (of_suite, of_testbed, name) AND NOT excluded OFFSET 0)
     ORDER BY rank LIMIT 1),
    (SELECT min(branch) FROM (
        SELECT branch FROM benchlog_run WHERE (suite COLLATE "C", testbed) = (of_suite, of_testbed) AND NOT excluded
        ORDER BY "time" FETCH FIRST ROW WITH TIES) AS oldest),
    '');
COMMENT ON FUNCTION benchlog_internal.find_default_branch IS 'the branch that was chosen, told, is usual, or else came first';

CREATE FUNCTION benchlog_internal.mark_testbeds_stale(suites text[]) RETURNS void LANGUAGE sql
RETURN benchlog_internal.mark_runs_stale(ARRAY(
    SELECT (SELECT run_id FROM benchlog_run AS run WHERE (run.suite COLLATE "C", run.testbed) = (testbed.suite, testbed.testbed)
            ORDER BY "time" DESC LIMIT 1)
    FROM benchlog_internal.testbed WHERE suite = ANY (suites)), '{}');
COMMENT ON FUNCTION benchlog_internal.mark_testbeds_stale IS 'has the next refresh look at each testbed of these suites';

CREATE FUNCTION benchlog_internal.note_default_branch(suites text[], told text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH noted AS (
        INSERT INTO benchlog_internal.default_branch AS was SELECT DISTINCT unnest(suites), false, told
        ON CONFLICT (suite, is_chosen) DO UPDATE SET branch = excluded.branch WHERE was.branch <> excluded.branch
        RETURNING suite
    )
    SELECT benchlog_internal.mark_testbeds_stale(array_agg(suite)) FROM noted HAVING count(*) > 0;
END;
COMMENT ON FUNCTION benchlog_internal.note_default_branch IS 'keeps what a push said its repository''s default branch is';

CREATE FUNCTION benchlog_internal.choose_default_branch(chosen text, of_suite text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    suites text[] := ARRAY(SELECT suite FROM benchlog_internal.testbed WHERE suite = of_suite IS NOT FALSE);
BEGIN
    PERFORM benchlog_internal.lock_suites(suites || coalesce(of_suite, ''));
    DELETE FROM benchlog_internal.default_branch WHERE suite = coalesce(of_suite, '') AND is_chosen;
    INSERT INTO benchlog_internal.default_branch SELECT coalesce(of_suite, ''), true, chosen WHERE chosen IS NOT NULL;
    PERFORM benchlog_internal.mark_testbeds_stale(suites);
END $$;
COMMENT ON FUNCTION benchlog_internal.choose_default_branch IS 'keeps a user''s choice, for one suite or for all';

-- The fork is at the nearest ancestor of the branch's last commit that the default branch has
-- measured, or that only another has. Where the chain ends before that, time stands in for it.
CREATE FUNCTION benchlog_internal.find_fork(of_suite text, of_testbed text, of_branch text, default_branch text)
RETURNS SETOF benchlog_internal.fork LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH tip AS (
        SELECT run.commit, run.place FROM (
            SELECT commit, place FROM benchlog_run WHERE (suite, testbed, branch) = (of_suite, of_testbed, of_branch) AND NOT excluded
            ORDER BY place DESC LIMIT 1
        ) AS run, benchlog_internal.find_commit(run.commit)
        WHERE of_branch <> default_branch
    ), measured AS (
        SELECT other.* FROM tip, benchlog_internal.ancestors(tip.commit) AS ancestor, LATERAL (
            SELECT branch, max(place) AS place FROM benchlog_internal.runs_of_commit(ancestor.commit)
            WHERE (suite, testbed) = (of_suite, of_testbed) AND NOT excluded
            GROUP BY branch ORDER BY branch <> default_branch, branch <> of_branch, min("time") LIMIT 1
        ) AS other
        WHERE other.branch <> of_branch LIMIT 1
    ), parent AS (
        TABLE measured
        UNION ALL
        SELECT default_branch, least(
            (SELECT min(place) FROM benchlog_internal.ancestors(tip.commit)),
            (SELECT min(place) FROM benchlog_run WHERE (suite, testbed, branch) = (of_suite, of_testbed, of_branch))
        ) - interval '1 microsecond'
        FROM tip WHERE NOT EXISTS (TABLE measured)
    )
    SELECT of_suite, of_testbed, of_branch, parent.branch, coalesce((
        SELECT place FROM benchlog_run
        WHERE (suite, testbed, branch) = (of_suite, of_testbed, parent.branch) AND place <= parent.place AND NOT excluded
        ORDER BY place DESC OFFSET 49 LIMIT 1), '-infinity'), parent.place, tip.place
    FROM parent, tip;
END;
COMMENT ON FUNCTION benchlog_internal.find_fork IS 'the last 50 runs before a branch''s fork, if its ancestry is known';

CREATE FUNCTION benchlog_internal.refresh_branches() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    redefined benchlog_internal.testbed[];
    run_ids bigint[];
BEGIN
    WITH noted AS (
        INSERT INTO benchlog_internal.testbed AS was
        SELECT suite, testbed, benchlog_internal.find_default_branch(suite, testbed)
        FROM (SELECT DISTINCT suite, testbed FROM benchlog_internal.stale_runs) AS touched
        ON CONFLICT (suite, testbed) DO UPDATE SET default_branch = excluded.default_branch
        WHERE was.default_branch <> excluded.default_branch
        RETURNING was
    )
    SELECT ARRAY(TABLE noted) INTO redefined;
    IF NOT EXISTS (SELECT FROM benchlog_internal.commit) THEN
        RETURN;
    END IF;

    WITH touched AS MATERIALIZED (
        SELECT suite, testbed, branch, min(since) AS first_place, max(greatest(since, place)) AS last_place
        FROM benchlog_internal.stale_runs GROUP BY suite, testbed, branch
    ), due AS (
        SELECT suite, testbed, branch, bool_or(inherits_change) AS inherits_change FROM (
            SELECT suite, testbed, branch, false AS inherits_change FROM touched
            UNION ALL
            SELECT suite, testbed, run.branch, false FROM unnest(redefined) JOIN @extschema@.benchlog_run AS run USING (suite, testbed)
            UNION ALL
            SELECT suite, testbed, fork.branch, first_place <= until
            FROM touched JOIN benchlog_internal.fork USING (suite, testbed)
            WHERE parent = touched.branch AND first_place <= tip AND last_place >= since
        ) AS causes
        GROUP BY suite, testbed, branch
    ), found AS MATERIALIZED (
        SELECT due.*, new.parent, new.since, new.until, new.tip,
            inherits_change OR (new.parent, new.since, new.until) IS DISTINCT FROM (was.parent, was.since, was.until) AS has_changed
        FROM due JOIN benchlog_internal.testbed USING (suite, testbed)
            LEFT JOIN benchlog_internal.fork AS was USING (suite, testbed, branch)
            LEFT JOIN benchlog_internal.find_fork(suite, testbed, branch, default_branch) AS new ON true
    ), kept AS (
        INSERT INTO benchlog_internal.fork SELECT suite, testbed, branch, parent, since, until, tip FROM found WHERE parent IS NOT NULL
        ON CONFLICT (suite, testbed, branch) DO UPDATE
        SET (parent, since, until, tip) = (excluded.parent, excluded.since, excluded.until, excluded.tip)
    ), gone AS (
        DELETE FROM benchlog_internal.fork USING found
        WHERE (fork.suite, fork.testbed, fork.branch) = (found.suite, found.testbed, found.branch) AND found.parent IS NULL
    )
    SELECT array_agg(run_id) INTO run_ids FROM found JOIN @extschema@.benchlog_run USING (suite, testbed, branch) WHERE has_changed;

    IF run_ids IS NOT NULL THEN
        PERFORM benchlog_internal.mark_runs_stale(run_ids);
        UPDATE benchlog_internal.stale SET since = '-infinity' WHERE run_id = ANY (run_ids);
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.refresh_branches IS 'finds default branches and forks, and marks the branches whose past has changed';
