-- Views with the same columns for all the tools of a kind. Times are in seconds, and rates are per second.

CREATE VIEW serving_tradeoffs AS
WITH latest AS (
    -- Sizes that only the paths tell apart share a series if they were run on different days.
    SELECT DISTINCT ON (suite, testbed, branch, format, benchmark, params, path_sizes) *
    FROM benchlog_internal.figures_of('serving'), benchlog_internal.sizes_in_path(source_file) AS path_sizes
    ORDER BY suite, testbed, branch, format, benchmark, params, path_sizes, place DESC
), points AS (
    SELECT latest.*, figure.*, gpus, coalesce(stated_per_gpu, tokens_per_second / gpus) AS tokens_per_second_per_gpu,
        benchlog_internal.setting(params, 'max_concurrency', 'concurrency', 'approx_concurrency', 'batch_size') AS concurrency,
        benchlog_internal.setting(params, 'request_rate') AS request_rate,
        benchlog_internal.setting(params, 'input_len', 'random_input_len', 'sonnet_input_len', 'prefill_length', 'approx_input_len') AS input_len,
        benchlog_internal.setting(params, 'output_len', 'random_output_len', 'sonnet_output_len', 'sharegpt_output_len', 'approx_output_len') AS output_len
    FROM latest,
        jsonb_to_record(figures) AS figure (tokens_per_second float8, total_tokens_per_second float8, requests_per_second float8,
            mean_ttft float8, median_ttft float8, p99_ttft float8, mean_tpot float8, median_tpot float8, p99_tpot float8,
            median_itl float8, p99_itl float8, mean_e2el float8, median_e2el float8, p99_e2el float8),
        CAST(figures -> 'tokens_per_second_per_gpu' AS float8) AS stated_per_gpu,
        jsonb_concat(path_sizes, params) AS settings,
        benchlog_internal.parallelism(settings) AS split,
        benchlog_internal.as_count(coalesce(
            benchlog_internal.stated_gpus(params), tokens_per_second / nullif(stated_per_gpu, 0), benchlog_internal.stated_gpus(settings),
            split.model * split.data, split.model, split.data,
            -- These print their parallelism with their other settings, and 1 is the default.
            CASE WHEN format IN ('trtllm_bench', 'trtexec') THEN 1
                WHEN format IN ('vllm_throughput', 'vllm_latency') AND params ?| '{input_len,output_len,dataset_name}' THEN 1 END,
            benchlog_internal.setting(path_sizes, 'cards'), substring(testbed FROM '^([0-9]{1,5})x ')::float8)) AS gpus
    -- A prompt test of llama-bench writes no tokens.
    WHERE NOT (starts_with(format, 'llama_bench') AND params ->> 'test' LIKE 'pp%') AND NOT EXISTS (
        SELECT FROM benchlog_results AS failure
        WHERE status <> 'ok' AND NOT excluded AND failure.place > latest.place
            AND (suite, testbed, branch, format, benchmark) = (latest.suite, latest.testbed, latest.branch, latest.format, latest.benchmark)
            -- A run that fails may measure other lengths, or none.
            AND params - '{approx_input_len,approx_output_len}'::text[] = latest.params - '{approx_input_len,approx_output_len}'::text[]
            AND coalesce(params -> 'approx_input_len' = latest.params -> 'approx_input_len', true)
            AND benchlog_internal.sizes_in_path(failure.source_file) = path_sizes)
)
SELECT "time", suite, testbed, branch, commit, format, benchmark AS model, gpus, concurrency, request_rate, input_len, output_len,
    tokens_per_second, tokens_per_second_per_gpu, 1 / nullif(coalesce(median_tpot, mean_tpot), 0) AS tokens_per_second_per_user,
    total_tokens_per_second, requests_per_second, mean_ttft, median_ttft, p99_ttft, mean_tpot, median_tpot, p99_tpot,
    median_itl, p99_itl, mean_e2el, median_e2el, p99_e2el,
    benchlog_is_efficient(coalesce(tokens_per_second_per_gpu, tokens_per_second), p99_ttft) OVER (
        PARTITION BY suite, testbed, branch, benchmark, input_len, output_len, params -> 'dataset_name', gpus IS NULL) AS is_efficient,
    params, source_file, run_id
FROM points;
COMMENT ON VIEW serving_tradeoffs IS 'each serving configuration''s latest figures; is_efficient if none beats it in tokens/s per GPU and p99 TTFT';

CREATE VIEW training_throughput AS
SELECT "time", suite, testbed, branch, commit, format, benchmark AS model, gpus, global_batch_size, seq_length, step.seconds AS step_time,
    rate.samples AS samples_per_second, rate.samples / gpus AS samples_per_second_per_gpu,
    coalesce(tokens_per_second_per_gpu * gpus, rate.tokens) AS tokens_per_second,
    coalesce(tokens_per_second_per_gpu, rate.tokens / gpus) AS tokens_per_second_per_gpu,
    flops_per_gpu, mfu, loss, time_to_train, params, source_file, run_id
