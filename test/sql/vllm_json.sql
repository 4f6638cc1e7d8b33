CREATE TABLE m AS SELECT * FROM benchlog_read(:'fixtures' || '/vllm_json/appended.json');
SELECT split_part(pg_read_file(:'fixtures' || '/vllm_json/appended.json'), E'\n', 1) AS log \gset

SELECT results_eq(
    $$SELECT metric, value, unit, better, scored FROM m WHERE run_in_file = 1$$,
    $$VALUES ('output_throughput', 195::float8, 'tokens/s', 'higher', true),
             ('request_throughput', 1.5, 'req/s', 'higher', false),
             ('request_goodput', 1.25, 'req/s', 'higher', false),
             ('total_token_throughput', 1695, 'tokens/s', 'higher', false),
             ('mean_ttft', 0.375, 's', 'lower', false), ('median_ttft', 0.25, 's', 'lower', true),
             ('p99.9_ttft', 0.749, 's', 'lower', false), ('mean_tpot', 0.012, 's', 'lower', false),
             ('median_tpot', 0.01, 's', 'lower', true), ('median_itl', 0.012, 's', 'lower', false)$$,
    'figures, with a colon in one key and a dot in another');
SELECT results_eq(
    $$SELECT DISTINCT run_in_file, benchmark, params, observed_at, status FROM m ORDER BY 1$$,
    $$VALUES (1, 'acme/tiny-1b', '{"backend": "vllm", "num_prompts": 3, "tp": 2,
                 "approx_input_len": 1024, "approx_output_len": 128}'::jsonb,
              '2026-03-04 05:15Z'::timestamptz, 'ok'),
             (2, 'acme/tiny-1b', '{"backend": "vllm", "num_prompts": 3, "tp": 2,
                 "request_rate": 4, "max_concurrency": 8, "approx_input_len": 1024,
                 "approx_output_len": 128}', '2026-03-04 05:20Z', 'ok')$$,
    'each line is a run, and endpoint_type stands in for backend');
SELECT is((SELECT context ->> 'vllm_version' FROM m LIMIT 1), '0.11.1', 'a version is context');
SELECT results_eq(
    $$SELECT metric, samples FROM m WHERE samples IS NOT NULL$$,
    $$VALUES ('median_ttft', '{0.125,0.25,0.75}'::float8[]), ('median_itl', '{0.008,0.016,0.008,0.032}')$$,
    'raw times are in seconds already');
SELECT is((SELECT detail FROM m WHERE metric = 'mean_ttft' LIMIT 1), '{"stddev": 0.27}', 'deviation');

CREATE FUNCTION first_row(log text) RETURNS benchlog_measurement
RETURN (SELECT r FROM benchlog_parse(log) r LIMIT 1);

SELECT is((first_row(replace(:'log', '"completed": 3', changed))).status, 'failed', changed)
FROM unnest(ARRAY['"completed": 0', '"completed": 2', '"completed": 3, "failed": 1']) changed;
SELECT is((first_row(replace(:'log', old, new))).params, (first_row(:'log')).params, what)
FROM (VALUES ('"inf"', 'Infinity', 'a bare Infinity is the same rate'),
             (': 390', ': 401', 'a few more tokens keep the series')) v(old, new, what);
SELECT isnt((first_row(replace(:'log', ': 3000', ': 24000'))).params, (first_row(:'log')).params,
            'longer prompts are another experiment');
SELECT tap.survives_rewriting(:'log');
SELECT is(ARRAY(SELECT (first_row(replace(:'log', ': 3000', ': ' || 3 * length))).params ->> 'approx_input_len'
                FROM unnest(ARRAY[800, 990, 1023, 1030, 1200, 1400]) AS length),
          '{768,1024,1024,1024,1280,1280}', 'lengths a fifth apart are told apart');
SELECT is(samples[1], 0.0041::float8, 'a raw time stays as printed')
FROM benchlog_parse(replace(:'log', '0.125', '0.0041')) WHERE metric = 'median_ttft';

CREATE FUNCTION result(members text, output_tokens integer DEFAULT 12800) RETURNS text
RETURN format('{"model_id": "m", "num_prompts": 100, "completed": 100, "total_input_tokens": 51200, '
              '"total_output_tokens": %s, "request_throughput": 2.5, "output_throughput": 320.5%s}',
              output_tokens, ', ' || members);

