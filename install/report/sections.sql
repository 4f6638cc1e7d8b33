-- The parts of a suite's report, as web/src/data/given.d.ts describes them. Those that return a
-- table of one row do so to be planned once, and not for each line.

CREATE FUNCTION benchlog_internal.packed(numbers bigint[]) RETURNS json
AS 'MODULE_PATHNAME', 'benchlog_packed' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.packed IS 'whole numbers as the steps between them, with equal steps counted; NULL is 0';

CREATE FUNCTION benchlog_internal.rounded(numbers float8[]) RETURNS json
AS 'MODULE_PATHNAME', 'benchlog_rounded' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.rounded IS 'numbers to six digits, with no whole digit rounded away; NULL is 0';

CREATE FUNCTION benchlog_internal.seconds(at timestamptz) RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE
RETURN floor(least(greatest(date_part('epoch', at), -4e12), 4e12));
COMMENT ON FUNCTION benchlog_internal.seconds IS 'seconds since 1970, within the range of JavaScript''s dates';

CREATE FUNCTION benchlog_internal.microseconds(at timestamptz) RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE
RETURN least(greatest(extract(epoch FROM at), -4e12), 4e12) * 1000000;
COMMENT ON FUNCTION benchlog_internal.microseconds IS 'the same for places, which may be a microsecond apart';

-- A series that has stopped keeps its last value, even if that run is thinned out.
CREATE FUNCTION benchlog_internal.report_points(line benchlog_internal.report_line, run_ids bigint[])
RETURNS TABLE (series_id integer, run_id bigint, value float8, origin bigint[], has_several_logs boolean) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT series_id, run_id, value, origin, has_several_logs FROM (
        SELECT unnest(run_ids) AS run_id, NULL::integer[] AS only_series
        UNION ALL
        SELECT run_id, array_agg(series_id) FROM benchlog_latest
        WHERE (line).kept_runs < (line).runs AND (suite, testbed, branch) = ((line).suite, (line).testbed, (line).branch)
            AND run_id NOT IN (SELECT unnest(run_ids))
        GROUP BY run_id
    ) AS runs, LATERAL (
        SELECT series_id, min(ARRAY[source_id, result.line]) AS origin, min(source_id) < max(source_id) AS has_several_logs,
            CASE WHEN count(*) = 1 THEN min(value) ELSE (benchlog_median(array_agg(value))).median END AS value
        FROM benchlog_part AS part, benchlog_internal.results_of(part.part_id) AS result
        WHERE part.run_id = runs.run_id AND status = 'ok' AND (only_series IS NULL OR series_id = ANY (only_series))
        GROUP BY series_id
    ) AS points
    WHERE abs(value) < 'Infinity';
END;
COMMENT ON FUNCTION benchlog_internal.report_points IS 'a value per series and run, with the source and line of its first result';

CREATE FUNCTION benchlog_internal.report_run_columns(run_ids bigint[], commit_numbers jsonb) RETURNS TABLE (runs json)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT json_build_object(
        'ids', benchlog_internal.packed(array_agg(run_id)),
        'times', benchlog_internal.packed(array_agg(benchlog_internal.seconds("time"))),
        'places', benchlog_internal.packed(array_agg(benchlog_internal.microseconds(place))),
        'commits', benchlog_internal.packed(array_agg((commit_numbers -> commit)::bigint)),
        'scores', benchlog_internal.rounded(array_agg(score)),
        'missing', benchlog_internal.packed(array_agg(missing::bigint)))
    FROM (
        SELECT run.*, score, missing FROM unnest(run_ids) AS id, LATERAL (
            SELECT run_id, "time", place, commit FROM benchlog_run WHERE run_id = id OFFSET 0
        ) AS run LEFT JOIN LATERAL (
            SELECT score, missing FROM benchlog_scores WHERE run_id = id OFFSET 0
        ) AS scored ON true
        ORDER BY place, run_id
    ) AS runs;
END;
COMMENT ON FUNCTION benchlog_internal.report_run_columns IS 'runs in the order of their history';

-- Where runs are thinned, so are the changes: a series keeps its latest five, and its open regressions.
CREATE FUNCTION benchlog_internal.report_changes(line benchlog_internal.report_line) RETURNS TABLE (causes json)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT coalesce(json_agg(cause ORDER BY place, cause.good, cause.also), '[]') FROM (
        SELECT benchlog_internal.seconds(min("time")) AS "time", first_bad_run_id AS run,
            (SELECT benchlog_internal.microseconds(place) FROM benchlog_run WHERE run_id = first_bad_run_id) AS place,
            last_good_commit AS good, min(first_bad_commit) AS bad, also_changed AS also,
            json_agg(json_build_array(change_id, series_id, benchlog_internal.rounded(ARRAY[level_before, level_after, size]),
                direction, status, concat_ws(', ', CASE WHEN provisional THEN 'provisional' END,
                                             CASE WHEN gradual THEN 'gradual' END, note)) ORDER BY series_id) AS changes
        FROM (SELECT series_id AS id FROM benchlog_series WHERE (suite, testbed) = ((line).suite, (line).testbed)) AS series, LATERAL (
            SELECT change_id FROM (
                SELECT change_id, direction, status, row_number() OVER (ORDER BY "time" DESC, change_id) AS age
                FROM benchlog_changes WHERE (series_id, branch) = (id, (line).branch)
            ) AS known
            WHERE age <= 5 OR (line).kept_runs = (line).runs OR (direction, status) = ('regression', 'open')
        ) AS kept (kept_id), LATERAL (SELECT * FROM benchlog_changes WHERE change_id = kept_id OFFSET 0) AS change
        GROUP BY first_bad_run_id, last_good_commit, also_changed
    ) AS cause;
