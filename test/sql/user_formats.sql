-- What a user's format makes of a log.
CREATE FUNCTION rows_of(log text, format text, columns text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE format('SELECT string_agg(concat_ws(%L, %s), %L) FROM benchlog_parse($1, $2)', ' ', columns, '; ')
    INTO result USING log, format;
    RETURN result;
END $$;

SELECT FROM benchlog_define_format('loadtest',
    ARRAY['^scenario (?<benchmark>\S+) with (?<threads>\d+) threads',
          '^round (?<step>\d+): (?<rate>\S+) req/s, p99 (?<p99>\S+) ms'],
    '{"rate": {"unit": "req/s", "better": "higher"}, "p99": {"unit": "ms", "better": "lower"}}');
SELECT lines('scenario checkout with 8 threads', 'warming up', 'round 1: 12,480 req/s, p99 4.5 ms',
             'round 2: 12,610 req/s, p99 4 ms') AS log \gset

SELECT results_eq(
    format('SELECT line::int, format, benchmark, params, metric, value, unit, better, step::int, status, scored
            FROM benchlog_parse(%L)', :'log'),
    $$VALUES (3, 'loadtest', 'checkout', '{"threads": 8}'::jsonb, 'rate', 12480::float8, 'req/s', 'higher', 1, 'ok', true),
             (3, 'loadtest', 'checkout', '{"threads": 8}', 'p99', 0.0045, 's', 'lower', 1, 'ok', true),
             (4, 'loadtest', 'checkout', '{"threads": 8}', 'rate', 12610, 'req/s', 'higher', 2, 'ok', true),
             (4, 'loadtest', 'checkout', '{"threads": 8}', 'p99', 0.004, 's', 'lower', 2, 'ok', true)$$,
    'the tutorial''s log');
SELECT is(benchlog_detect(:'log'), 'loadtest', 'benchlog_detect');
SELECT is((SELECT count(*) FROM benchlog_read(write_file(:'dir' || '/a.log', :'log'::text))), 4::bigint,
          'benchlog_read');
SELECT results_eq('SELECT format FROM benchlog_formats WHERE NOT is_built_in', ARRAY['loadtest'],
                  'benchlog_formats');

SELECT is(rows_of(regexp_replace(:'log', '^(?=.)', prefix, 'gn'), NULL, 'benchmark, params, value'),
          rows_of(:'log', NULL, 'benchmark, params, value'), format('^ after the prefix "%s"', prefix))
FROM unnest(ARRAY['2026-03-01T10:00:00.1234567Z ', ' 3: ', '[rank0]: ', 'node12: ', '[1,0]<stdout>:',
                  '2026-03-01 10:00:00,123 - INFO - ', E'\x1b[32m']) AS prefix;
SELECT is(rows_of(replace(:'log', E'\n', E'\r\n'), NULL, 'value'), '12480; 0.0045; 12610; 0.004', 'CRLF');
SELECT is(rows_of(:'log' || :'log' || lines('round 1: 5 req/s, p99 1 ms'), NULL, 'run_in_file'),
          '1; 1; 1; 1; 2; 2; 2; 2; 3; 3', 'a heading, or a step that goes back, starts a run');

-- Each case defines the format "t", and reads a log with it.
CREATE FUNCTION try(patterns text[], log text[], columns text, metrics jsonb DEFAULT NULL,
                    failure text DEFAULT NULL, decimal_comma boolean DEFAULT false)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM benchlog_define_format('t', patterns, metrics, failure => failure, decimal_comma => decimal_comma);
    RETURN rows_of(lines(VARIADIC log), 't', columns);
END $$;

SELECT is(try(ARRAY[pattern], ARRAY[line], 'benchmark, value'), expected, pattern || ' on ' || line)
FROM (VALUES
    ('^a (?<value>\d+)', 'not a 1', NULL),
    ('^a (?<value>\d+)', '  a 1', NULL),
    ('^  a (?<value>\d+)', '[r0]   a 1', 't 1'),
    ('\Aa (?<value>\d+)', '[r0] a 1', NULL),
    ('^\[(?<benchmark>\w+)\] (?<value>\d+)', '10:00:00 [sort] 1', 'sort 1'),
    ('^(?<benchmark>.+): (?<value>\d+)', '10:00:00 resnet50: 1', 'resnet50 1'),
    ('(?i)^A (?<value>\d+)|^b (?<value>\d+)', '[r0] b 2', 't 2'),
    ('(?x) ^ a \s (?<value>\d+)  # why', 'INFO - a 1', 't 1'),
    ('(?<=^|\s)a[^=]\^\Q^\E(?<value>\d+)', 'ab^^1', 't 1'),
    ('^(?<benchmark>\w+) (?<value>\d+) [µu]s', 'größe 3 µs', 'größe 3'),
    ('^(?<benchmark>.).*耗时：(?<value>\d+)', '训练耗时：7', '训 7'),
    ('(*NO_JIT)a (?<value>\d+)', 'a 1', 't 1')
) AS t(pattern, line, expected);

SELECT is(try(ARRAY['= (?<value>.+)'], ARRAY['= ' || printed], 'value', decimal_comma => comma), expected,
          format('the number %s, decimal comma %s', printed, comma))
FROM (VALUES
    ('1,234,567.5', false, '1234567.5'), ('1_000', false, '1000'), ('-1''000.5', false, '-1000.5'),
    ('1 000', false, '1000'), (U&'1\202F000', false, '1000'), ('12,34,567', false, '1234567'),
    ('1.5e3', false, '1500'), ('.5', false, '0.5'), ('1.5,', false, '1.5'), ('nan', false, 'NaN'),
    ('1,5', false, NULL), ('0,123', false, NULL), ('1,2345', false, NULL), ('1.2.3', false, NULL),
    ('n/a', false, NULL), ('-', false, NULL), ('.', false, NULL), ('e5', false, NULL),
    ('1,5', true, '1.5'), ('1.234,5', true, '1234.5'), ('1.234', true, '1234'), ('1.5', true, NULL)
) AS t(printed, comma, expected);

SELECT is(try(ARRAY[pattern], ARRAY[line], 'value'), expected, pattern || ' on ' || line)
FROM (VALUES
    ('(?<value>\d+) req', '12,480 req', NULL), ('took (?<value>\d+)', 'took 4.5', NULL),
    ('.*(?<value>\d+) ms', 'took 45 ms', NULL), ('took (?<value>[\d.]+)', 'took 4.5e-3', NULL),
    ('(?<value>[\d.]+) dB', 'gain -4.5 dB', NULL), ('took (?<value>\d+)', 'took 4. Next', '4'),
    ('^\d+,(?<value>\d+),', '1,200,3', '200'), ('(?<value>\d+) ms', 'run-4 ms', '4')
) AS t(pattern, line, expected);

-- Names and units from the log
SELECT is(try(ARRAY['^(?<metric>\w+): (?<value>\S+) ?(?<unit>\S*)'], '{read: 2 MB/s,wait: 5 ms,hits: 7}',
              'metric, value, unit, better',
              '{"value": {"better": "higher"}, "wait": {"better": "lower", "name": "latency"}}'),
          'read 2000000 B/s higher; latency 0.005 s lower; hits 7 higher', 'captured names and units');
SELECT is(try(ARRAY['(?<time>\d+) (?<unit>\w+), (?<size>\d+) (?<size_unit>\w+), (?<loss>\S+)'],
              ARRAY['5 us, 2 KiB, 0.5'], 'metric, value, unit, summary, scored',
              '{"time": {"better": "lower"}, "size": {"better": "lower", "scored": false},
                "loss": {"unit": "", "summary": "last"}}'),
          'time 5e-06 s median t; size 2048 B median f; loss 0.5 last f', 'a unit for each metric');
SELECT is(try(ARRAY['^(?<metric>\w+) in (?<unit>\w+)', '^- (?<value>\d+)'], '{wait in ms,- 1,- 2}', 'metric, value'),
          'wait 0.001; wait 0.002', 'a name and unit from the line above');

-- What carries over
SELECT is(try(ARRAY['x=(?<value>\d+)', 'size=(?<size>\S+)', 'mode=(?<mode>\S+)'],
              '{size=0.5 mode=a x=1,size=1.10,x=2,size=007 x=3}', 'params, value'),
          '{"mode": "a", "size": 0.5} 1; {"mode": "a", "size": "1.10"} 2; {"mode": "a", "size": "007"} 3',
          'every pattern applies, and a parameter holds until replaced');
SELECT is(try(ARRAY['^(?<benchmark>\w+) n=(?<n>\d+): (?<value>\d+)', '^(?<benchmark>\w+): (?<value>\d+)',
                    '^- memory (?<memory>\d+)', '^threads (?<threads>\d+)'],
              '{threads 2,a n=1: 5,- memory 9,b: 6}', 'benchmark, params', '{"memory": {}}'),
          'a {"n": 1, "threads": 2}; a {"n": 1, "threads": 2}; b {"threads": 2}',
          'the parameters of one benchmark do not reach the next');
SELECT is(try(ARRAY['^(?:n=(?<n>\d+) )?(?<value>\d+)'], '{n=1 5,6}', 'params'), '{"n": 1}; {}',
          'a group that takes no part is unset');
SELECT is(try(ARRAY['^step (?<step>\d+) (?<value>\d+)', '^total (?<total>\d+)'], '{step 1 5,total 9}',
              'metric, step', '{"total": {}}'), 'value 1; total', 'the step of a result is its own');
SELECT is(try(ARRAY['^epoch (?<step>\d+)', '^loss (?<value>\d+)'], '{epoch 1,loss 5,loss 4,epoch 2,loss 3}',
              'step'), '1; 1; 2', 'a step on its own line carries over');
SELECT is(try(ARRAY['n=(?<n>\d+)', 'step (?<step>\d+) (?<value>\d+)'],
              '{n=1 step 1 5,n=1 step 2 5,n=1 step 1 5}', 'run_in_file'), '1; 1; 2',
          'a heading on every line does not split a run');

SELECT FROM benchlog_define_format('t',
    ARRAY['^at (?<time>.+) on (?<host>\S+) (?<testbed>\S+) (?<commit>\w+) (?<team>\w+)', '^x (?<value>\d+)'],
    context => '{host}', labels => '{team}');
SELECT results_eq(
    format($$SELECT params, context->>'host', labels, observed_at FROM benchlog_parse(%L, 't')$$,
           lines('at ' || printed || ' on ci-7 a100 0123 db', 'x 1')),
    $$VALUES ('{}'::jsonb, 'ci-7', '{"testbed": "a100", "commit": "0123", "team": "db"}'::jsonb,
              timestamptz '2026-01-01 00:00Z')$$, 'context, labels and the time ' || printed)
FROM unnest('{2026-01-01 01:00:00+01,1767225600,1767225600000}'::text[]) AS printed;

-- Failures
CREATE FUNCTION fail(log text[], failure text DEFAULT 'FATAL') RETURNS text
RETURN try(ARRAY['^run (?<benchmark>\w+)', '^took (?<value>\d+)', '^step (?<step>\d+) (?<value>\d+)',
                 '^test (?<benchmark>\w+) (?<value>\d+)'], log, 'benchmark, value, status', failure => failure);
SELECT is(fail(log), expected, name)
FROM (VALUES
    ('{run a,took 1,FATAL,run b,took 2}'::text[], 'a 1 failed; b 2 ok', 'a failure marks the result above it'),
    ('{run a,FATAL,FATAL,took 1}', 'a failed; a 1 failed', 'a failure marks the results below it'),
    ('{run a,took 1,run b,FATAL}', 'a 1 ok; b failed', 'a run with no result still shows'),
    ('{run a,step 1 5,FATAL}', 'a 5 ok; a failed', 'a finished step stays ok'),
    ('{run a,step 2 5,FATAL,step 1 6}', 'a 5 ok; a failed; a 6 ok', 'a restart is a new run'),
    ('{test a 1 FATAL,test b 2}', 'a 1 failed; b 2 ok', 'on a result''s line it is about that line'),
    ('{run a,took 1}' || array_fill('noise'::text, '{50000}') || '{FATAL}', 'a 1 failed', 'far below')
) AS t(log, expected, name);
SELECT is(fail('{test a 1,test b 2,broken b,broken c,test d 3}', '^broken (?<benchmark>\w+)'),
          'a 1 ok; b 2 failed; c failed; d 3 ok', 'a failure that names its benchmark');
SELECT is(count(*) FILTER (WHERE status = 'failed') || ' of ' || count(*), '20000 of 40000', 'many runs')
FROM benchlog_parse(repeat(lines('run a', 'took 1', 'broken a', 'run b', 'took 1'), 20000), 't');
SELECT is(count(*) FILTER (WHERE status = 'ok'), 250000::bigint, 'a very long run')
FROM benchlog_parse(repeat(lines('took 1'), 250000), 't');
SELECT is(try(ARRAY['^(?<benchmark>\w+) (?<value>\S+) (?<status>\w+)'],
              '{a 1 PASSED,b 2 timeout,c - error,d 4 incomplete}', 'benchmark, value, status'),
          'a 1 ok; b 2 failed; c failed; d 4 incomplete', 'a status beside the result');
SELECT is(try(ARRAY['^run (?<benchmark>\w+)', '^took (?<value>\d+)', '^exit (?<status>\d+)'],
              '{run a,took 1,exit 0,run b,took 2,exit 137}', 'status'), 'ok; failed', 'a status below it');

-- A log with no last line end
SELECT FROM benchlog_define_format('t', ARRAY['x (?<value>\S+)']);
SELECT is(rows_of(log, 't', 'value'), expected, name)
FROM (VALUES
    ('x 12', '12', 'one line of text gives its row'),
    (E'x 1.5\nx 2', '1.5; 2', 'two lines of text give their rows'),
    (E'x 1.25\nx 2.25\nx 3.25\nx 4.25', '1.25; 2.25; 3.25; 4.25', 'a number like the others'),
    (E'x 1.25\nx 2.25\nx 3.25\nx 4.2', '1.25; 2.25; 3.25', 'one with fewer decimals was cut off'),
    (E'x 1.25\nx 2.5\nx 3.25\nx 4', '1.25; 2.5; 3.25; 4', 'fewer decimals are believed where the decimals vary')
) AS t(log, expected, name);

-- Detection
\set gpu 'Iteration 1, 100.50 images/s in 0.5s.\n'
SELECT is(benchlog_detect('x 1'), 't', 'a vague format is detected as a last resort');
SELECT is(rows_of(repeat(E'noise\n', 50000) || 'x 1', NULL, 'line'), '50001', 'a vague format is detected far into a log');
SELECT is(rows_of(E'x 1\n' || repeat(E'noise\n', 50000) || :'gpu', NULL, 'format'), 'gpu_perf; gpu_perf',
          'a vague format claims nothing in another tool''s log');
SELECT is(rows_of(:'gpu' || repeat(E'noise\n', 50000) || 'round 1: 1 req/s, p99 1 ms', NULL, 'format'),
          'gpu_perf; gpu_perf; loadtest; loadtest', 'a distinct one is read beside another tool');
SELECT FROM benchlog_define_format('t', ARRAY['x (?<value>\S+)'], signature => '^mine\s+v\d');
SELECT is(benchlog_detect('x 1'), NULL, 'a signature must match');
SELECT is(benchlog_detect(E'mine\nv1\nx 1'), NULL, 'a signature must match within one line');
SELECT is(rows_of(:'gpu' || E'mine v1\nx 1', NULL, 'format'), 'gpu_perf; gpu_perf; t', 'a signature that matches is enough');

SELECT FROM generate_series(1, 150) AS i,
    benchlog_define_format('many_' || i, ARRAY[format('tool number %s: (?<value>\d+)', i)]);
SELECT is(count(*) FILTER (WHERE benchlog_detect(format('tool number %s: 1', i)) = 'many_' || i), 150::bigint,
          'any number of formats')
FROM generate_series(1, 150) AS i;

-- benchlog_explain
SELECT results_eq(
    format('SELECT line::int, rule, captures, measurements, note FROM benchlog_explain(%L)',
           lines('scenario a with 2 threads', 'noise', 'round 1: 5 req/s, p99 1 ms', 'round 2: x req/s, p99 1 ms')),
    $$VALUES (1, 1, '{"benchmark": "a", "threads": "2"}'::jsonb, 0, NULL), (2, NULL, NULL, 0, NULL),
             (3, 2, '{"step": "1", "rate": "5", "p99": "1"}', 2, NULL),
             (4, 2, '{"step": "2", "rate": "x", "p99": "1"}', 0, 'cut off or malformed')$$,
    'explain a user''s format');
SELECT results_eq(
    format($$SELECT read_as, captures->>'images_per_second', measurements FROM benchlog_explain(%L, 'gpu_perf')$$, :'gpu'),
    $$VALUES ('gpu_perf', '100.50', 2)$$, 'explain a built-in format');
SELECT FROM benchlog_define_format('t', ARRAY['x (?<value>\d+)', '^run (?<benchmark>\w+)'], failure => 'FATAL');
SELECT results_eq($$SELECT line::int, rule, pattern FROM benchlog_explain(E'x 1\nrun a x 2\nFATAL', 't')$$,
    $$VALUES (1, 1, 'x (?<value>\d+)'), (2, 2, '^run (?<benchmark>\w+)'), (2, 1, 'x (?<value>\d+)'), (3, 3, 'FATAL')$$,
    'a row for each match, with patterns as they were written');
SELECT is_empty($$SELECT * FROM benchlog_explain(NULL, 't')$$, 'explain NULL');
