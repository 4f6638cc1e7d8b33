-- Reading the store

CREATE VIEW benchlog_results AS
SELECT part."time", series_id, series.suite, series.testbed, run.branch, run.commit,
    series.format, benchmark, params, metric, value, nullif(unit, '') AS unit, better, result.status,
    points, part.labels, context, samples,
    CASE WHEN points = 1 THEN detail END AS detail,
    run_id, run."time" AS run_time, excluded, source_id, source_file, line, run_in_file, part_id, ordinal,
    committed_at, place
FROM benchlog_result AS result
    JOIN benchlog_series AS series USING (series_id)
    JOIN benchlog_part AS part USING (part_id)
    JOIN benchlog_run AS run USING (run_id)
    LEFT JOIN benchlog_source AS source USING (source_id);
COMMENT ON VIEW benchlog_results IS 'every stored result, failed and excluded ones too';

CREATE VIEW benchlog_timeseries AS
SELECT "time", series_id, suite, testbed, branch, commit, format, benchmark, params, metric, value, unit, better,
    points, labels, context, samples, detail, run_id, run_time, source_id, source_file, line, run_in_file, part_id,
    committed_at, place
FROM benchlog_results
WHERE status = 'ok' AND NOT excluded;
COMMENT ON VIEW benchlog_timeseries IS 'one row per good result, with its steps or repeats summed up';

CREATE VIEW benchlog_measurements AS
SELECT source_file, coalesce(point.line, result.line + point.number - 1) AS line, series.format, run_in_file,
    benchmark, params, metric, point.value, nullif(unit, '') AS unit, better,
    CASE WHEN points = 1 OR point_values IS NOT NULL
        THEN coalesce(point.step, first_step + point.number - 1) END AS step,
    samples, CASE WHEN points = 1 THEN detail ELSE nullif(detail -> (point.number::integer - 1), 'null') END AS detail,
    context, coalesce(point."time", observed_at) AS observed_at, result.status, part.labels, summary, scored,
    part."time", series_id, run_id, source_id, excluded, committed_at
FROM benchlog_result AS result
    JOIN benchlog_series AS series USING (series_id)
    JOIN benchlog_part AS part USING (part_id)
    LEFT JOIN benchlog_run AS run USING (run_id)
    LEFT JOIN benchlog_source AS source USING (source_id),
    unnest(coalesce(point_values, ARRAY[result.value]), point_steps, point_lines, point_times)
        WITH ORDINALITY AS point (value, step, line, "time", number);
COMMENT ON VIEW benchlog_measurements IS 'every stored value, a row per step, with its file and line';

-- Repeats within one run are not independent of each other, so they give one value.
CREATE VIEW benchlog_run_values AS
SELECT run_id, series_id,
    CASE WHEN count(*) = 1 THEN min(value) ELSE (benchlog_median(array_agg(value))).median END AS value,
    count(*)::integer AS results
FROM benchlog_result JOIN benchlog_part USING (part_id)
WHERE status = 'ok'
GROUP BY run_id, series_id;
COMMENT ON VIEW benchlog_run_values IS 'one value per run and series: the median of its good results';

CREATE VIEW benchlog_latest AS
SELECT run."time", series_id, series.suite, series.testbed, last.branch, run.commit,
    format, benchmark, params, metric, "values"[slot] AS value, nullif(unit, '') AS unit, better, run_id, committed_at, run.place
FROM benchlog_internal.last_block AS last
    JOIN benchlog_run AS run USING (run_id, branch)
    CROSS JOIN LATERAL (
        SELECT benchlog_internal.medians(array_agg(reading)) AS "values"
        FROM benchlog_internal.good_block
        WHERE (band, branch, run_id) = (last.band, last.branch COLLATE "C", last.run_id) AND part_id BETWEEN first_part_id AND last_part_id
    ) AS newest
    JOIN benchlog_internal.slot USING (band)
    JOIN benchlog_series AS series USING (series_id)
