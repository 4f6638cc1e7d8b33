-- Detected changes are stored, so that dashboards only read.

CREATE TYPE benchlog_internal.resumption AS (
    series_id integer, slot integer, window_number integer, start_place timestamptz, start_run_id bigint, first_part_id bigint
);
COMMENT ON TYPE benchlog_internal.resumption IS 'the window at which the search resumes in a series; its part is 0 if none is stored';

CREATE FUNCTION benchlog_internal.resume(series integer, slot integer, of_branch text, since timestamptz)
RETURNS SETOF benchlog_internal.resumption LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT series, slot, coalesce(min(window_number), 0), coalesce(min(start_place), '-infinity'),
        coalesce((min(ARRAY[window_number, start_run_id]))[2], 0), coalesce(min(first_part_id), 0)
    FROM benchlog_internal.window WHERE (series_id, branch) = (series, of_branch) AND (closed_at >= since) IS NOT FALSE;
END;
COMMENT ON FUNCTION benchlog_internal.resume IS 'the first window of a series that a change at some place can affect';

CREATE FUNCTION benchlog_internal.scan_windows(readings benchlog_internal.reading[], series benchlog_internal.resumption[],
                                               forked_at timestamptz, all_windows boolean)
RETURNS TABLE (
    series_id integer, first_window integer,
    window_number integer, start_place timestamptz, start_run_id bigint, closed_at timestamptz, first_part_id bigint,
    level float8, level_runs integer, noise float8, relative_noise float8, detectable_change float8,
    place timestamptz, run_id bigint, part_id bigint, run_id_before bigint, part_id_before bigint, end_run_id bigint,
    near_from timestamptz, near_from_run_id bigint, near_to timestamptz, near_to_run_id bigint,
    level_before float8, level_after float8, size float8, confidence float8, provisional boolean, gradual boolean
)
AS 'MODULE_PATHNAME', 'benchlog_scan_windows' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 30;
COMMENT ON FUNCTION benchlog_internal.scan_windows IS 'a row for each change in these series after a fork, and for their windows';

CREATE VIEW benchlog_internal.inherited_part AS
SELECT suite, testbed, branch, run_id, place, part_id
FROM benchlog_internal.fork, LATERAL (
    SELECT run_id, place FROM benchlog_run
    WHERE (suite, testbed, branch) = (fork.suite, fork.testbed, parent) AND place BETWEEN since AND until AND NOT excluded OFFSET 0
) AS run, LATERAL (SELECT part_id FROM benchlog_part WHERE run_id = run.run_id OFFSET 0) AS part;
COMMENT ON VIEW benchlog_internal.inherited_part IS 'the parts of the runs that a branch inherits from its parent';

-- A branch's history is what it inherits, and then its own runs. Those from before a rebase drop out.
CREATE FUNCTION benchlog_internal.line_readings(of_suite text, of_testbed text, of_branch text, of_band integer, first_part bigint)
RETURNS TABLE (readings benchlog_internal.reading[], forked_at timestamptz) LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT ARRAY(
        SELECT reading FROM benchlog_internal.good_block
        WHERE (band, branch) = (of_band, of_branch COLLATE "C") AND part_id >= first_part AND (place > until) IS NOT FALSE
        UNION ALL
        SELECT reading FROM benchlog_internal.inherited_part AS part, LATERAL (
            SELECT (part_id, run_id, place, "values")::benchlog_internal.reading AS reading FROM benchlog_internal.block
            WHERE (part_id, band) = (part.part_id, of_band) AND status = 'ok' OFFSET 0
        ) AS inherited
        WHERE (suite, testbed, branch) = (of_suite, of_testbed, of_branch)
    ), coalesce(until, '-infinity')
    FROM (SELECT) AS one LEFT JOIN benchlog_internal.fork ON (suite, testbed, branch) = (of_suite, of_testbed, of_branch)
    OFFSET 0;
END;
COMMENT ON FUNCTION benchlog_internal.line_readings IS 'a band''s blocks in the history of a branch, from a part on';

-- Three runs of its own show no change, so a new testbed or a short branch is not searched.
CREATE FUNCTION benchlog_internal.can_have_changes(of_suite text, of_testbed text, of_branch text) RETURNS boolean LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT count(*) > 3 OR bool_or(EXISTS (SELECT FROM benchlog_internal.change WHERE run_id = run.run_id OFFSET 0))
        OR EXISTS (SELECT FROM benchlog_internal.fork WHERE (suite, testbed, branch) = (of_suite, of_testbed, of_branch))
    FROM (SELECT run_id FROM benchlog_run WHERE (suite, testbed, branch) = (of_suite, of_testbed, of_branch) ORDER BY place LIMIT 4) AS run;