END;
COMMENT ON FUNCTION benchlog_internal.report_changes IS 'the changes of a line, grouped by where they began';

CREATE FUNCTION benchlog_internal.report_comparison(line benchlog_internal.report_line) RETURNS json LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT json_agg(json_build_array(series_id, verdict, baseline_runs, contender_runs, benchlog_internal.rounded(
        array_replace(ARRAY[baseline, contender, change, low, high, min_size], NULL, 'NaN'))) ORDER BY series_id)
    FROM jsonb_build_object('suite', (line).suite, 'testbed', (line).testbed) AS testbed,
        benchlog_compare(testbed.testbed || jsonb_build_object('branch', (line).baseline_branch),
                         testbed.testbed || jsonb_build_object('branch', (line).branch)) AS compared;
END;
COMMENT ON FUNCTION benchlog_internal.report_comparison IS 'a branch against the default one';

-- Folders and names recur, so each is listed once. The oldest files go unnamed if there is no room.
CREATE FUNCTION benchlog_internal.report_files(source_ids bigint[], room bigint) RETURNS json LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH paths AS (
        SELECT id, left(path, length(path) - length(name)) AS folder, name
        FROM unnest(source_ids) AS id,
            LATERAL (SELECT coalesce(source_file, '') COLLATE "C" AS path FROM benchlog_source WHERE source_id = id OFFSET 0) AS source,
            split_part(path, '/', -1) AS name
    ), newest AS (
        SELECT *, max(id) OVER (PARTITION BY folder) AS folder_id, max(id) OVER (PARTITION BY name) AS name_id FROM paths
    ), numbered AS (
        SELECT *, dense_rank() OVER (ORDER BY folder_id DESC) - 1 AS folder_number, dense_rank() OVER (ORDER BY name_id DESC) - 1 AS name_number,
            sum(CASE id WHEN folder_id THEN 3 + length(folder) ELSE 0 END + CASE id WHEN name_id THEN 3 + length(name) ELSE 0 END)
                OVER (ORDER BY id DESC) AS taken
        FROM newest ORDER BY id DESC
    )
    SELECT json_build_object(
        'ids', benchlog_internal.packed(coalesce(array_agg(id), '{}')),
        'folder_numbers', benchlog_internal.packed(coalesce(array_agg(folder_number), '{}')),
        'name_numbers', benchlog_internal.packed(coalesce(array_agg(name_number), '{}')),
        'folders', coalesce(array_agg(folder) FILTER (WHERE id = folder_id), '{}'),
        'names', coalesce(array_agg(name) FILTER (WHERE id = name_id), '{}'))
    FROM numbered WHERE taken <= room;
END;
COMMENT ON FUNCTION benchlog_internal.report_files IS 'the paths of these sources, in about so many characters';

CREATE FUNCTION benchlog_internal.report_problems(wanted jsonb) RETURNS TABLE (suite text, problems json)
LANGUAGE sql STABLE SET jit = off
BEGIN ATOMIC
    SELECT suite, json_build_object('total', count(*), 'newest', json_agg(json_build_object(
        'time', benchlog_internal.seconds("time"), 'status', status, 'file', source_file, 'line', line,
        'benchmark', benchmark, 'problem', problem) ORDER BY age) FILTER (WHERE age <= 200))
    FROM (
        SELECT *, row_number() OVER (PARTITION BY suite ORDER BY "time" DESC, source_file, line, problem) AS age
        FROM benchlog_problems, coalesce(labels ->> 'suite', format, '') AS suite
        WHERE benchlog_internal.is_within(wanted, suite, coalesce(labels ->> 'testbed', ''), coalesce(labels ->> 'branch', ''))
    ) AS problems
    GROUP BY suite;
END;
COMMENT ON FUNCTION benchlog_internal.report_problems IS 'what most lately failed to load or to run, by suite';

CREATE FUNCTION benchlog_internal.report_stopped() RETURNS TABLE (suite text, stopped json) LANGUAGE sql STABLE SET jit = off
BEGIN ATOMIC
    SELECT suite, benchlog_internal.packed(array_agg(series_id::bigint ORDER BY series_id)) FROM benchlog_stopped GROUP BY suite;
END;
COMMENT ON FUNCTION benchlog_internal.report_stopped IS 'the series that have stopped on their default branch, by suite';
