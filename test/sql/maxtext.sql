-- MaxText's inference microbenchmark.
SELECT pg_read_file(:'fixtures' || '/core/maxtext.log') AS log,
    pg_read_file(:'fixtures' || '/core/maxtext_results.json') AS json \gset

-- Each section as its run, name, length and figures, in the order of the columns.
CREATE FUNCTION sections(log text) RETURNS text RETURN shown($$
    SELECT run_in_file, string_agg(value, ' ' ORDER BY place)
    FROM parse_maxtext($1) WITH ORDINALITY AS s, json_each_text(to_json(s)) WITH ORDINALITY AS c (key, value, place)
    WHERE key NOT IN ('model', 'config', 'line', 'run_in_file', 'ordinality')
    GROUP BY ordinality, run_in_file ORDER BY ordinality$$, log);

SELECT is(sections(:'log'), concat_ws(' / ',
    '1|sizes 1125000000 2250000000 2 250000000 500000000 2',
    '1|prefill_result_sizes 128 16000000 32000000 2 32000 128000 4',
    '1|prefill 128 8 0.4 50 0.39 0.01',
    '1|prefill_insert 128 7.75 -0.25',
    '1|prefill_multisampling 128 1 8.125',
    '1|prefill_multisampling 128 2 8.375',
    '1|autoregressive 16 0.5 32 2000 171.875'), 'every section, with the summary counted once');
SELECT is(sections(:'log' || replace(:'json', E'\n', '')), sections(:'log'), 'the closing JSON counts once too');
SELECT is(shown('SELECT run_in_file, model, count(*) FROM parse_maxtext($1) GROUP BY 1, 2 ORDER BY 1',
                :'log' || :'log'), '1|tiny-1b|7 / 2|tiny-1b|7', 'two runs in one log');
SELECT is_empty(format($$
    SELECT params, metric, value FROM benchlog_parse(%L::text)
    EXCEPT SELECT params, metric, value FROM benchlog_parse(%L::text)$$, :'json', :'log'),
    'the JSON continues the series of the text');
SELECT is((SELECT count(*) FROM parse_maxtext(:'json')), 6::bigint, 'the JSON alone');

SELECT is(sections(log), expected, name)
FROM (VALUES
    (lines('AR step average time: 61.500 ms', 'AR step average time: 55.250 ms<<<< 10% better'),
     '1|autoregressive 61.5 / 2|autoregressive 55.25', 'a repeated figure is another run'),
    (lines('AR step average time: 10.000 ms', 'AR throughput: 800.000 tokens/second', 'AR step average time: 20.000 ms'),
     '1|autoregressive 10 800 / 2|autoregressive 20', 'runs are not mixed'),
    ('AR step average time: 20.123ms', '1|autoregressive 20.123', 'no space before the unit'),
    (E'Prefill benchmark results for length 64:\n\n\tPrefill step average time: 9.004 ms',
     '1|prefill 64 9.004', 'a prefill time with its length'),
    ('', '', 'an empty log'),
    ('AR global batch size: 0.5', '1|autoregressive 0.5', 'a fractional batch'),
    ('AR throughput: inf tokens/second', '1|autoregressive Infinity', 'an infinite rate'),
    ('AR throughput: 800 tokens/second', '1|autoregressive 800', 'no decimals'),
    ('AR step average time: 1.500 ms\n\tAR throughput: 8.000 tokens/second',
     '1|autoregressive 1.5 8', 'two figures on one line'),
    (lines('Decode benchmark results:', 'AR step average time: 2.25 ms'), '1|autoregressive 2.25', 'a related program'),
    (lines('Prefix Cache benchmark results for prefill length 256:', 'PrefixCaching results:',
           'Per prefix size bytes: 0.125 GB', 'Average save cache time: 3.000 ms',
           'Average fetch longest prefix time: 0.020 ms', 'Average load cache time: 4.000 ms'),
     '1|prefix_cache 256 0.125 3 0.02 4', 'the prefix cache'),
    (lines('AutoRegressive results:', 'AR global batch size: 48.0', 'Prefill results for length 512:',
           'Per prefill step: ', 'Learnable weight TFLOPs: 6.123456  (98.00)% of Total',
           'Prefill step average time: 19.500ms', 'Prefill total TFLOPs: 6.250'),
     '1|autoregressive 48 / 1|prefill 512 19.5 6.25 6.123456', 'the layout of March 2024'),
    (lines('PREFILL_BUCKET_SIZE_TO_MS = {64: 5.5}', 'PREFILL_BUCKET_SIZE_TO_MS = {64: 6.5}'),
     '1|prefill 64 5.5 / 2|prefill 64 6.5', 'two summaries are two runs'),
    (E'Model stats:\n\tTotal number of params: 25.125 ', '', 'a count cut off before "billion"'),
    (lines('Model stats:', 'Avg size: 2.000 bytes', 'Total memory usage: 9.5 GB'),
     '1|sizes 2', 'a label after its block is another program''s'),
    (lines('Per train step:', ' Total TFLOPs: 12.50'), '', 'a training log'),
    ('{"Prefill": {"64": {"prefill_time_in_ms": 5.5, "prefill_total_tflops": 2.5}},
       "Prefill_Insert": {"64": {"prefill_insert_time_in_ms": 6.5}},
       "AutoRegressive": {"ar_step_in_ms": 7.5, "ar_device_bandwidth_GB_per_second": NaN},
       "sizes": {"Model_size_in_GB": 1.5}}',
     '1|prefill 64 5.5 2.5 / 1|prefill_insert 64 6.5 / 1|autoregressive 7.5 NaN / 1|sizes 1500000000',
     'the old JSON, with a bare NaN'),
    ('{"prefill": {"64": {"time_in_ms": 5.5}}, "flattened_results": {"prefill_64_time_in_ms": 5.5}}',
     '1|prefill 64 5.5', 'flattened results count once')
) AS t (log, expected, name);

