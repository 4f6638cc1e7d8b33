-- Which runs a report holds. A line is one branch on one testbed of a suite.

CREATE TYPE benchlog_internal.report_line AS (
    suite text, testbed text, branch text, baseline_branch text, is_main boolean, runs bigint, kept_runs bigint, other_branches bigint
);
COMMENT ON TYPE benchlog_internal.report_line IS 'a line, how many of its runs fit a report, and how many branches of its suite do not';

CREATE FUNCTION benchlog_internal.is_within(labels jsonb, suite text, testbed text, branch text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (NOT labels ? 'suite' OR suite = coalesce(labels ->> 'suite', ''))
    AND (NOT labels ? 'testbed' OR testbed = coalesce(labels ->> 'testbed', ''))
    AND (NOT labels ? 'branch' OR branch = coalesce(labels ->> 'branch', ''));
COMMENT ON FUNCTION benchlog_internal.is_within IS 'whether a report with these labels covers a suite, testbed and branch';

-- Beside its default branches, a suite shows the newest of those in use, up to 20,000 series.
-- All series then get the same number of points, the most that keeps the report within 300,000.
-- A run's time and commit take the room of three points.
CREATE FUNCTION benchlog_internal.report_lines(labels jsonb) RETURNS SETOF benchlog_internal.report_line
LANGUAGE sql STABLE SET jit = off
BEGIN ATOMIC
    WITH branches AS MATERIALIZED (
        SELECT suite, testbed, branch, is_main, runs, last_run_at, series,
            max(branch) FILTER (WHERE is_main) OVER (PARTITION BY suite, testbed) AS baseline_branch,
            benchlog_internal.is_within(labels, suite, testbed, branch) AS is_wanted, in_use OR labels ? 'branch' AS is_current
        FROM benchlog_branches JOIN (SELECT suite, testbed, count(*) AS series FROM benchlog_series GROUP BY 1, 2) AS sizes
            USING (suite, testbed)
    ), chosen AS (
        SELECT *, is_current AND (is_main OR labels ? 'branch' OR 20000 > sum(series) OVER newer - series) AS is_shown
        FROM branches WHERE is_wanted
        WINDOW newer AS (PARTITION BY suite, is_main, is_current ORDER BY last_run_at DESC, testbed, branch)
    ), left_out AS (
        SELECT suite, count(DISTINCT branch) AS other_branches FROM chosen WHERE NOT is_shown GROUP BY suite
    ), sized AS MATERIALIZED (
        SELECT chosen.*, series + 3.0::float8 AS breadth, 3 + (
            SELECT avg((SELECT count(*) FROM benchlog_internal.values_of(run_id)))::float8 FROM (
                SELECT run_id FROM benchlog_run AS run
                WHERE (run.suite, run.testbed, run.branch) = (chosen.suite, chosen.testbed, chosen.branch) AND NOT excluded
                ORDER BY hashint8(run_id) LIMIT 5
            ) AS sample) AS run_size
        FROM chosen WHERE is_shown
    ), fitting AS MATERIALIZED (
        SELECT coalesce(max(points), 10) AS points FROM generate_series(10, 1000, 10) AS points
        WHERE (SELECT sum(least(runs * run_size, points * breadth)) FROM sized) <= 300000
    )
    SELECT suite, testbed, branch, nullif(baseline_branch, branch), is_main, runs,
        least(runs, ceil(points * breadth / run_size))::bigint, coalesce(other_branches, 0)
    FROM sized LEFT JOIN left_out USING (suite), fitting;
END;
COMMENT ON FUNCTION benchlog_internal.report_lines IS 'the lines of a report';

-- The pick within each stretch is by a hash, so that it cannot fall in step with jobs that take turns.
CREATE FUNCTION benchlog_internal.report_runs(line benchlog_internal.report_line) RETURNS bigint[] LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT array_agg(run_id) FROM (
        SELECT DISTINCT ON (stretch) run_id FROM (
            SELECT run_id, row_number() OVER (ORDER BY place DESC, run_id DESC) - 1 - (line).kept_runs / 2 AS age
            FROM benchlog_run WHERE (suite, testbed, branch) = ((line).suite, (line).testbed, (line).branch) AND NOT excluded
        ) AS runs, LATERAL (
            SELECT CASE WHEN age < 0 THEN age
                ELSE age * ((line).kept_runs - (line).kept_runs / 2) / ((line).runs - (line).kept_runs / 2) END AS stretch
        ) AS stretches
        ORDER BY stretch, hashint8(run_id)
    ) AS picked;
END;
COMMENT ON FUNCTION benchlog_internal.report_runs IS 'the runs that a line keeps: half are its latest, and half are spread over the rest';
