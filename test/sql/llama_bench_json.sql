CREATE TABLE m AS SELECT * FROM benchlog_read(:'fixtures' || '/llama_bench_json/array.json');
CREATE TABLE newer AS SELECT * FROM benchlog_read(:'fixtures' || '/llama_bench_json/lines.jsonl');
SELECT pg_read_file(:'fixtures' || '/llama_bench_json/array.json') AS log \gset

SELECT results_eq(
    $$SELECT params ->> 'test', metric, value, unit, better, scored, samples, detail FROM m$$,
    $$VALUES ('pp512', 'tokens_per_second', 156.444444::float8, 'tokens/s', 'higher', true,
              '{256,128,85.3333}'::float8[], '{"stddev": 88.9}'::jsonb),
             ('pp512', 'time', 4, 's', 'lower', false, '{2,4,6}', '{"stddev": 2}'),
             ('tg128 @ d4096', 'tokens_per_second', 64, 'tokens/s', 'higher', true, '{64}', '{"stddev": 0}'),
             ('tg128 @ d4096', 'time', 2, 's', 'lower', false, '{2}', NULL)$$,
    'the rate is as printed, and the deviation of the time is worked out again');
SELECT results_eq(
    $$SELECT benchmark, params, labels, observed_at, context ->> 'gpu' FROM m LIMIT 1$$,
    $$VALUES ('llama 1B Q4_0', '{"test": "pp512", "backend": "CUDA", "threads": 8, "fa": 1,
                                 "mmap": 0, "model_file": "tiny-q4.gguf"}'::jsonb,
              '{"commit": "0a1b2c3d", "testbed": "Some GPU"}'::jsonb, '2026-03-04 05:06:07Z'::timestamptz, 'Some GPU')$$,
    'settings at their defaults are left out');
SELECT is((SELECT params FROM newer LIMIT 1), (SELECT params FROM m LIMIT 1),
          'a series survives new keys, new types and another folder');
SELECT ok(params @> '{"test": "pp512+tg32", "n_ubatch": 128, "n_cpu_moe": 4}', 'other settings count')
FROM newer WHERE line = 3 AND scored;
SELECT is(count(*), 2::bigint, 'an interrupted array gives its finished tests')
FROM benchlog_parse(left(:'log', -100));
SELECT is(min(status), 'failed', 'a rate of zero is a failure')
FROM benchlog_parse(replace(:'log', '"avg_ts": 64.0', '"avg_ts": 0'));
SELECT tap.survives_rewriting(:'log');
SELECT bag_eq(format('SELECT params FROM benchlog_parse(%L::text)', regexp_replace(:'log', '(": \d+),', '\1.0,', 'g')),
              'SELECT params FROM m', 'a default written as 512.0 is still the default');

CREATE FUNCTION test(members text) RETURNS text
RETURN format(E'{"build_commit": "0a1b2c3", "model_type": "tiny", "n_gen": 8, "avg_ts": 2.5, %s}\n', members);

SELECT is(params - 'test', expected::jsonb, what)
FROM (VALUES
    ('"n_gpu_layers": 99, "flash_attn": false, "use_mmap": true', '{}', 'the defaults of old builds are absent'),
    ('"n_gpu_layers": -1, "flash_attn": -1, "load_mode": "auto", "devices": "auto"', '{}', 'the defaults of new builds are absent'),
    ('"flash_attn": 0, "devices": "none", "split_mode": "none"', '{"fa": 0, "dev": "none", "sm": "none"}',
     'off and none count where the default is something else')
) AS t (members, expected, what), benchlog_parse(test(members));
SELECT is(labels ->> 'testbed', expected, 'the testbed is ' || expected)
FROM (VALUES ('', 'Some CPU'), ('X1, X1', '2x X1'), ('X1, X2', 'X1, X2')) AS t (devices, expected),
    benchlog_parse(test(format('"cpu_info": "Some CPU", "gpu_info": "%s"', devices)));
SELECT is(shown('SELECT value, status FROM benchlog_parse($1)',
                test('"poll": 50') || lines('llama_bench: error: failed to load model big.gguf')),
          '2.5|ok / null|failed', 'a model that does not load is a failure');