FROM benchlog_internal.figures_of('training'),
    jsonb_to_record(figures) AS figure (step_time float8, steps_per_second float8, samples_per_second float8, tokens_per_second float8,
        tokens_per_second_per_gpu float8, flops_per_gpu float8, mfu float8, loss float8, time_to_train float8),
    benchlog_internal.setting(params, 'global_batch_size', 'global_batch_size_to_train_on') AS global_batch_size,
    benchlog_internal.setting(params, 'seq_length', 'max_target_length', 'max_sequence_length', 'seq_len') AS seq_length,
    coalesce(samples_per_second, global_batch_size / nullif(step_time, 0)) AS stated_samples,
    jsonb_concat(benchlog_internal.sizes_in_path(source_file), params) AS settings,
    benchlog_internal.parallelism(params) AS split,
    benchlog_internal.as_count(coalesce(
        benchlog_internal.stated_gpus(params),
        CASE format
            WHEN 'torchtitan' THEN CASE WHEN num_nonnulls(split.model, split.data, seq_length) > 0
                THEN coalesce(split.model, 1) * coalesce(split.data, 1) END
            WHEN 'hf_trainer' THEN global_batch_size / benchlog_internal.setting(params, 'micro_batch_size')
                / coalesce(benchlog_internal.setting(params, 'gradient_accumulation_steps'), 1)
            ELSE coalesce(split.model, 1) * split.data END,
        stated_samples * seq_length / nullif(tokens_per_second_per_gpu, 0),
        global_batch_size / benchlog_internal.setting(params, 'per_device_batch_size'),
        tokens_per_second / nullif(tokens_per_second_per_gpu, 0),
        benchlog_internal.stated_gpus(settings), benchlog_internal.setting(settings, 'cards'))) AS gpus,
    LATERAL (SELECT coalesce(stated_samples, tokens_per_second_per_gpu * gpus / seq_length) AS samples,
        coalesce(tokens_per_second, stated_samples * seq_length) AS tokens) AS rate,
    LATERAL (SELECT coalesce(step_time, global_batch_size / nullif(rate.samples, 0), 1 / nullif(steps_per_second, 0)) AS seconds) AS step;
COMMENT ON VIEW training_throughput IS 'the speed of each training run, in all and for each GPU, without warm-up';

-- The factors are those of nccl-tests: what each link carries, over the size of the whole buffer.
CREATE VIEW benchlog_internal.collectives (collective, spelling, passes, is_shared_out) AS
VALUES ('all_reduce', 'all_?reduce', 2, true), ('all_gather', 'all_?gather', 1, true), ('reduce_scatter', 'reduce_?scatter', 1, true),
    ('alltoall', 'all[-_]?to[-_]?all', 1, true), ('gather', '(?<!all_?)gather', 1, true), ('scatter', '(?<!reduce_?)scatter', 1, true),
    ('broadcast', 'broadcast', 1, false), ('reduce', '(?<!all_?)reduce(?!_?scatter)', 1, false),
    ('sendrecv', 'sendrecv|bandwidth', 1, false);
COMMENT ON VIEW benchlog_internal.collectives IS 'how tools spell each collective, and how its bus bandwidth follows from its size and time';

CREATE VIEW collective_bandwidth AS
WITH names AS MATERIALIZED (
    -- SuperBench puts the collective and the size into the metric: allreduce_1024_busbw.
    SELECT series_id, coalesce(collective, benchmark) AS collective, passes, is_shared_out, coalesce(word[3], metric) AS figure,
        coalesce(word[2]::float8, benchlog_internal.setting(params, 'size')) AS size,
        benchlog_internal.as_count(benchlog_internal.stated_gpus(params)) AS ranks,
        benchlog_internal.as_count(benchlog_internal.setting(params, 'nodes')) AS nodes
    FROM benchlog_series
        CROSS JOIN regexp_match(metric, '^([a-z_]+)_([0-9]{1,15})_(busbw|algbw|time)$') AS word
        LEFT JOIN LATERAL (
            SELECT * FROM benchlog_internal.collectives WHERE coalesce(word[1], benchmark) ~* spelling LIMIT 1
        ) AS known ON true
    WHERE CASE format WHEN 'nccl_tests' THEN metric <> 'avg_busbw' WHEN 'osu' THEN collective IS NOT NULL
        WHEN 'superbench' THEN benchmark ~ 'ccl-bw' AND word IS NOT NULL ELSE metric IN ('busbw', 'algbw') END
), tests AS (
    SELECT "time", suite, testbed, branch, commit, format, collective, passes, is_shared_out, size, ranks, nodes,
        context -> 'hosts' AS hosts, params, source_file, run_id,
        avg(value) FILTER (WHERE figure IN ('busbw', 'bandwidth')) AS busbw,
        avg(value) FILTER (WHERE figure IN ('algbw', 'bandwidth')) AS algbw,
        avg(value) FILTER (WHERE figure IN ('time', 'cputime', 'latency')) AS latency
    FROM names JOIN benchlog_timeseries USING (series_id)
    WHERE size IS NOT NULL
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, benchmark, part_id, run_in_file
)
SELECT "time", suite, testbed, branch, commit, format, collective, whole.size::bigint, ranks AS gpus,
    coalesce(nodes, CASE jsonb_typeof(hosts) WHEN 'array' THEN jsonb_array_length(hosts) END) AS nodes,
    coalesce(busbw, rate * passes * CASE WHEN is_shared_out THEN (ranks - 1.0) / ranks ELSE 1 END) AS busbw,
    rate AS algbw, latency, hosts, params, source_file, run_id
FROM tests,
    -- Where each rank has a share of the buffer, OSU's size is that of one share.
    LATERAL (SELECT size * CASE WHEN format = 'osu' AND collective IN ('all_gather', 'alltoall', 'gather', 'scatter')
        THEN ranks ELSE 1 END AS size) AS exact,
    LATERAL (SELECT CASE WHEN exact.size < 1e18 THEN exact.size ELSE tests.size END AS size) AS whole,
    coalesce(algbw, exact.size / nullif(latency, 0)) AS rate;
COMMENT ON VIEW collective_bandwidth IS 'each test of a collective at each size, with its hosts';
