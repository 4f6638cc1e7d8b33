
-- The report. Each section has a fixed most of rows and charts, and says what it leaves out.

-- A chart starts 100 runs before its series' first open regression.
CREATE FUNCTION benchlog_report_regressions(labels jsonb, OUT html text, OUT total bigint) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH open AS MATERIALIZED (
        SELECT change_id, series_id, suite, testbed, branch, "time", row_number() OVER (ORDER BY abs(size) DESC, change_id) AS place
        FROM benchlog_regressions WHERE benchlog_is_within(labels, suite, testbed, branch)
    ), regressed AS (
        SELECT series_id, suite, testbed, branch, min("time") AS first_time, min(place) AS place FROM open GROUP BY 1, 2, 3, 4
    )
    SELECT E'<h2 id="regressions">Open regressions</h2>\n' || coalesce(benchlog_table(
        '<th>Benchmark<th>Where<th>Metric<th class="number">Before<th class="number">After<th class="number">Change'
            || '<th>Since<th>Also changed',
        (SELECT array_agg(concat(
            benchlog_cell(benchmark, benchlog_pairs(params)),
            benchlog_cell(r.suite, benchlog_joined(r.testbed, r.branch)),
            benchlog_cell(metric),
            benchlog_cell(benchlog_pretty(level_before, unit), class => 'number'),
            benchlog_cell(benchlog_pretty(level_after, unit), class => 'number'),
            benchlog_cell(benchlog_percent(size),
                benchlog_joined(CASE WHEN provisional THEN 'provisional' END, CASE WHEN gradual THEN 'gradual' END), 'number bad'),
            benchlog_cell(benchlog_day(r."time"), left(last_good_commit, 8) || '..' || left(first_bad_commit, 8), 'brief'),
            benchlog_cell(also[1], array_to_string(also[2:], '; '))) ORDER BY place)
         FROM open, LATERAL (SELECT * FROM benchlog_changes WHERE change_id = open.change_id OFFSET 0) AS r, LATERAL (
            SELECT array_agg(format('%s: %s to %s', key, coalesce(value ->> 0, 'none'), coalesce(value ->> 1, 'none'))
                             ORDER BY key COLLATE "C") AS also
            FROM jsonb_each(also_changed)) AS context
         WHERE place <= 50),
        count(*), 'benchlog_regressions')
        || benchlog_chart_grid(ARRAY(
            SELECT benchlog_series_chart(series_id, branch, max_points => 400, since => (
                SELECT "time" FROM benchlog_run AS run
                WHERE (run.suite, run.testbed, run.branch) = (worst.suite, worst.testbed, worst.branch) AND "time" < first_time
                ORDER BY "time" DESC OFFSET 99 LIMIT 1))
            FROM (SELECT * FROM regressed ORDER BY place LIMIT 12) AS worst ORDER BY place
        ), (SELECT count(*) FROM regressed)), E'<p>None.</p>\n'), count(*)
    FROM open;
END;
COMMENT ON FUNCTION benchlog_report_regressions IS 'internal: the largest open regressions, and their series';