END;
COMMENT ON FUNCTION benchlog_internal.can_have_changes IS 'whether a branch is long enough for changes, or has had some';

CREATE FUNCTION benchlog_internal.stale_bands()
RETURNS TABLE (suite text, testbed text, branch text, band integer, first_part_id bigint, series benchlog_internal.resumption[])
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH runs AS MATERIALIZED (
        SELECT suite, testbed, branch, since, bands, slots,
            (SELECT min(part_id) FROM (SELECT part_id FROM benchlog_part WHERE run_id = run.run_id OFFSET 0) AS own) AS first_part_id,
            row_number() OVER (PARTITION BY suite, testbed, branch) = 1 AS is_first
        FROM benchlog_internal.stale_runs AS run WHERE bands <> '{}'
    ), searched AS (
        SELECT *, bool_or(CASE WHEN is_first THEN benchlog_internal.can_have_changes(suite, testbed, branch) END)
            OVER (PARTITION BY suite, testbed, branch) AS is_searched
        FROM runs
    ), touched AS (
        SELECT branch, band, bit_or(filled) AS slots, min(since) AS since, min(first_part_id) AS first_part_id
        FROM searched, unnest(bands, slots) AS changed (band, filled) WHERE is_searched GROUP BY branch, band
    )
    SELECT suite, testbed, branch, band, least(touched.first_part_id, grouped.first_part_id), series
    FROM touched, LATERAL (
        SELECT suite, testbed, min(resumed.first_part_id) AS first_part_id, array_agg(resumed) AS series
        FROM benchlog_internal.series_in(band, slots) AS own,
            LATERAL (SELECT suite, testbed FROM benchlog_series WHERE series_id = own.series_id OFFSET 0) AS series,
            benchlog_internal.resume(own.series_id, own.slot, branch, since) AS resumed
        GROUP BY suite, testbed
    ) AS grouped;
END;
COMMENT ON FUNCTION benchlog_internal.stale_bands IS 'the changed series, by band and branch, and where their search resumes';

