-- Reading changes

CREATE FUNCTION benchlog_internal.circumstances(part bigint) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT context || labels FROM benchlog_part WHERE part_id = part);
COMMENT ON FUNCTION benchlog_internal.circumstances IS 'the context and labels of a part';

CREATE FUNCTION benchlog_internal.circumstances_beside(series integer, of_run bigint, is_after boolean) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT context || labels
    FROM benchlog_run AS own, LATERAL (
        (SELECT run_id FROM benchlog_run
         WHERE is_after AND (suite, testbed, branch) = (own.suite, own.testbed, own.branch) AND place > own.place
         ORDER BY place LIMIT 10)
        UNION ALL
        (SELECT run_id FROM benchlog_run
         WHERE NOT is_after AND (suite, testbed, branch) = (own.suite, own.testbed, own.branch) AND place < own.place
         ORDER BY place DESC LIMIT 10)
    ) AS near, LATERAL (
        SELECT context, labels FROM benchlog_part AS part
        WHERE run_id = near.run_id AND EXISTS (
            SELECT FROM benchlog_internal.slot AS own, LATERAL (
                SELECT slots FROM benchlog_internal.block WHERE (part_id, band) = (part.part_id, own.band) OFFSET 0) AS block
            WHERE series_id = series AND benchlog_internal.has_slot(slots, slot) OFFSET 0)
        LIMIT 1
    ) AS part
    WHERE own.run_id = of_run LIMIT 1);
COMMENT ON FUNCTION benchlog_internal.circumstances_beside IS 'those of a series'' result in the next run, or the one before';

