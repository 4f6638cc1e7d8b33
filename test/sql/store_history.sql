-- Stored measurements, their summaries, times and runs.
\i test/lib/store.sql

-- With a run of its own for each file, none is a variant of another.
SELECT count(*) FROM (SELECT DISTINCT source_file FROM benchlog_read(:'fixtures')) AS files,
    benchlog_ingest(source_file, jsonb_build_object('run', source_file)) \gset
\set columns 'source_file, line, format, run_in_file, benchmark, params, metric, value, unit, better, step, samples, detail, status, summary, scored'
CREATE TABLE parsed AS SELECT * FROM benchlog_read(:'fixtures');
SELECT cmp_ok((SELECT count(DISTINCT format) FROM parsed), '>', 10::bigint, 'the fixtures have many formats');
SELECT bag_eq('SELECT ' || :'columns' || ' FROM benchlog_measurements', 'SELECT ' || :'columns' || ' FROM parsed',
    'the store holds what benchlog_read gives');
SELECT bag_eq($$SELECT source_file, line, metric, context, observed_at, labels - 'suite' - 'run' FROM benchlog_measurements WHERE step IS NULL$$,
              $$SELECT source_file, line, metric, context, observed_at, labels - 'suite' - 'run' FROM parsed WHERE step IS NULL$$,
    'with its context, time and labels');
SELECT is_empty($$SELECT source_file, line FROM benchlog_measurements AS m
                  WHERE (SELECT content FROM benchlog_lines(source_id, m.line, m.line))
                      IS DISTINCT FROM rtrim(split_part(pg_read_file(source_file), E'\n', line::integer), E'\r')
                      AND pg_read_file(source_file) !~ '[\r\x1b]|api_key'$$,
    'the stored log shows the line of every number');

CALL empty_store();
SELECT send('a', replace(gpu_log('m', 1, 10, 30, 20), 'Iteration 2', E'noise\r\nIteration 7')) \g /dev/null
SELECT is(shown($$SELECT step, value, content FROM benchlog_measurements AS m, benchlog_lines(source_id, m.line, m.line)
                  WHERE scored AND step = 7$$), '7|30|Iteration 7, 30.00 images/s in 1.000s.', 'past a gap in steps and lines');

-- Summaries
SELECT send('w', gpu_log('w', 1, 10, 30, 20, 1000)), send('one', gpu_log('one', 5)) \g /dev/null
SELECT is(history('w'), '01-01|25', 'the median without the first step');
SELECT is(history('one'), '01-01|5', 'unless there is no other');
SELECT send('ranks.log', string_agg(format(
    E'%s: completed step: %s, seconds: 1.000, TFLOP/s/device: 1.000, Tokens/s/device: %s, total_weights: 1, loss: %s\n',
    rank, step, 100 * step + 10 * rank, 9 - step), '' ORDER BY step, rank))
FROM generate_series(0, 3) AS step, generate_series(0, 2) AS rank \g /dev/null
SELECT is(shown($$SELECT metric, value, results FROM benchlog_run_values JOIN benchlog_series USING (series_id)
                  WHERE benchmark = 'ranks' AND metric ~ 'loss|tokens' ORDER BY 1$$),
    'loss|6|3 / tokens_per_second_per_device|210|3', 'ranks are one run with a result each, and a loss is its last value');

-- Times and labels
CALL empty_store();
SELECT define_plain() \g /dev/null
SELECT send('time=2026-01-02/a', lines('rate label 1 at 2026-01-03'), '2026-01-04', '{"time": "2026-01-01"}'),
       send('time=2026-01-02/b', lines('rate folder 1 at 2026-01-03'), '2026-01-04'),
       send('c', lines('rate log 1 at 2026-01-03'), '2026-01-04'),
       send('d', lines('rate file 1'), '2026-01-04'),
       send('e', lines('rate unix 1'), '2026-01-04', '{"time": 1767571200}') \g /dev/null
SELECT is(shown($$SELECT benchmark, to_char(time, 'DD') FROM benchlog_timeseries ORDER BY time$$),
    'label|01 / folder|02 / log|03 / file|04 / unix|05', 'a label goes before the log''s time, and that before the file''s');
SELECT send('testbed=x/batch=32/f', lines('rate f 1'), labels => '{"suite": "s", "benchmark": "g", "who": "me"}') \g /dev/null
SELECT is(shown($$SELECT suite, testbed, params, labels ->> 'who' FROM benchlog_timeseries WHERE benchmark = 'g'$$),
    's|x|{"batch": 32}|me', 'labels from the user and from folders');

-- The order of loading
CREATE TABLE nights AS
SELECT format('testbed=%s/%s_%s.txt', testbed, night, half) AS name,
    lines(format('rate a%s %s', half, 100 + night * 7 % 11), format('cost b%s %s', half, 50 + night * 5 % 7)) AS log,
    timestamptz '2026-01-01' + make_interval(days => night, hours => half) AS time
FROM generate_series(1, 12) AS night, generate_series(1, 2) AS half, unnest('{x,y}'::text[]) AS testbed
WHERE night < 10 OR half = 1;
CREATE VIEW everything AS
SELECT (time, run_time, testbed, benchmark, value, source_file)::text FROM benchlog_timeseries
UNION ALL SELECT (time, testbed, round(score::numeric, 6), benchmarks, missing)::text FROM benchlog_scores
UNION ALL SELECT (time, testbed, benchmark, value)::text FROM benchlog_latest
UNION ALL SELECT (testbed, benchmark, last_seen, runs_missed, usual_interval)::text FROM benchlog_stopped;

CALL empty_store();
INSERT INTO benchlog_inbox (source_file, log, modified_at) SELECT * FROM nights ORDER BY time;
CREATE TABLE in_order AS TABLE everything;
SELECT is((SELECT count(*) FROM benchlog_scores), 24::bigint, 'the files of one night are one run');
CALL empty_store();
SELECT send(name, log, time) FROM (SELECT * FROM nights ORDER BY md5(name)) AS shuffled \g /dev/null
SELECT bag_eq('TABLE everything', 'TABLE in_order', 'shuffled and one by one, the same');
CALL empty_store();
INSERT INTO benchlog_inbox (source_file, log, modified_at) SELECT * FROM nights ORDER BY time DESC;
SELECT bag_eq('TABLE everything', 'TABLE in_order', 'and backwards');

-- The latest, and what has stopped
SELECT is(shown($$SELECT benchmark, to_char(time, 'DD'), value FROM benchlog_latest WHERE testbed = 'x' ORDER BY 1$$),
    'a1|13|107 / a2|10|108 / b1|13|54 / b2|10|53', 'the latest of each series');
SELECT is(shown($$SELECT benchmark, runs_missed FROM benchlog_stopped WHERE testbed = 'x' ORDER BY 1$$),
    'a1|0 / a2|3 / b1|0 / b2|3', 'a testbed whose runs are overdue');
SELECT send('testbed=x/today', lines('rate a1 1', 'cost b1 1', 'cost b2 1'), now()),
       send('testbed=x/branch=merged/old', lines('rate a1 2'), '2026-01-05') \g /dev/null
SELECT is(shown($$SELECT benchmark, runs_missed, usual_interval FROM benchlog_stopped WHERE testbed = 'x'$$),
    'a2|4|1 day', 'a series that later runs lack; a side branch may end');
SELECT is(shown($$SELECT branch, value FROM benchlog_latest WHERE (testbed, benchmark) = ('x', 'a1') ORDER BY 1$$),
    '|1 / merged|2', 'each branch has its latest');
