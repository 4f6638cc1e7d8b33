-- However a history is loaded and edited, its stored changes are those of a fresh search.
\i test/lib/history.sql

CREATE VIEW stored AS
SELECT to_jsonb(c) - '{change_id,group_id}'::text[] AS row FROM benchlog_changes AS c
UNION ALL SELECT to_jsonb(n) FROM benchlog_series_noise AS n
UNION ALL SELECT to_jsonb(w) FROM benchlog_internal.window AS w WHERE window_number > 0 OR closed_at IS NOT NULL;

-- The rows that differ from a fresh search, which is then undone.
CREATE FUNCTION differences() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    kept jsonb[] := ARRAY(TABLE stored);
    differing bigint;
BEGIN
    DELETE FROM benchlog_internal.change;
    DELETE FROM benchlog_internal.window;
    PERFORM benchlog_internal.mark_stale(ARRAY(SELECT part_id FROM benchlog_part));
    PERFORM benchlog_internal.refresh();
    SELECT count(*) INTO differing FROM (
        (SELECT unnest(kept) EXCEPT ALL TABLE stored) UNION ALL (TABLE stored EXCEPT ALL SELECT unnest(kept))) AS rows;
    RAISE SQLSTATE 'UNDO1';
EXCEPTION WHEN SQLSTATE 'UNDO1' THEN
    RETURN differing;
END $$;

-- Steps every 45 to 360 nights, a drift, spikes, and a series with gaps.
CREATE PROCEDURE load(first_night integer, last_night integer, hour integer DEFAULT 0) LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", branch, commit, benchmark, metric, value, better)
    SELECT night(n) + hour * interval '1 hour', 'main', 'c' || n, s, 'time',
        100 + noise(concat(s, ' ', n, ' ', hour)) + 20 * ((n + s) % 97 = 0)::integer
            + CASE s WHEN 1 THEN n / 30.0 ELSE 4 * noise(concat('level', s, ' ', n / (45 * (s - 1)))) END, 'lower'
    FROM generate_series(first_night, last_night) AS n, generate_series(1, 9) AS s
    WHERE s <> 3 OR n % 3 <> 0
$$;

CREATE FUNCTION load_nightly(first_night integer, last_night integer) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    differing bigint := 0;
BEGIN
    FOR n IN first_night..last_night LOOP
        CALL load(n, n);
        differing := differing + differences();
    END LOOP;
    RETURN differing;
END $$;

SELECT is(load_nightly(101, 110), 0::bigint, 'the first nights, one by one');
CALL load(111, 495);
SELECT is(load_nightly(496, 505), 0::bigint, 'night by night as a window fills');
SELECT FROM generate_series(499, 505) AS n, benchlog_exclude(run_of(n));
SELECT is(differences(), 0::bigint, 'and empties again');
CALL load(506, 530);
SELECT FROM generate_series(515, 530) AS n, benchlog_delete_run(run_of(n));
SELECT is(differences(), 0::bigint, 'deleting the newest runs');

CALL load(900, 1300);
SELECT is(differences(), 0::bigint, 'a load after a gap');
CALL load(600, 899);
SELECT is(differences(), 0::bigint, 'a load into the gap');
CALL load(1, 100);
SELECT is(differences(), 0::bigint, 'a load before the start');
SELECT cmp_ok(count(*), '>', 30::bigint, 'there are changes to get wrong') FROM benchlog_changes;
SELECT is_empty($$SELECT FROM benchlog_changes GROUP BY series_id, first_bad_run_id HAVING count(*) > 1$$,
                'overlapping windows report none twice');

CALL load(720, 722, hour => -1);
SELECT is(differences(), 0::bigint, 'more results that make their runs earlier');
SELECT FROM benchlog_forget(ARRAY(SELECT max(source_id) FROM benchlog_source));
SELECT is(differences(), 0::bigint, 'forgetting them');
SELECT FROM generate_series(499, 505) AS n, benchlog_exclude(run_of(n), false);
SELECT is(differences(), 0::bigint, 'taking excluded runs back');
SELECT FROM benchlog_delete_run((SELECT start_run_id FROM benchlog_internal.window WHERE window_number = 2 ORDER BY series_id LIMIT 1));
SELECT is(differences(), 0::bigint, 'deleting the run at which a window starts');
SELECT FROM benchlog_delete_run((SELECT min(first_bad_run_id) FROM benchlog_changes));
SELECT is(differences(), 0::bigint, 'deleting a first bad run');
SELECT FROM benchlog_relabel(run_of(1200), jsonb_build_object('time', night(50) + '1 hour'));
SELECT is(differences(), 0::bigint, 'moving a run to the past');
SELECT FROM benchlog_relabel(run_of(60), jsonb_build_object('time', night(1400)));
SELECT is(differences(), 0::bigint, 'and to the future');
SELECT FROM generate_series(220, 230) AS n, benchlog_relabel(run_of(n), '{"branch": "other"}');
SELECT is(differences(), 0::bigint, 'moving runs to another branch');
SELECT FROM generate_series(805, 815) AS n, benchlog_relabel(run_of(n), '{"testbed": "other"}');
SELECT is(differences(), 0::bigint, 'and to another testbed');

UPDATE benchlog_internal.change SET size = size * 2 WHERE change_id = change_of('2');
SELECT is(differences(), 2::bigint, 'a wrong row would be noticed');

CALL empty_store();
SELECT is_empty('TABLE stored', 'an empty store has no changes');

-- A step is found once wherever it lies among the windows.
INSERT INTO benchlog_import ("time", commit, benchmark, metric, value, better)
SELECT night(n), 'c' || n, step, 'time', 100 + noise(step || ' ' || n) / 2 + 10 * (n >= step)::integer, 'lower'
FROM generate_series(1, 700) AS n, unnest('{200, 300, 400, 500, 600}'::integer[]) AS edge, generate_series(edge - 3, edge + 4) AS step;
SELECT bag_eq('SELECT benchmark, first_bad_commit FROM benchlog_regressions',
              $$SELECT DISTINCT benchmark, 'c' || benchmark FROM benchlog_results$$, 'steps at the edges of windows');