-- What also differs from the run before and from the run after changes all the time, and explains nothing.
CREATE FUNCTION benchlog_internal.also_changed(change benchlog_internal.change) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH beside AS MATERIALIZED (
        SELECT benchlog_internal.circumstances_beside(change.series_id, change.run_id_before, false) AS earlier,
            benchlog_internal.circumstances_beside(change.series_id, change.run_id, true) AS later
    )
    SELECT jsonb_object_agg(key, jsonb_build_array(before.value, after.value))
    FROM jsonb_each(benchlog_internal.circumstances(change.part_id_before)) AS before
        FULL JOIN jsonb_each(benchlog_internal.circumstances(change.part_id)) AS after USING (key)
    WHERE before.value #>> '{}' IS DISTINCT FROM after.value #>> '{}' AND key NOT IN ('commit', 'committed_at', 'branch', 'run', 'time')
        AND (SELECT earlier IS NULL OR earlier ->> key IS NOT DISTINCT FROM before.value #>> '{}'
                OR (later IS NOT NULL AND later ->> key IS NOT DISTINCT FROM after.value #>> '{}') FROM beside);
END;
COMMENT ON FUNCTION benchlog_internal.also_changed IS 'the context and labels that changed with a series, as {"key": [old, new]}';

-- Both are measured against later runs and not against today, so a store that has gone quiet closes
-- nothing. A series that is measured only now and then gets three of its own gaps.
CREATE FUNCTION benchlog_internal.ending(series integer, good benchlog_run, bad benchlog_run) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH line AS NOT MATERIALIZED (
        SELECT * FROM benchlog_run WHERE (suite, testbed, branch) = ((bad).suite, (bad).testbed, (bad).branch) AND NOT excluded
    )
    SELECT CASE
        WHEN (bad).branch <> (SELECT default_branch FROM benchlog_internal.testbed WHERE (suite, testbed) = ((bad).suite, (bad).testbed))
            AND (SELECT max("time") FROM benchlog_run WHERE (suite COLLATE "C", testbed) = ((bad).suite, (bad).testbed)) > tip."time" + '14 days'
        THEN 'ended'
        WHEN tip."time" > last."time" + '7 days' AND EXISTS (
            SELECT FROM line WHERE place > last.place
            OFFSET (SELECT greatest(9, 3 * count(*)) FROM line WHERE place > (good).place AND place <= (bad).place))
        THEN 'retired' END
    FROM (SELECT "time" FROM line ORDER BY place DESC LIMIT 1) AS tip, (
        SELECT run.* FROM benchlog_internal.last_run JOIN benchlog_run AS run USING (run_id)
        WHERE (series_id, last_run.branch) = (series, (bad).branch)
    ) AS last;
END;
COMMENT ON FUNCTION benchlog_internal.ending IS 'whether a change''s branch has ended, or its series has been retired';

-- A regression is fixed once a confirmed level has made up most of it, and what is left is too small to matter.
CREATE VIEW benchlog_changes AS
SELECT change.change_id, bad."time", change.series_id, series.suite, series.testbed, change.branch,
    series.format, series.benchmark, series.params, series.metric, nullif(series.unit, '') AS unit, series.better,
    change.level_before, change.level_after, change.size, change.direction, change.confidence,
    change.provisional, change.gradual,
    CASE WHEN fix.run_id IS NOT NULL THEN 'fixed'
        WHEN decision.status IS NOT NULL THEN decision.status
        WHEN muted.series_id IS NOT NULL OR abs(change.size) < min_size OR change.mirrors IS NOT NULL THEN 'muted'
        ELSE coalesce(benchlog_internal.ending(change.series_id, good, bad), 'open') END AS status,
    CASE WHEN decision.status IS NOT NULL THEN decision.note
        WHEN muted.series_id IS NOT NULL THEN muted.note
        WHEN abs(change.size) < min_size THEN 'below the minimum size'
        ELSE 'mirrors ' || change.mirrors END AS note,
    coalesce(decision.decided_by, muted.decided_by) AS decided_by,
    coalesce(decision.decided_at, muted.decided_at) AS decided_at,
    change.run_id_before AS last_good_run_id, good.commit AS last_good_commit, good."time" AS last_good_time,
    change.run_id AS first_bad_run_id, bad.commit AS first_bad_commit, bad."time" AS first_bad_time,
    ending."time" AS end_time, (SELECT "time" FROM benchlog_run WHERE run_id = fix.run_id) AS fixed_at,
    benchlog_internal.also_changed(change) AS also_changed,
    coalesce(change.group_id, change.change_id) AS group_id, change.group_size, bad.committed_at
FROM benchlog_internal.change AS change
    JOIN benchlog_series AS series USING (series_id)
    CROSS JOIN benchlog_internal.min_size_of(series.suite, series.benchmark, series.metric)
    LEFT JOIN LATERAL (
        SELECT later.run_id FROM benchlog_internal.change AS later
        WHERE change.direction = 'regression' AND abs(change.size) >= min_size
            AND (later.series_id, later.branch) = (change.series_id, change.branch)
            AND (later.place, later.run_id) > (change.place, change.run_id) AND NOT later.provisional
            AND sign(change.size) * (later.level_after / 2 - change.level_before / 2) <= least(
                abs(change.level_after / 4 - change.level_before / 4),
                greatest(abs(change.level_after / 20 - change.level_before / 20),
                         least(min_size, 1) * abs(change.level_before / 2)))
        ORDER BY later.place, later.run_id LIMIT 1
    ) AS fix ON true
    LEFT JOIN LATERAL (SELECT * FROM benchlog_internal.decisions_on(change) ORDER BY decided_at DESC LIMIT 1) AS decision ON true
    LEFT JOIN benchlog_internal.muted_series AS muted ON muted.series_id = change.series_id
    LEFT JOIN benchlog_run AS good ON good.run_id = change.run_id_before
    LEFT JOIN benchlog_run AS bad ON bad.run_id = change.run_id
    LEFT JOIN benchlog_run AS ending ON ending.run_id = change.end_run_id;
COMMENT ON VIEW benchlog_changes IS 'every change of level in the stored history, by series and branch';

CREATE VIEW benchlog_regressions AS
SELECT * FROM benchlog_changes WHERE direction = 'regression' AND status = 'open';
COMMENT ON VIEW benchlog_regressions IS 'the changes for the worse that are still open';

-- A regression counts for what is left of it, and for no more than it was: a later one has its own row.
CREATE VIEW benchlog_events AS
WITH open AS (
    SELECT change_id, "time", suite, testbed, branch, benchmark, metric, size, provisional,
        coalesce(first_bad_commit, first_bad_run_id::text) AS cause,
        CASE WHEN provisional OR level IS NULL OR level_before = 0 THEN size
            ELSE sign(size) * least(abs(size), sign(size) * (level / abs(level_before) - sign(level_before))) END AS present_size
    FROM benchlog_regressions AS regression LEFT JOIN LATERAL (
        SELECT level FROM benchlog_internal.window AS w
        WHERE (w.series_id, w.branch) = (regression.series_id, regression.branch) AND closed_at IS NULL
    ) AS present ON true
), ranked AS (
    SELECT *, abs(ln(greatest(1 + present_size, 1e-300))) AS factor
    FROM open, benchlog_internal.min_size_of(suite, benchmark, metric)
    WHERE sign(size) * present_size >= min_size * (1 - 1e-9)
), causes AS (
    SELECT suite, branch, cause, min(change_id) AS event_id, min("time") AS "time", count(*)::integer AS series,
        array_agg(DISTINCT testbed) AS testbeds, array_agg(DISTINCT benchmark) AS benchmarks,
        array_agg(change_id ORDER BY change_id) AS change_ids, bool_and(provisional) AS provisional,
        (array_agg(change_id ORDER BY factor DESC, change_id))[1] AS worst_id,
        (array_agg(present_size ORDER BY factor DESC, change_id))[1] AS present_size
    FROM ranked GROUP BY suite, branch, cause
)
SELECT event_id, causes."time", date_trunc('second', now() - causes."time") AS age, causes.suite, causes.branch,
    testbeds, benchmarks, series, series_id, benchmark, params, metric, size, present_size, causes.provisional,
    last_good_commit, first_bad_commit, committed_at, also_changed, change_ids
FROM causes JOIN benchlog_changes ON change_id = worst_id
ORDER BY "time" DESC, event_id;
COMMENT ON VIEW benchlog_events IS 'a row for each commit or run at which open regressions began, newest first';

-- Nothing of it is stored. A band is searched as a whole, which costs little more than one of its series, and the join
-- with slot lets a condition on series choose the bands. It spells line_readings out, which would need rights on tables.
CREATE VIEW benchlog_series_noise AS
SELECT series.series_id, run.suite, run.testbed, last.branch, format, benchmark, params, metric, nullif(unit, '') AS unit,
    level, level_runs, noise, relative_noise, detectable_change
FROM benchlog_internal.last_block AS last
    JOIN benchlog_run AS run USING (run_id)
    JOIN benchlog_internal.slot USING (band)
    JOIN benchlog_series AS series USING (series_id)
    JOIN LATERAL (
        SELECT scan.*
        FROM (
            SELECT min(coalesce(first_part_id, 0)) AS first_part, array_agg((series_id, slot, coalesce(window_number, 0),
                coalesce(start_place, '-infinity'), coalesce(start_run_id, 0), 0)::benchlog_internal.resumption) AS resumed
            FROM benchlog_internal.slot AS own LEFT JOIN LATERAL (
                SELECT window_number, start_place, start_run_id, first_part_id FROM benchlog_internal.window
                WHERE (series_id, branch) = (own.series_id, last.branch) AND closed_at IS NULL OFFSET 0
            ) AS stored ON true
            WHERE band = last.band AND benchlog_internal.has_slot(last.slots, slot)
        ) AS open LEFT JOIN benchlog_internal.fork ON (suite, testbed, branch) = (run.suite, run.testbed, last.branch),
            benchlog_internal.scan_windows(ARRAY(
                SELECT reading FROM benchlog_internal.good_block
                WHERE (band, branch) = (last.band, last.branch COLLATE "C") AND part_id >= first_part AND (place > until) IS NOT FALSE
                UNION ALL
                SELECT reading FROM benchlog_internal.inherited_part AS part, LATERAL (
                    SELECT (part_id, part.run_id, part.place, "values")::benchlog_internal.reading AS reading FROM benchlog_internal.block
                    WHERE (part_id, band) = (part.part_id, last.band) AND status = 'ok' OFFSET 0
                ) AS inherited
                WHERE (suite, testbed, branch) = (run.suite, run.testbed, last.branch)
            ), resumed, coalesce(until, '-infinity'), true) AS scan
        WHERE closed_at IS NULL AND scan.run_id IS NULL OFFSET 0
    ) AS found ON found.series_id = series.series_id
ORDER BY relative_noise DESC NULLS LAST, series.series_id, last.branch;
COMMENT ON VIEW benchlog_series_noise IS 'series, noisiest first, with the smallest change that each could reveal';
