-- Eight hosts tested in pairs, of which n3 runs at half speed.
INSERT INTO benchlog_import ("time", suite, format, source_file, benchmark, params, metric, value, unit, better, context)
SELECT now() - interval '2 days', 'pairs', 'nccl_tests', format('n%s-n%s.log', a, b), 'all_reduce',
    jsonb_build_object('size', size, 'ranks', 16), 'busbw', speed * CASE WHEN 3 IN (a, b) THEN 0.5 ELSE 1 END, 'B/s', 'higher',
    jsonb_build_object('hosts', ARRAY['n' || a, 'n' || b])
FROM generate_series(1, 8) AS a, generate_series(a + 1, 8) AS b, (VALUES (1 << 20, 10e9), (1 << 30, 40e9)) AS sizes (size, speed);

-- A serving sweep, in which only the last configuration is beaten.
INSERT INTO benchlog_import ("time", suite, format, benchmark, params, metric, value, unit, better)
SELECT now() - interval '2 days', 'sweep', 'vllm_json', 'heron-3b',
    jsonb_build_object('tp', tp, 'max_concurrency', concurrency, 'input_len', 512, 'output_len', 128), metric, value, unit, better
FROM (
    VALUES (1, 4, 400, 0.4), (1, 16, 800, 1.6), (1, 64, 1300, 4.0), (2, 4, 600, 0.2), (2, 16, 1400, 0.8), (2, 64, 2400, 4.8)
) AS points (tp, concurrency, tokens, ttft), LATERAL (
    VALUES ('output_throughput', tokens, 'tokens/s', 'higher'), ('p99_ttft', ttft, 's', 'lower')
) AS figures (metric, value, unit, better);

-- Two nights of training at three sizes. The first night scaled perfectly.
INSERT INTO benchlog_import ("time", suite, testbed, format, benchmark, params, metric, value, unit, better)
SELECT now() - age * interval '1 day', 'scaling', gpus || 'x Cirrus', 'torchtitan', 'heron-3b', jsonb_build_object('gpus', gpus),
    'tokens_per_second_per_device', CASE age WHEN 2 THEN rate ELSE 1000 END, 'tokens/s', 'higher'
FROM generate_series(2, 3) AS age, (VALUES (8, 1000), (16, 900), (32, 750)) AS sizes (gpus, rate);