CREATE FUNCTION benchlog_internal.direction(change float8, better text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN better IS NULL THEN 'shift' WHEN (change > 0) = (better = 'higher') THEN 'improvement'
    ELSE 'regression' END;
COMMENT ON FUNCTION benchlog_internal.direction IS 'whether a change is for the better or the worse';

CREATE FUNCTION benchlog_internal.refresh_groups(run_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH members AS (
        SELECT change_id, run_id, direction, group_id, group_size, mirrors, series.*,
            abs(ln(nullif(greatest(1 + size, 0), 0))) AS factor
        FROM benchlog_internal.change AS change, LATERAL (
            SELECT benchmark, params, metric, scored FROM benchlog_series WHERE series_id = change.series_id OFFSET 0
        ) AS series
        WHERE run_id = ANY (run_ids)
    ), grouped AS (
        SELECT members.*, count(*) OVER together AS new_size,
            CASE WHEN count(*) OVER together > 1 THEN min(change_id) OVER together END AS new_id,
            CASE WHEN NOT scored AND first_value(scored) OVER siblings
                AND factor BETWEEN 0.9 * first_value(factor) OVER siblings AND 1.1 * first_value(factor) OVER siblings
            THEN first_value(metric) OVER siblings END AS new_mirrors
        FROM members
        WINDOW together AS (PARTITION BY run_id, direction),
            siblings AS (PARTITION BY run_id, direction, benchmark, params ORDER BY scored DESC, metric)
    )
    UPDATE benchlog_internal.change AS change SET group_id = new_id, group_size = new_size, mirrors = new_mirrors
    FROM grouped
    WHERE change.change_id = grouped.change_id
        AND (grouped.group_id, grouped.group_size, grouped.mirrors) IS DISTINCT FROM (new_id, new_size, new_mirrors);
END;
COMMENT ON FUNCTION benchlog_internal.refresh_groups IS 'groups the changes that start at these runs';

-- Every lookup is LATERAL, since the tables may never have been analyzed.
CREATE FUNCTION benchlog_internal.refresh_changes() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET enable_hashjoin = off SET enable_mergejoin = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    changed_run_ids bigint[];
BEGIN
    WITH bands AS MATERIALIZED (
        SELECT * FROM benchlog_internal.stale_bands()
    ), due AS MATERIALIZED (
        SELECT branch, resumed.* FROM bands, unnest(series) AS resumed
    ), scanned AS MATERIALIZED (
        SELECT branch, scan.*
        FROM bands, benchlog_internal.line_readings(suite, testbed, branch, band, first_part_id),
            benchlog_internal.scan_windows(readings, series, forked_at, false) AS scan
    ), windows AS (
        INSERT INTO benchlog_internal.window
        SELECT series_id, window_number, start_place, start_run_id, closed_at, first_part_id, level, branch
        FROM scanned WHERE run_id IS NULL
        ON CONFLICT (series_id, branch, window_number) DO UPDATE
        SET (start_place, start_run_id, closed_at, first_part_id, level)
            = (excluded.start_place, excluded.start_run_id, excluded.closed_at, excluded.first_part_id, excluded.level)
        RETURNING series_id, branch, window_number
    ), lost_windows AS (
        DELETE FROM benchlog_internal.window AS w
        USING (
            SELECT series_id, branch, max(window_number) AS last_window
            FROM (SELECT series_id, branch, window_number - 1 AS window_number FROM due WHERE first_part_id > 0
                  UNION ALL TABLE windows) AS kept
            GROUP BY series_id, branch
        ) AS ends
        WHERE (w.series_id, w.branch) = (ends.series_id, ends.branch) AND window_number > last_window
    ), matched AS (
        SELECT scanned.*, earlier.*, row_number() OVER (PARTITION BY change_id ORDER BY place, run_id) AS claim
        FROM scanned LEFT JOIN LATERAL (
            SELECT change_id FROM benchlog_internal.change AS was
            WHERE (was.series_id, was.branch) = (scanned.series_id, scanned.branch)
                AND was.place BETWEEN scanned.near_from AND scanned.near_to
                AND (was.place, was.run_id) BETWEEN (scanned.near_from, scanned.near_from_run_id)
                    AND (scanned.near_to, scanned.near_to_run_id)
                AND was.window_number >= first_window AND sign(was.size) = sign(scanned.size)
            ORDER BY was.run_id <> scanned.run_id, change_id LIMIT 1
        ) AS earlier ON true
        WHERE run_id IS NOT NULL
    ), changes AS (
        INSERT INTO benchlog_internal.change
        SELECT coalesce(CASE claim WHEN 1 THEN change_id END, nextval('benchlog_internal.change_change_id_seq')),
            series_id, window_number, place, run_id, part_id, run_id_before, part_id_before, end_run_id,
            near_from, near_from_run_id, near_to, near_to_run_id,
            level_before, level_after, size, confidence, provisional, gradual, 1, NULL, branch,
            benchlog_internal.direction(
                size, (SELECT better FROM @extschema@.benchlog_series WHERE series_id = matched.series_id))
        FROM matched ORDER BY place, run_id, series_id
        ON CONFLICT (change_id) DO UPDATE
        SET (window_number, place, run_id, part_id, run_id_before, part_id_before, end_run_id,
             near_from, near_from_run_id, near_to, near_to_run_id,
             level_before, level_after, size, confidence, provisional, gradual, direction)
            = (excluded.window_number, excluded.place, excluded.run_id, excluded.part_id,
               excluded.run_id_before, excluded.part_id_before, excluded.end_run_id,
               excluded.near_from, excluded.near_from_run_id, excluded.near_to, excluded.near_to_run_id,
               excluded.level_before, excluded.level_after, excluded.size, excluded.confidence,
               excluded.provisional, excluded.gradual, excluded.direction)
        RETURNING change_id, run_id
    ), old_changes AS MATERIALIZED (
        SELECT was.* FROM due, LATERAL (
            SELECT change_id, run_id FROM benchlog_internal.change
            WHERE (series_id, branch) = (due.series_id, due.branch)
                AND place >= due.start_place AND window_number >= due.window_number OFFSET 0
        ) AS was
    ), withdrawn AS (
        DELETE FROM benchlog_internal.change
        WHERE change_id = ANY (ARRAY(SELECT change_id FROM old_changes EXCEPT SELECT change_id FROM changes))
    )
    SELECT ARRAY(SELECT run_id FROM old_changes UNION SELECT run_id FROM changes) INTO changed_run_ids;

    IF changed_run_ids <> '{}' THEN
        PERFORM benchlog_internal.refresh_groups(changed_run_ids);
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.refresh_changes IS 'searches changed series again, from the window that changed';
