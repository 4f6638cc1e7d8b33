-- The report. Each suite's data stands alone, so suites from several servers can share a page.

CREATE FUNCTION benchlog_internal.suite_report(of_suite text, wanted jsonb, lines benchlog_internal.report_line[],
                                               stopped json, problems json)
RETURNS json LANGUAGE sql STABLE SET jit = off
BEGIN ATOMIC
    WITH chosen AS MATERIALIZED (
        SELECT number, lines[number] AS line, benchlog_internal.report_runs(lines[number]) AS run_ids
        FROM generate_subscripts(lines, 1) AS number
    ), facts AS MATERIALIZED (
        SELECT labels, context, bool_or((line).is_main) AS is_main, max("time") AS "time" FROM chosen, unnest(run_ids) AS id,
            LATERAL (SELECT labels, context, "time" FROM benchlog_part WHERE run_id = id OFFSET 0) AS part
        GROUP BY labels, context
    ), points AS MATERIALIZED (
        SELECT number, points.* FROM chosen, benchlog_internal.report_points(line, run_ids) AS points
    ), traces AS (
        SELECT number, json_agg(trace ORDER BY series_id) AS traces FROM (
            SELECT number, series_id, json_build_array(series_id,
                benchlog_internal.packed(array_agg(run_id)), benchlog_internal.rounded(array_agg(value)),
                benchlog_internal.packed(array_agg(origin[1])), benchlog_internal.packed(array_agg(origin[2]))) AS trace
            FROM (SELECT * FROM points ORDER BY number, series_id, run_id) AS in_order
            GROUP BY number, series_id
        ) AS packed
        GROUP BY number
    ), measured AS (
        SELECT number, array_agg(run_id) AS measured_ids
        FROM (SELECT number, run_id FROM points UNION SELECT number, unnest(run_ids) FROM chosen) AS runs GROUP BY number
    ), commits AS MATERIALIZED (
        SELECT coalesce(array_agg(commit ORDER BY ordinal), '{}') AS commits, jsonb_object_agg(commit, ordinal) AS commit_numbers FROM (
            SELECT commit, row_number() OVER (ORDER BY min(place), commit) AS ordinal FROM measured, unnest(measured_ids) AS id,
                LATERAL (SELECT commit, place FROM benchlog_run WHERE run_id = id OFFSET 0) AS run
            WHERE commit IS NOT NULL GROUP BY commit
        ) AS numbered
    )
    SELECT json_build_object(
        'name', of_suite,
        'repository', (SELECT labels ->> 'repository' FROM facts WHERE labels ? 'repository' ORDER BY is_main DESC, "time" DESC, 1 LIMIT 1),
        'series', ARRAY(
            SELECT json_build_array(series_id, testbed, format, benchmark, params, metric, unit, better, scored) FROM benchlog_series
            WHERE suite = of_suite AND testbed = ANY (ARRAY(SELECT testbed FROM unnest(lines))) ORDER BY series_id),
        'lines', ARRAY(
            SELECT json_build_object(
                'testbed', (line).testbed, 'branch', (line).branch, 'is_main', (line).is_main, 'baseline_branch', (line).baseline_branch,
                'total_runs', (line).runs, 'kept_runs', (line).kept_runs, 'runs', runs, 'traces', coalesce(traces, '[]'), 'causes', causes,
                'comparison', CASE WHEN (line).baseline_branch IS NOT NULL THEN benchlog_internal.report_comparison(line) END)
            FROM chosen LEFT JOIN traces USING (number) LEFT JOIN measured USING (number), commits,
                benchlog_internal.report_run_columns(measured_ids, commit_numbers),
                benchlog_internal.report_changes(line)
            ORDER BY number),
        'commits', (SELECT commits FROM commits),
        'other_branches', coalesce((lines[1]).other_branches, 0),
        'files', benchlog_internal.report_files(
            ARRAY(SELECT DISTINCT origin[1] FROM points), 100000 + 4 * (SELECT count(*) FROM points)),
        'events', ARRAY(
            SELECT json_build_object('changes', change_ids, 'series', series_id, 'present_size', benchlog_internal.rounded(ARRAY[present_size]) -> 0)
            FROM (SELECT DISTINCT branch AS name FROM unnest(lines)) AS branches,
                LATERAL (SELECT * FROM benchlog_events WHERE (suite, branch) = (of_suite, name) OFFSET 0) AS event
            ORDER BY event_id),
        'fleet', CASE WHEN EXISTS (SELECT FROM points WHERE has_several_logs) OR benchlog_internal.names_peers(ARRAY(
                SELECT context || labels FROM facts UNION SELECT params FROM benchlog_series WHERE suite = of_suite))
            THEN benchlog_internal.report_fleet(wanted) END,
        'stopped', coalesce(stopped, '[]'),
        'problems', problems);
END;
COMMENT ON FUNCTION benchlog_internal.suite_report IS 'all that the report shows of a suite';

CREATE FUNCTION benchlog_internal.suite_reports(labels jsonb) RETURNS TABLE (suite text, report json) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT suite, benchlog_internal.suite_report(suite, labels || jsonb_build_object('suite', suite), lines, stopped, problems)
    FROM (
        SELECT suite, array_agg(line ORDER BY NOT is_main, branch, testbed) AS lines
        FROM benchlog_internal.report_lines(labels) AS line GROUP BY suite
    ) AS suites
        FULL JOIN benchlog_internal.report_problems(labels) USING (suite)
        LEFT JOIN benchlog_internal.report_stopped() USING (suite);
END;
COMMENT ON FUNCTION benchlog_internal.suite_reports IS 'the report of each suite that has runs or problems with these labels';

CREATE VIEW benchlog_suite_reports AS
SELECT * FROM benchlog_internal.suite_reports('{}');
COMMENT ON VIEW benchlog_suite_reports IS 'the data of the report, a row per suite, for benchlog_joint_report';

CREATE FUNCTION benchlog_internal.report_page(reports json, labels jsonb, repository text) RETURNS text LANGUAGE sql STABLE
RETURN benchlog_internal.web_page(json_build_object('labels', labels, 'repository', repository, 'suites', coalesce(reports, '[]')));
COMMENT ON FUNCTION benchlog_internal.report_page IS 'the page that shows an array of suites'' reports';

CREATE FUNCTION benchlog_joint_report(reports json[], repository text DEFAULT NULL) RETURNS text LANGUAGE sql STABLE
RETURN benchlog_internal.report_page(to_json(reports), '{}', repository);
COMMENT ON FUNCTION benchlog_joint_report IS 'one report from rows of benchlog_suite_reports, which may come from several servers';

CREATE FUNCTION benchlog_report(labels jsonb DEFAULT '{}', base_url text DEFAULT NULL, repository text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    other text;
BEGIN
    labels := coalesce(labels, '{}');
    PERFORM benchlog_internal.check_labels(labels);
    other := (SELECT min(key) FROM jsonb_object_keys(labels - '{suite,testbed,branch}'::text[]) AS key);
    IF other IS NOT NULL THEN
        RAISE 'a report cannot be narrowed by the label "%"', other
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Use suite, testbed or branch.';
    END IF;
    RETURN benchlog_internal.report_page(
        (SELECT json_agg(report ORDER BY suite) FROM benchlog_internal.suite_reports(labels)), labels, repository);
END $$;
COMMENT ON FUNCTION benchlog_report IS 'an HTML page of the store''s series, changes, scores and rankings, which needs no network';
