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
    $$VALUES (1, 'acme/tiny-1b', '{"backend": "vllm", "num_prompts": 3, "tp": "2", "burstiness": 1,
                 "request_rate": "inf", "approx_input_len": 1024, "approx_output_len": 128}'::jsonb,
              '2026-03-04 05:15Z'::timestamptz, 'ok'),
             (2, 'acme/tiny-1b', '{"backend": "vllm", "num_prompts": 3, "tp": "2", "burstiness": 1,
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