WHERE benchlog_internal.has_slot(slots, slot);
COMMENT ON VIEW benchlog_latest IS 'the value of each series in its latest run, by branch';

-- Skipped files have a row for each cause, so that they do not bury real failures.
CREATE VIEW benchlog_problems AS
SELECT coalesce(modified_at, loaded_at) AS "time", CASE status WHEN 'loaded' THEN 'warning' ELSE status END AS status,
    source_file, NULL::bigint AS line, format, NULL AS benchmark, problem, labels, source_id
FROM benchlog_source, unnest(problems) AS problem
WHERE problems <> '{}' AND status NOT IN ('deleted', 'skipped')
UNION ALL
SELECT "time", status, source_file, NULL, format, NULL,
    concat(problem, ' (' || nullif(files, 1) || ' files like this one)'), labels, source_id
FROM (
    SELECT DISTINCT ON (problems, labels -> 'suite') *, coalesce(modified_at, loaded_at) AS "time", problems[1] AS problem,
        count(*) OVER (PARTITION BY problems, labels -> 'suite') AS files
    FROM benchlog_source WHERE problems <> '{}' AND status = 'skipped'
    ORDER BY problems, labels -> 'suite', "time" DESC, source_id DESC
) AS causes
UNION ALL
SELECT min("time"), status, source_file, min(line), format, benchmark,
    coalesce(min(context ->> 'error'),
             CASE status WHEN 'failed' THEN 'the benchmark failed' ELSE 'the benchmark did not finish' END),
    labels, source_id
FROM benchlog_results
WHERE status <> 'ok' AND NOT excluded
GROUP BY source_id, source_file, run_in_file, format, benchmark, status, labels;
COMMENT ON VIEW benchlog_problems IS 'what failed to load or to run';

-- Only the default branch is expected to go on: the others end when they are merged.
CREATE VIEW benchlog_stopped AS
WITH lines AS (
    SELECT suite, testbed, default_branch AS branch FROM benchlog_internal.testbed
), habits AS MATERIALIZED (
    SELECT lines.*, recent.*
    FROM lines, LATERAL (
        SELECT max("time") AS last_run_at, max(place) AS last_place, count(gap) AS gaps,
            percentile_disc(0.5) WITHIN GROUP (ORDER BY gap) AS usual_interval
        FROM (
            SELECT "time", place, "time" - lead("time") OVER (ORDER BY "time" DESC) AS gap
            FROM (
                SELECT "time", place FROM benchlog_run AS run
                WHERE (run.suite, run.testbed, run.branch) = (lines.suite, lines.testbed, lines.branch) AND NOT excluded
                ORDER BY place DESC LIMIT 21
            ) AS newest
        ) AS runs
    ) AS recent
)
SELECT series_id, suite, testbed, habits.branch, format, benchmark, params, metric,
    (SELECT "time" FROM benchlog_run WHERE run_id = last.run_id) AS last_seen,
    (SELECT count(*) FROM benchlog_run AS run
     WHERE (run.suite, run.testbed, run.branch) = (habits.suite, habits.testbed, habits.branch)
         AND run.place > last.place AND NOT excluded) AS runs_missed,
    usual_interval
FROM habits
    JOIN benchlog_series USING (suite, testbed)
    JOIN benchlog_internal.last_run AS last USING (series_id, branch)
WHERE last.place < last_place
    OR (gaps >= 2 AND now() - last_run_at > 3 * greatest(usual_interval, '1 day'));
COMMENT ON VIEW benchlog_stopped IS 'series that are absent from later runs, or whose runs are overdue';

CREATE VIEW benchlog_scores AS
SELECT "time", suite, testbed, branch, commit, run, score, benchmarks, missing, run_id, baseline_run_id,
    committed_at, place
FROM benchlog_internal.run_score JOIN benchlog_run USING (run_id);
COMMENT ON VIEW benchlog_scores IS 'per run: 1000 times the geometric mean of its ratios to the baseline';
