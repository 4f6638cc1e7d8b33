-- Branches, and removing those that have ended

-- Time is measured against the testbed's latest run and not against today, so a store that has gone quiet ends nothing.
CREATE VIEW benchlog_branches AS
SELECT suite, testbed, branch, runs, last_run_at, branch = default_branch AS is_main, formats,
    branch = default_branch OR last_run_at >= max(last_run_at) OVER (PARTITION BY suite, testbed) - interval '14 days' AS in_use
FROM (
    SELECT suite, testbed, default_branch,
        ARRAY(SELECT DISTINCT format FROM benchlog_series WHERE (suite, testbed) = (own.suite, own.testbed)) AS formats
    FROM benchlog_internal.testbed AS own OFFSET 0
) AS testbeds JOIN (
    SELECT suite, testbed, branch, count(*) AS runs, max("time") AS last_run_at FROM benchlog_run WHERE NOT excluded
    GROUP BY suite, testbed, branch
) AS branches USING (suite, testbed);
COMMENT ON VIEW benchlog_branches IS 'the branches of each suite and testbed; all but the default one end 14 days after their last run';

CREATE FUNCTION benchlog_prune_branches(before timestamptz, keep text DEFAULT NULL)
RETURNS TABLE (suite text, testbed text, branch text, runs_deleted bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
#variable_conflict use_column
DECLARE
    run_ids bigint[];
BEGIN
    PERFORM benchlog_internal.lock_suites(ARRAY(SELECT suite FROM benchlog_internal.testbed));

    WITH branches AS MATERIALIZED (
        SELECT suite, testbed, branch, (NOT in_use AND last_run_at < before AND branch <> '' AND (branch ~ keep) IS NOT TRUE) IS TRUE AS is_due
        FROM @extschema@.benchlog_branches
    ), ended AS (
        SELECT suite, testbed, branch FROM branches WHERE is_due
        EXCEPT
        SELECT suite, testbed, parent FROM branches JOIN benchlog_internal.fork USING (suite, testbed, branch) WHERE NOT is_due
    )
    SELECT array_agg(run_id) INTO run_ids FROM ended JOIN @extschema@.benchlog_run USING (suite, testbed, branch)
    WHERE run_id NOT IN (SELECT run_id FROM @extschema@.benchlog_baseline);

    RETURN QUERY
    SELECT suite, testbed, branch, count(*) FROM @extschema@.benchlog_run WHERE run_id = ANY (run_ids) GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
    PERFORM benchlog_internal.delete_parts(ARRAY(SELECT part_id FROM @extschema@.benchlog_part WHERE run_id = ANY (run_ids)));
END $$;
COMMENT ON FUNCTION benchlog_prune_branches IS 'deletes the runs and logs of branches that ended before a time, except those that match a pattern';