SELECT is(shown('SELECT prefill_insert_step_average_time_ms, insert_time_ms FROM parse_maxtext($1)',
                'PREFILL_INSERT_BUCKET_SIZE_TO_MS = {64: 6.5}'), '6.5|null', 'the old summary holds the sum');
SELECT is(shown('SELECT ar_step_average_time_ms FROM read_maxtext($1)',
                write_file(:'dir' || '/ff.log', '\xff0a'::bytea || 'AR step average time: 1.000 ms')),
          '1', 'a byte that is not text');
SELECT throws_ok(format('SELECT read_maxtext(%L)', :'dir' || '/output.txt'), '58P01', NULL, 'no input file');

SELECT is(shown('SELECT run_in_file, benchmark, params ->> ''order'', value, status FROM benchlog_parse($1)', log),
          '1|m|a|0.004|ok / 2|m|b|null|failed / 3|m|c|0.005|ok', name)
FROM (VALUES
    (lines('AR step average time: 4.000 ms', 'Completed run 0 out of: 0 to 2',
           $$Result: {'metrics': {'autoregressive_step_in_ms': 4.0}, 'dimensions': {'model_name': 'm', 'order': 'a', 'oom': 'False'}}$$,
           'Failed at run 1 out of: 0 to 2',
           $$Result: {'metrics': {}, 'dimensions': {'model_name': 'm', 'order': 'b', 'oom': 'True'}}$$,
           'AR step average time: 5.000 ms', 'Completed run 2 out of: 0 to 2',
           $$Result: {'metrics': {'autoregressive_step_in_ms': 5.0}, 'dimensions': {'model_name': 'm', 'order': 'c', 'oom': 'False'}}$$),
     'a sweep''s log, with the failure under its own settings'),
    (lines('{"metrics": {"autoregressive_step_in_ms": 4.0}, "dimensions": {"model_name": "m", "order": "a", "oom": "False"}}',
           '{"metrics": {}, "dimensions": {"model_name": "m", "order": "b", "oom": "True"}}',
           '{"metrics": {"autoregressive_step_in_ms": 5.0}, "dimensions": {"model_name": "m", "order": "c", "oom": "False"}}'),
     'a sweep''s JSONL')
) AS t (log, name);

SELECT is(shown('SELECT maxtext_metrics($1)',
                lines('AR step average time: 10.000 ms', 'AR global batch size: 8', 'AR step average time: 20.000 ms')),
    '{"metrics": {"ar_global_batch_size": 8, "ar_step_average_time_ms": 10}, "dimensions": {}} / '
    '{"metrics": {"ar_step_average_time_ms": 20}, "dimensions": {}}', 'maxtext_metrics gives a document per run');
SELECT ok(maxtext_metrics @> '{"dimensions": {"model_name": "tiny-1b"}, "metrics": {
        "prefill_step_average_time_ms_128": 8, "prefill_step_average_time_ms_128_x2": 8.375,
        "cache_bytes": 500000000, "prefill_cache_bytes_128": 32000000}}', 'its keys tell sections apart')
FROM maxtext_metrics(:'log');

-- Two writers, the second some lines behind the first.
CREATE FUNCTION interleaved(log text, prefix text) RETURNS text RETURN (
    SELECT string_agg(format(prefix, writer) || line || E'\n', '' ORDER BY number + 5 * writer, writer)
    FROM string_to_table(log, E'\n') WITH ORDINALITY AS l (line, number), generate_series(0, 1) AS writer);

SELECT bag_eq(
    format('SELECT run_in_file, benchmark, params, metric, value FROM benchlog_parse(%L::text)', interleaved(twice, prefix)),
    format('SELECT run_in_file, benchmark, params, metric, value FROM benchlog_parse(%L::text), generate_series(0, 1)', twice),
    'interleaved writers share their runs: ' || prefix)
FROM unnest(ARRAY['%s: ', '[1,%s]<stdout>:', '[pod/job-%s/main] ']) AS prefix,
    concat(:'log', replace(:'log', '16.000', '17.000')) AS twice;
SELECT is(shown($$SELECT rank FROM parse_maxtext($1) WHERE section = 'autoregressive'$$, interleaved(:'log', '%s: ')),
          '0 / 1', 'each row has its rank');
SELECT is(shown('SELECT maxtext_metrics($1)', interleaved(:'log', '%s: ')), shown('SELECT maxtext_metrics($1)', :'log'),
          'interleaved ranks give one document');
SELECT is(shown('SELECT run_in_file, model FROM parse_maxtext($1) ORDER BY line',
                lines('0: Config param model_name: a', '1: AR throughput: 1.000 tokens/second',
                      '0: Config param model_name: b', '0: AR throughput: 2.000 tokens/second')),
          '1|a / 2|b', 'a slow rank keeps the settings of its run');
SELECT is(shown('SELECT run_in_file FROM parse_maxtext($1)',
                lines('[pod/a/main] SYSTEM_TIME_PER_DECODE_TOKEN_MS = 0.5', '[pod/b/main] SYSTEM_TIME_PER_DECODE_TOKEN_MS = 0.6')),
          '1 / 2', 'a pod that starts after a run''s end is another job');

SELECT is(shown($$SELECT run_in_file, benchmark, status FROM benchlog_parse($1)$$,
                lines('Config param model_name: big', 'Killed', 'Config param model_name: small',
                      'AR throughput: 800.000 tokens/second')),
          '1|big|failed / 2|small|ok', 'a model that dies after its settings is a failed run');