SELECT is(shown($$SELECT metric, value, detail, context ? 'mean_ttft' FROM benchlog_parse($1) WHERE unit = 's'$$,
                result('"mean_ttft": 0.5, "std_ttft": 0.25, "median_e2el": 3, "p90_itl": 0.01, "p90_itl_ms": 10')),
          'mean_ttft|0.5|{"stddev": 0.25}|false / median_e2el|3|null|false / p90_itl|0.01|null|false',
          'a latency without _ms is in seconds, and is not read twice');
SELECT is((first_row(result('"burstiness": 1.0, "request_rate": "inf", "best_of": 1, "use_beam_search": false'))).params,
          (first_row(result(NULL))).params, 'options at their defaults are absent, as in versions that lack them');
SELECT is((first_row(result('"ramp_up_strategy": "linear", "ramp_up_end_rps": 20, "best_of": 4'))).params
              - 'num_prompts' - 'approx_input_len' - 'approx_output_len',
          '{"ramp_up_strategy": "linear", "ramp_up_end_rps": 20, "best_of": 4}', 'a ramp and best_of are settings');
SELECT is((first_row(result('"hostname": "gpu-3"'))).context -> 'hosts', '["gpu-3"]', 'metadata can name the host');

SELECT is(ARRAY(SELECT (first_row(result(NULL, tokens))).params ->> 'approx_output_len'
                FROM unnest(ARRAY[52013, 56150, 61777, 64000, 102400, 128000]) AS tokens),
          '{512,512,512,640,1024,1280}', 'answers that wander share a step, and fixed lengths a fifth apart do not');
SELECT is((first_row(result(NULL, 56150))).context -> 'measured',
          '{"approx_input_len": 512, "approx_output_len": 561.5}', 'the context keeps the means');
SELECT is((first_row(result('"output_len": "600"', 56150))).params - 'num_prompts',
          '{"output_len": 600, "approx_input_len": 512}', 'a length that is stated needs no stand-in');

-- A sweep over two settings of the server, with two runs of each.
CREATE TABLE swept AS
SELECT format('%s/sweep/SERVE--max-num-seqs=%s-eager=True', :'dir', seqs) AS folder, run,
    result(format('"duration": 40.%s%s, "ttfts": [1], "run_number": %2$s, "max-num-seqs": %1$s, "eager": true, '
                  '"compilation": {"level": 3}', seqs, run)) AS content
FROM unnest('{32,64}'::integer[]) AS seqs, generate_series(0, 1) AS run;
SELECT count(write_file(format('%s/run=%s.json', folder, run), content)) AS unused FROM swept \gset
SELECT count(write_file(folder || '/summary.json', content)) AS unused
FROM (SELECT folder, '[' || string_agg(content, E',\n') || ']' FROM swept GROUP BY folder) AS t (folder, content) \gset

SELECT is(shown($$SELECT params - 'num_prompts' - 'approx_input_len' - 'approx_output_len', labels, count(*)
                  FROM benchlog_read($1) WHERE scored GROUP BY 1, 2 ORDER BY 1$$, :'dir' || '/sweep'),
          '{"eager": true, "compilation": {"level": 3}, "max_num_seqs": 32}|{}|2 / '
          '{"eager": true, "compilation": {"level": 3}, "max_num_seqs": 64}|{}|2',
          'a sweep gives each run once, with the swept settings as parameters');
SELECT is(count(*), 4::bigint, 'its summaries alone give the same runs')
FROM benchlog_read(:'dir' || '/sweep/*/summary.json') WHERE scored;

CREATE SERVER logs FOREIGN DATA WRAPPER benchlog_fdw;
\set sweep :dir '/sweep'
IMPORT FOREIGN SCHEMA benchlog LIMIT TO (files) FROM SERVER logs INTO public OPTIONS (path :'sweep');
SELECT is(shown('SELECT count(*), count(problems) FROM files'), '6|0', 'a summary that only repeats its runs is no problem');
SELECT count(*) AS unused FROM benchlog_ingest(:'sweep') \gset
SELECT is(shown($$SELECT count(*), (SELECT count(*) FROM benchlog_problems) FROM benchlog_results WHERE metric = 'output_throughput'$$),
          '4|0', 'the store keeps each run of a sweep once, and sees no problem in its summary');
