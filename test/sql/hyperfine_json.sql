SELECT pg_read_file(:'fixtures' || '/hyperfine_json/scan.json') AS log,
       pg_read_file(:'fixtures' || '/hyperfine_json/failed.json') AS failed \gset
CREATE TABLE m AS SELECT * FROM benchlog_parse(:'log');

SELECT results_eq(
    $$SELECT benchmark, params, value, samples, (detail -> 'median')::float8 FROM m WHERE scored$$,
    format($$SELECT command, jsonb_build_object('delay', (parameters ->> 'delay')::numeric), mean, times, median
             FROM jsonb_to_recordset(%L::jsonb -> 'results')
             r(command text, parameters jsonb, mean float8, times float8[], median float8)$$, :'log'),
    'a parameter scan');
SELECT results_eq($$SELECT metric, unit, better FROM m WHERE benchmark = 'sleep 0.01'$$,
    $$VALUES ('time', 's', 'lower'), ('user_time', 's', 'lower'), ('system_time', 's', 'lower')$$, 'metrics');
SELECT results_eq(
    format($$SELECT benchmark, status, detail ? 'stddev' FROM benchlog_parse(%L) WHERE scored$$, :'failed'),
    $$VALUES ('false', 'failed', false), ('true', 'ok', false)$$, 'a failed command, and single runs');

CREATE FUNCTION result(members text) RETURNS SETOF benchlog_measurement BEGIN ATOMIC
    SELECT * FROM benchlog_parse(format('{"results": [{"command": "ls", %s}]}', members));
END;
SELECT is(status, 'failed', 'killed by a signal') FROM result('"mean": 1, "exit_codes": [0, null]');
SELECT ok(status = 'ok' AND NOT scored, 'no exit codes, and a time of zero') FROM result('"mean": 0.0');
SELECT results_eq($$SELECT value, unit, samples FROM result('"mean": 1, "memory_usage_byte": [10, 30]') OFFSET 1$$,
                  $$VALUES (20::float8, 'B', '{10,30}'::float8[])$$, 'memory');
SELECT is(benchlog_detect('{"results": [{"command": "ls", "output": ""}]}'), NULL, 'another tool''s results');
SELECT tap.survives_rewriting(:'log');
SELECT is(status, 'ok', 'a code written as 0.0') FROM result('"mean": 1, "exit_codes": [0.0]');

CREATE FUNCTION named(VARIADIC commands text[]) RETURNS text[]
RETURN ARRAY(SELECT benchmark FROM benchlog_parse(
    (SELECT jsonb_build_object('results', jsonb_agg(jsonb_build_object('command', command, 'mean', 1, 'exit_codes', '[0]'::jsonb)))::text
     FROM unnest(commands) AS command)));
SELECT is(named('wc /tmp/tmp.Xk3q9Z/in_5500.txt', '/tmp/go-b7Q2xk/app -n 12345', 'ls /srv/a8Kq2Lp'),
          '{"wc /tmp/*/in_5500.txt","/tmp/*/app -n 12345","ls /srv/a8Kq2Lp"}', 'a temporary name is no part of a benchmark''s');
SELECT is(named('/tmp/0a1b2c3/app', '/tmp/4d5e6f7/app'), '{/tmp/0a1b2c3/app,/tmp/4d5e6f7/app}',
          'a temporary name stays if it alone tells two commands apart');
