SELECT pg_read_file(:'fixtures' || '/pgbench/progress.log') AS log \gset
SELECT pg_read_file(:'fixtures' || '/pgbench/aborted.log') AS aborted \gset
SELECT pg_read_file(:'fixtures' || '/pgbench/scripts.log') AS scripts \gset
SELECT pg_read_file(:'fixtures' || '/pgbench/rate.log') AS rate \gset
SELECT pg_read_file(:'fixtures' || '/pgbench/connect.log') AS connect \gset

SELECT is(tap.shown(
    $$SELECT step, metric, value::float4, scored FROM benchlog_parse($1)
      WHERE metric ~ 'tps|^latency$'$$,
    :'log'),
    '1|interval_tps|2307.9|false / 2|interval_tps|2353.9|false / 3|interval_tps|2366.9|false / '
    'null|latency|0.000848|false / null|tps|2346.8286|true',
    'progress and summary are different metrics');

SELECT is(tap.shown(
    $$SELECT DISTINCT benchmark, params FROM benchlog_parse($1) ORDER BY 1, 2$$,
    :'log'),
    'TPC-B (sort of)|{"clients": 2, "threads": 1, "duration": 3, "query_mode": "simple", "scaling_factor": 1}',
    'progress takes the parameters that follow it');

SELECT is(tap.shown(
    $$SELECT value::float4, context->>'statement' FROM benchlog_parse($1)
      WHERE metric = 'statement_5_latency'$$,
    :'log'),
    '5.6e-05|BEGIN;',
    'statements');

SELECT is(tap.shown(
    $$SELECT metric, value::float4, scored FROM benchlog_parse($1)$$,
    tap.lines(
        'latency average: 2.000 ms',
        'tps = 10.5 (including connections establishing)',
        'tps = 11.5 (excluding connections establishing)')),
    'latency|0.002|false / tps_including_connections|10.5|false / tps|11.5|true',
    'an old client');

SELECT is(tap.shown(
    $$SELECT metric, value::float4, params->>'script_1', params->'weight_1' FROM benchlog_parse($1)
      WHERE metric ~ 'tps'$$,
    :'scripts'),
    'tps|6513.809|one.sql|2 / script_1_tps|4950.495|one.sql|2 / '
    'script_2_tps|1563.3142|one.sql|2',
    'several scripts');

SELECT is(tap.shown(
    $$SELECT DISTINCT run_in_file, status FROM benchlog_parse($1) ORDER BY 1, 2$$,
    :'aborted' || :'log'),
    '1|failed / 2|ok',
    'an aborted run, and the next');

SELECT is(tap.shown(
    $$SELECT DISTINCT status FROM benchlog_parse($1) ORDER BY 1$$,
    regexp_replace(:'aborted', '^pgbench: .*', '', 'gn')),
    'failed',
    'an aborted run without stderr');

SELECT is(tap.shown(
    $$SELECT DISTINCT status FROM benchlog_parse($1) ORDER BY 1$$,
    tap.lines(
        'number of transactions actually processed: 8/10',
        'number of failed transactions: 2 (20.000%)',
        'tps = 5.0 (without initial connection time)')),
    'ok',
    'transactions that failed are no abort');

SELECT is(tap.shown(
    $$SELECT params->>'rate', params->>'connect' FROM benchlog_parse($1)
      WHERE scored$$,
    :'rate' || :'connect'),
    '100|null / null|per transaction',
    'a limited rate and reconnecting are other experiments');

SELECT is(tap.shown(
    $$SELECT run_in_file, params->'clients', params->'duration' FROM benchlog_parse($1)
      WHERE scored$$,
    :'log' || tap.lines(
        'duration: 9 s',
        'tps = 5.0 (without initial connection time)')),
    '1|2|3 / 2|2|9',
    'trimmed lines keep their values');

SELECT is(tap.shown(
    $$SELECT DISTINCT step IS NULL, status FROM benchlog_parse($1) ORDER BY 1, 2$$,
    split_part(:'log', 'initial conn', 1)),
    'false|ok / true|incomplete',
    'a summary that stops short');

SELECT is(tap.shown(
    $$SELECT metric, value::float4 FROM benchlog_parse($1)$$,
    tap.lines(
        'progress: 1.0 s, 0.0 tps, lat 0.000 ms stddev 0.000, 0 failed')),
    'interval_tps|0 / tps|null',
    'a stall has no latency, and a run with no summary has no rate');

SELECT is(tap.shown(
    $$SELECT params->'rate' FROM benchlog_parse($1) WHERE scored$$,
    tap.lines(
        command,
        'number of transactions actually processed: ' || done,
        'number of transactions skipped: ' || skipped || ' (0.000%)',
        format('rate limit schedule lag: avg %s (max %s) ms', lag, 2 * lag),
        format('tps = %s (without initial connection time)', done / 60.0))),
    expected, name)
FROM (VALUES
    ('', 60310, 0, 0.1, '1000', 'the rate of -R, from a count a little high'),
    ('', 59420, 0, 0.1, '1000', 'the rate of -R, from a count a little low'),
    ('', 65900, 0, 0.1, '1100', 'a rate close by'),
    ('', 8910, 0, 0.1, '150', 'a rate of two digits'),
    ('', 40000, 20100, 0.1, '1000', 'skipped transactions were scheduled'),
    ('', 30100, 0, 15000, '1000', 'a server that falls behind keeps its series'),
    ('+ pgbench -c 4 --rate=1010 -T 60 db', 60310, 0, 0.1, '1010', 'an echoed command is exact')
) AS t (command, done, skipped, lag, expected, name);

SELECT is(tap.shown(
    $$SELECT params->'latency_limit_ms', params->'partitions' FROM benchlog_parse($1) WHERE scored$$,
    replace(:'rate', 'query mode', E'partitions: 16\nquery mode')),
    '50|16',
    'a latency limit and partitions');

SELECT is(tap.shown(
    $$SELECT metric FROM benchlog_parse($1)$$,
    tap.lines('latency average: 0.000 ms', 'tps = 11.5 (excluding connections establishing)')),
    'tps',
    'a latency of zero was not measured');

SELECT is(tap.shown($$SELECT metric, value FROM benchlog_parse($1) WHERE metric LIKE 'script%'$$,
                    tap.lines('tps = 9.0 (without initial connection time)', 'SQL script 1: a.sql',
                              ' - 6 transactions (60.0% of total)',
                              ' - number of transactions actually processed: 6 (tps = 5.5)')),
          'script_1_tps|5.5', 'a script''s rate, as version 18 words it');

SELECT is(tap.shown($$SELECT run_in_file, benchmark, status FROM benchlog_parse($1) WHERE scored$$,
                    tap.lines('transaction type: SELECT only', 'tps = 9.0 (excluding connections establishing)',
                              'pgbench (16.1)', 'pgbench: error: could not create connection for client 9')),
          '1|select only|ok / 2|pgbench|failed', 'an old script has its new name, and a run that cannot connect has failed');

SELECT is(tap.shown('SELECT benchmark FROM benchlog_parse($1)',
                    tap.lines('transaction type: /tmp/tmp.Xk3q9Z/read.sql', 'tps = 9.0 (without initial connection time)')),
          '/tmp/*/read.sql', 'a script in a temporary folder keeps its series');
