-- A result is stored once, and keeps the time and labels under which it was first seen.
\i test/lib/store.sql
SELECT define_plain() \g /dev/null

CREATE FUNCTION outcome(name text, log text, modified_at timestamptz, labels jsonb DEFAULT NULL) RETURNS text
BEGIN ATOMIC
    SELECT send(name, log, modified_at, labels);
    SELECT sent();
END;

-- Timings of many digits are one run wherever they turn up.
SELECT send('a/bench.log', go_log('1'), '2026-01-01', '{"commit": "c1"}') \g /dev/null
SELECT is(outcome(name, log, '2026-01-09', '{"commit": "c2"}'), 'unchanged|0', 'a run is known ' || how) FROM (VALUES
    ('b/other.txt', go_log('1'), 'under another name, time and commit'),
    ('BenchmarkSort.log', go_log('1'), 'in a file that is named after a benchmark'),
    ('ci.log', regexp_replace(go_log('1'), '^(?=.)', '2026-01-08T03:04:05.1Z ', 'gn'), 'behind prefixes'),
    ('dos.log', replace(go_log('1'), E'\n', E'\r\n'), 'with other line ends'),
    ('noisy.log', replace(go_log('1'), 'BenchmarkSort', E'a warning\nBenchmarkSort'), 'among other output'),
    ('twice.log', go_log('1') || go_log('1'), 'twice in one log'),
    ('batch=3/bench.log', go_log('1'), 'under a folder that gives a parameter')) AS copies (name, log, how);
SELECT send('joined.log', go_log('0') || go_log('1') || go_log('2'), '2026-01-09', '{"commit": "c2"}') \g /dev/null
SELECT is(shown($$SELECT commit, count(*) FROM benchlog_timeseries GROUP BY 1 ORDER BY 1$$), 'c1|3 / c2|6',
    'a log that joins it to others adds only those');
SELECT send('edited.log', replace(go_log('1'), 'linux', 'darwin'), '2026-01-10') \g /dev/null
SELECT is(sent(), 'loaded|3', 'equal timings under another setting are another run');
SELECT send('edited.log', regexp_replace(go_log('1'), '\d ns/op\nPASS', E'01 ns/op\nPASS'), '2026-01-11') \g /dev/null
SELECT is(sent(), 'loaded|3', 'and so are those of which the last differs');

-- Stale logs
CREATE FUNCTION known() RETURNS text RETURN shown('SELECT is_known, other_commit FROM benchlog_last_load()');
SELECT send('a/bench.log', go_log('1'), '2026-01-01', '{"commit": "c9"}') \g /dev/null
SELECT is(known(), 'true|c1', 'a log that is sent under a later commit names the one that it is of');
SELECT send('a/bench.log', go_log('1'), '2026-01-01', '{"commit": "c1"}') \g /dev/null
SELECT is(known(), 'true|null', 'but not when it is sent again under its own');
SELECT is(known(), '', 'the outcomes are given once');

-- How many digits are enough
CREATE FUNCTION recurs(figures text[], unit text DEFAULT 'ns/op') RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    log text := string_agg(format(E'BenchmarkN%s-8 \t1\t%s %s\n', n, figure, unit), '') FROM unnest(figures) WITH ORDINALITY AS f (figure, n);
BEGIN
    CALL empty_store();
    PERFORM send('1.log', log, '2026-01-01'), send('2.log', log, '2026-01-02');
    RETURN count(*) = 2 FROM benchlog_run;
END $$;
SELECT is(recurs(figures, unit), wanted, what) FROM (VALUES
    ('{1003,2501,7002}'::text[], 'ns/op', true, 'three timings of four digits can recur'),
    ('{1003.45,2501.17,7002.33}', 'ns/op', true, 'so can nine digits beyond the thirds'),
    ('{1003.45,2501.17,7002.33,8001}', 'ns/op', false, 'ten cannot'),
    ('{996.50,2501.10,7002.33,4100.20}', 'ns/op', false, 'zeros at the end count where others show that they were printed'),
    ('{1234.56,1234.56,1234.56,1234.56,1234.56}', 'ns/op', true, 'one figure that repeats counts once'),
    ('{123456789,987654321,555444333}', 'B/op', true, 'sizes can recur however long they are'),
    ('{123456789,987654321,555444333}', 'widgets/op', true, 'and so can counts')) AS cases (figures, unit, wanted, what);

CALL empty_store();
SELECT benchlog_define_format(name, ARRAY['^' || name || ' (?<cycles>\S+)'], jsonb_build_object('cycles', settings))
FROM (VALUES ('timed', '{"unit": "us"}'::jsonb), ('simulated', '{"unit": "us", "exact": true}')) AS f (name, settings) \g /dev/null
SELECT send(format('%s/run%s.txt', name, night), lines(name || ' 12.3456789012345'), date '2026-01-01' + night)
FROM unnest('{timed,simulated}'::text[]) AS name, generate_series(1, 2) AS night \g /dev/null
SELECT is(shown('SELECT suite, count(*) FROM benchlog_timeseries GROUP BY 1 ORDER BY 1'), 'simulated|2 / timed|1',
    'a metric that is declared exact can recur');

-- Figures that can recur are known by their file.
CALL empty_store();
SELECT send('size', lines('cost app ' || size), date '2026-01-01' + night::integer)
FROM unnest('{1000,2000,1000}'::integer[]) WITH ORDINALITY AS s (size, night) \g /dev/null
SELECT is(history('app'), '01-02|1000 / 01-03|2000 / 01-04|1000', 'a size may return to an old value');
SELECT is(outcome('size', lines('cost app 1000'), '2026-01-05'),
    'unchanged|0', 'a file that is touched is the same');
