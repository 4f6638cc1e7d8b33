-- benchlog_experiments, benchlog_is_efficient, and the views for each kind of tool.

-- The Pareto front
SELECT is(shown($$SELECT benchlog_is_efficient(speed, cost) OVER () FROM (VALUES
        (1, 1.0), (2, 2), (2, 2), (2, 3), (1, 2), (9, NULL), ('NaN', 0), ('Infinity'::float8, 'Infinity')) AS v (speed, cost)$$),
    'true / true / true / false / false / null / null / true',
    'ties share a place on the front, and a row with NULL or NaN is unknown and beats none');

SELECT setseed(0.25) \gset
CREATE TABLE points AS
SELECT id, id % 3 AS part, ARRAY(SELECT floor(random() * 8) + 0 * id FROM generate_series(1, 5)) AS x FROM generate_series(1, 450) AS id;
SELECT results_eq(
    format('SELECT benchlog_is_efficient(x[:%1$s], x[%1$s + 1:%2$s]) OVER (PARTITION BY part ORDER BY x) FROM points ORDER BY id', more, width),
    format($$SELECT NOT EXISTS (
            SELECT FROM points AS b WHERE b.part = a.part AND b.x[:%2$s] <> a.x[:%2$s] AND (
                SELECT bool_and(CASE WHEN i <= %1$s THEN b.x[i] >= a.x[i] ELSE b.x[i] <= a.x[i] END) FROM generate_series(1, %2$s) AS i))
        FROM points AS a ORDER BY id$$, more, width),
    format('the front in %s figures, of which %s should be high, is that of comparing all pairs', width, more))
FROM (VALUES (1, 1), (1, 2), (0, 2), (2, 3), (1, 4), (3, 5)) AS shapes (more, width);
SELECT is_empty($$SELECT FROM (
        SELECT benchlog_is_efficient(x[1], x[2:3]) OVER () AS a, benchlog_is_efficient(ARRAY[x[1], -x[2]], x[3]) OVER () AS b FROM points
    ) AS fronts WHERE a <> b$$, 'a scalar may stand on either side of an array');
SELECT throws_ok($$SELECT benchlog_is_efficient(1, x[:part + 1]) OVER () FROM points$$, '2202E',
    '"less" has 2 figures in one row and 3 in another', 'arrays of different lengths are refused');

-- Serving
CREATE FUNCTION serve(file text, concurrency integer, tokens float8, ttft_ms float8, day integer DEFAULT 1, completed integer DEFAULT 100) RETURNS void
BEGIN ATOMIC
    INSERT INTO benchlog_inbox (source_file, log, labels)
    VALUES (file, jsonb_build_object('backend', 'vllm', 'model_id', 'otter', 'num_prompts', 100, 'completed', completed, 'failed', 100 - completed,
            'max_concurrency', concurrency, 'total_input_tokens', 1024 * completed, 'total_output_tokens', 128 * completed, 'request_throughput', tokens / 128,
            'output_throughput', tokens, 'mean_ttft_ms', ttft_ms / 2, 'median_ttft_ms', ttft_ms / 2, 'p99_ttft_ms', ttft_ms, 'median_tpot_ms', 20),
        jsonb_build_object('time', date '2026-03-01' + day));
END;
SELECT serve('tp=2/a.json', 8, 1000, 300), serve('tp=2/b.json', 64, 3000, 2500), serve('tp=4/a.json', 8, 1600, 400),
    serve('tp=4/b.json', 64, 5200, 1500), serve('tp=4/c.json', 512, 9000, 100, completed => 50) \gset
SELECT is(shown($$SELECT gpus, concurrency, input_len, tokens_per_second_per_gpu, tokens_per_second_per_user, p99_ttft, is_efficient
                  FROM serving_tradeoffs ORDER BY 1, 2$$),
    '2|8|1024|500|50|0.3|true / 2|64|1024|1500|50|2.5|true / 4|8|1024|400|50|0.4|false / 4|64|1024|1300|50|1.5|true',
    'a sweep has a row for each good configuration, with its GPUs and its place on the front');
SELECT is(shown($$SELECT params -> 'max_concurrency', status, metrics -> 'output_throughput', units ->> 'p99_ttft'
                  FROM benchlog_experiments WHERE params @> '{"tp": 4}' ORDER BY params -> 'max_concurrency'$$),
    '8|ok|1600|s / 64|ok|5200|s / 512|failed|null|null', 'an experiment has its figures side by side, and a failed one has none');