-- A run that is only compared with itself has no score worth showing.
CREATE FUNCTION benchlog_report_scores(labels jsonb) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH lines AS MATERIALIZED (
        SELECT suite, testbed, branch, count(*) AS runs, max("time") AS last_time,
            row_number() OVER (PARTITION BY suite ORDER BY count(*) DESC, max("time") DESC, testbed, branch) AS place,
            count(*) OVER (PARTITION BY suite) AS suite_lines,
            min(branch) OVER (PARTITION BY suite) <> max(branch) OVER (PARTITION BY suite) AS has_branches
        FROM benchlog_scores
        WHERE benchlog_is_within(labels, suite, testbed, branch) AND score IS NOT NULL
        GROUP BY suite, testbed, branch
        HAVING bool_or(run_id <> baseline_run_id)
    ), recent AS NOT MATERIALIZED (
        SELECT lines.*, scored.*
        FROM lines, LATERAL (
            SELECT "time", commit, score, benchmarks, missing, row_number() OVER (ORDER BY "time" DESC, run_id DESC) AS age
            FROM benchlog_scores AS s
            WHERE (s.suite, s.testbed, s.branch) = (lines.suite, lines.testbed, lines.branch) AND score IS NOT NULL
            ORDER BY "time" DESC, run_id DESC LIMIT 100
        ) AS scored
    )
    SELECT E'<h2 id="scores">Scores</h2>\n' || coalesce(benchlog_chart_grid(ARRAY(
        SELECT benchlog_chart(
            jsonb_agg(jsonb_build_object('time', "time", 'value', round(score::numeric, 2), 'note', left(commit, 12),
                'series', nullif(benchlog_joined(testbed, CASE WHEN has_branches THEN branch END), ''))),
            title => suite, unit => 'score', subtitle => concat_ws('; ',
                CASE WHEN max(runs) > 100 THEN 'the latest 100 runs' END,
                CASE WHEN max(suite_lines) > 8 THEN format('the 8 longest of %s lines', max(suite_lines)) END))
        FROM recent
        WHERE place <= 8 AND suite IN (SELECT suite FROM lines GROUP BY suite ORDER BY max(last_time) DESC, suite LIMIT 12)
        GROUP BY suite ORDER BY max(score) / min(score) DESC, suite
    ), count(DISTINCT suite)) || benchlog_table(
        '<th>Suite<th>Testbed<th>Branch<th>Latest run<th class="number">Score<th class="number">Benchmarks'
            || '<th class="number">Missing<th class="number">Runs',
        ARRAY(
            SELECT concat(benchlog_cell(suite), benchlog_cell(testbed), benchlog_cell(branch),
                benchlog_cell(benchlog_day("time"), class => 'brief'), benchlog_cell(round(score::numeric, 1)::text, class => 'number'),
                benchlog_cell(benchmarks::text, class => 'number'), benchlog_cell(missing::text, class => 'number'),
                benchlog_cell(runs::text, class => 'number'))
            FROM recent
            WHERE age = 1 AND (suite, place) IN (SELECT suite, place FROM lines ORDER BY last_time DESC, suite, place LIMIT 50)
            ORDER BY suite, testbed, place),
        count(*), 'benchlog_scores') || E'<p>The baseline scores 1000, and higher is better.</p>\n',
        E'<p>None yet: a score compares a testbed''s later runs with its first.</p>\n')
    FROM lines;
END;
COMMENT ON FUNCTION benchlog_report_scores IS 'internal: each suite''s scores over time, and the latest ones';

CREATE FUNCTION benchlog_report_latest(labels jsonb, OUT html text, OUT total bigint) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT '', count(DISTINCT series_id) FROM benchlog_latest WHERE benchlog_is_within(labels, suite, testbed, branch);
END;
COMMENT ON FUNCTION benchlog_report_latest IS 'internal: the latest value of each series';

CREATE FUNCTION benchlog_report_body(labels jsonb) RETURNS text LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT concat('<header><div><h1>Benchmark report</h1><p>', benchlog_html(benchlog_pairs(labels)) || ': ', CASE
        WHEN runs > 0 THEN concat(
            benchlog_counted(runs, 'run'), ', ', nullif(first_day, last_day) || ' to ', last_day, E'</p></div>\n<div class="tiles">',
            benchlog_tile(regressions.total, 'open regression', 'open regressions', 'regressions', regressions.total > 0),
            benchlog_tile(latest.total, 'series', 'series', 'latest', false),
            E'</div></header>\n', regressions.html, benchlog_report_scores(labels), latest.html)
        WHEN labels <> '{}' THEN E'no stored run has these labels.</p></div></header>\n'
        ELSE E'The store is empty. Load logs with <code>benchlog push</code> or <code>benchlog_ingest()</code>.</p></div></header>\n' END)
    FROM (
        SELECT count(*) AS runs, benchlog_day(min("time")) AS first_day, benchlog_day(max("time")) AS last_day
        FROM benchlog_run WHERE benchlog_is_within(labels, suite, testbed, branch) AND NOT excluded
    ) AS span, benchlog_report_regressions(labels) AS regressions, benchlog_report_latest(labels) AS latest;
END;
COMMENT ON FUNCTION benchlog_report_body IS 'internal: the report''s heading and sections';

CREATE FUNCTION benchlog_report(labels jsonb DEFAULT '{}', base_url text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    other text;
BEGIN
    labels := coalesce(labels, '{}');
    PERFORM @extschema@.benchlog_check_labels(labels);
    other := (SELECT min(key) FROM jsonb_object_keys(labels - '{suite,testbed,branch}'::text[]) AS key);
    IF other IS NOT NULL THEN
        RAISE 'a report cannot be narrowed by the label "%"', other
            USING ERRCODE = 'invalid_parameter_value', HINT = 'Use suite, testbed or branch.';
    END IF;
    RETURN @extschema@.benchlog_document('Benchmark report', @extschema@.benchlog_report_body(labels), base_url);
END $$;
COMMENT ON FUNCTION benchlog_report IS 'an HTML page of scores, open regressions and their series';