SELECT is(outcome('moved/size', lines('cost app 2000'), '2026-01-03'),
    'unchanged|0', 'so is one that is moved with its time');
SELECT is(outcome('size', lines('cost app 1000'), '2026-01-06 00:00:00.25', '{"commit": "c"}'),
    'loaded|1', 'one that is written again at another commit is new');
SELECT is(outcome('size', lines('cost app 1000'), '2026-01-06 00:00:00.5', '{"commit": "d"}'),
    'loaded|1', 'two commits within a second are two runs');
SELECT is(outcome('tar/size', lines('cost app 1000'), '2026-01-06'),
    'unchanged|0', 'an archive may have cut its time to the second');
SELECT is(outcome('testbed=t/size', lines('cost app 2000'), '2026-01-03'),
    'loaded|1', 'other labels in the path make it no copy');

CALL empty_store();
SELECT send('x.log', lines('cost a 1'), '2026-01-01'), send('x.log.1', lines('cost a 1', 'cost a 1'), '2026-01-02'),
    send('x.log', lines('cost a 2'), '2026-01-03'), send('x.log.2.gz', lines('cost a 1', 'cost a 1'), '2026-01-02') \g /dev/null
SELECT is(history('a'), '01-01|1 / 01-02|1 / 01-03|2', 'a log that grew and was rotated before it was seen again keeps each night once');

-- A run that was seen unfinished
CALL empty_store();
SELECT gpu_log('long', VARIADIC ARRAY(SELECT 1000 + n * 1.37::float8 FROM generate_series(1, 20) AS n)) AS long \gset
SELECT send('job/out.txt', substring(:'long', '^(?:[^\n]*\n){11}'), '2026-01-01', '{"commit": "c", "testbed": "t"}') \g /dev/null
SELECT benchlog_exclude(run_id, note => 'hot') FROM benchlog_run \g /dev/null
SELECT send('archive/17.txt', :'long', '2026-01-05') \g /dev/null
SELECT is(shown($$SELECT time::date, commit, points, excluded FROM benchlog_results WHERE metric = 'seconds'$$), '2026-01-01|c|20|true',
    'it gives way to its longer reading in another file, which keeps its time, labels and edits');
SELECT is(outcome('copy.txt', substring(:'long', '^(?:[^\n]*\n){15}'), '2026-01-06'),
    'unchanged|0', 'a shorter copy adds nothing');

CALL empty_store();
SELECT send('bench.log', substring(go_log('1'), '^(?:[^\n]*\n){2}'), '2026-01-01'), send('bench.log', go_log('1') || go_log('2'), '2026-01-02') \g /dev/null
SELECT is(times('BenchmarkScan'), '01 00:00 / 02 00:00', 'the end of a run that is first seen a night later still has that run''s time');

-- Nothing marks where a run of this format starts.
CALL empty_store();
CREATE FUNCTION bare(seed text) RETURNS text RETURN replace(go_log(seed), E'goos: linux\n', '');
SELECT send('1.log', bare('1'), '2026-01-01'), send('2.log', bare('2'), '2026-01-02') \g /dev/null
SELECT send('all.log', bare('1') || bare('2') || bare('3'), '2026-01-03') \g /dev/null
SELECT is(times(), '01 00:00 / 02 00:00 / 03 00:00', 'runs without headings that are joined are still told apart');
SELECT count(*) FROM benchlog_reparse() \gset
SELECT is(times(), '01 00:00 / 02 00:00 / 03 00:00', 'also when they are parsed again');
SELECT benchlog_forget(ARRAY(SELECT source_id FROM benchlog_source WHERE name = '2.log')) \g /dev/null
SELECT count(*) FROM benchlog_reparse() \gset
SELECT is(times(), '01 00:00 / 03 00:00 / 03 00:00', 'a forgotten run comes from the log that repeated it');

-- Appending
CALL empty_store();
CREATE FUNCTION append(nights integer) RETURNS void
RETURN send('bench.log', (SELECT string_agg(go_log(n::text), '') FROM generate_series(1, nights) AS n), date '2025-12-31' + nights);
SELECT append(n) FROM generate_series(1, 3) AS n \g /dev/null
CREATE TABLE rows_before AS SELECT ctid AS row, xmin::text AS writer FROM benchlog_internal.block;
SELECT append(4) \g /dev/null
SELECT is(sent(), 'replaced|3', 'a night that is appended adds its own results');
SELECT is_empty('TABLE rows_before EXCEPT SELECT ctid, xmin::text FROM benchlog_internal.block', 'and rewrites none of the others');
SELECT benchlog_delete_run(run_id) FROM benchlog_run \g /dev/null
SELECT append(5), send('copy.log', go_log('2'), '2026-01-09') \g /dev/null
SELECT is(times(), '05 00:00', 'deleted runs come back neither when their log grows nor in a copy');
SELECT is_empty('TABLE loose_ends', 'nothing is left over');

SELECT send('nodes.log', regexp_replace(go_log('twin') || substring(go_log('twin') FROM '^.*?ns/op\n') || E'Killed\n',
                                        '(?n)^(?=.)', '2026-02-01T03:00:00Z ', 'g')) \g /dev/null
SELECT is(shown($$SELECT count(*), count(*) FILTER (WHERE status = 'failed') FROM benchlog_results WHERE source_file = 'nodes.log'$$),
    '5|1', 'a run that starts as another in its log does, and dies, is no copy of that one');