SELECT serve('tp=2/a2.json', 8, 1100, 310, day => 2), serve('tp=4/b2.json', 64, 10, 10, day => 2, completed => 3) \gset
SELECT is(shown('SELECT gpus, concurrency, tokens_per_second FROM serving_tradeoffs ORDER BY 1, 2'), '2|8|1100 / 2|64|3000 / 4|8|1600',
    'the latest run counts, and a configuration whose latest run failed drops out');

SELECT serve('otter_tp2_pp2.json', 1, 101, 50, day => 3), serve('8xH100/otter.json', 1, 102, 50, day => 5), serve('otter-16gpus.json', 1, 103, 50, day => 7),
    serve('http2/gpu07/otter.json', 1, 104, 50, day => 9), serve('8xH100/otter_tp2.json', 1, 105, 50, day => 11) \gset
SELECT is(shown('SELECT gpus FROM serving_tradeoffs WHERE concurrency = 1 ORDER BY tokens_per_second'), '4 / 8 / 16 / null / 2',
    'a path may say how many GPUs served, and sizes that were run on different days stay apart');

-- Every tool of a kind
SELECT count(*) FROM unnest('{sglang_json, trtllm_bench, genai_perf, vllm_throughput, vllm_text, mlperf_summary, llama_bench_md, trtexec,
        megatron, deepspeed, hf_trainer, torchtitan, nemo, mlperf_mllog, nccl_tests, superbench}'::text[]) AS tool,
    benchlog_ingest(:'fixtures' || '/' || tool, '{"suite": "tools"}') \gset
SELECT is(shown($$SELECT DISTINCT format, gpus, tokens_per_second, tokens_per_second_per_gpu, p99_ttft FROM serving_tradeoffs
                  WHERE suite = 'tools' AND (p99_ttft IS NOT NULL AND format <> 'vllm_text' AND tokens_per_second > 0 OR gpus > 1 AND format = 'vllm_throughput') ORDER BY 1$$),
    'genai_perf|null|1024|null|0.125 / mlperf_summary|null|8100.25|null|0.5 / sglang_json|2|2000|1000|0.125 / trtllm_bench|2|1024|512|0.125 / '
    'vllm_throughput|2|1280|640|null', 'serving tools fill the same columns');
SELECT is(shown($$SELECT format, gpus, round(step_time::numeric, 2), round(samples_per_second), round(tokens_per_second), round(tokens_per_second_per_gpu)
                  FROM training_throughput WHERE gpus IS NOT NULL ORDER BY 1$$),
    'deepspeed|8|0.51|126|null|null / hf_trainer|2|2.00|16|null|null / megatron|4|0.45|36|null|null / torchtitan|8|0.51|16|64800|8100',
    'training tools fill the same columns, and what one does not print follows from the rest');
SELECT is(shown($$SELECT DISTINCT format FROM collective_bandwidth WHERE busbw > 0 AND latency > 0 ORDER BY 1$$), 'nccl_tests / superbench',
    'nccl-tests and SuperBench give their own bandwidths');

INSERT INTO benchlog_inbox (source_file, log)
SELECT 'ranks=4/' || title || '.log', lines('# OSU MPI ' || title || ' Latency Test v7.4', '# Size       Avg Latency(us)', '1000000        1000.00')
FROM unnest('{Allreduce, Allgather, Broadcast, Reduce_scatter}'::text[]) AS title;
SELECT is(shown($$SELECT collective, size, gpus, round(algbw / 1e6), round(busbw / 1e6), latency FROM collective_bandwidth WHERE format = 'osu' ORDER BY 1$$),
    'all_gather|4000000|4|4000|3000|0.001 / all_reduce|1000000|4|1000|1500|0.001 / broadcast|1000000|4|1000|1000|0.001 / '
    'reduce_scatter|1000000|4|1000|750|0.001', 'OSU''s latencies become bandwidths as nccl-tests would count them');

INSERT INTO benchlog_inbox (log)
VALUES ('{"node": "a1", "nccl-bw/return_code": 0, "nccl-bw/allreduce_1024_busbw": 3.5, "nccl-bw/allreduce_1024_algbw": 2, "nccl-bw/allreduce_1024_time": 8}');
SELECT is(shown($$SELECT collective, size, nodes, busbw, algbw, latency FROM collective_bandwidth WHERE hosts = '["a1"]'$$),
    'all_reduce|1024|1|3500000000|2000000000|8e-06', 'SuperBench''s keys give the collective and the size');
