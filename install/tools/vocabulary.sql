-- What the tools of one kind call the same figure or setting

-- A name with no formats holds for all, users' own too. Of two names for a figure, the earlier wins.
CREATE VIEW benchlog_internal.figure_names AS
SELECT kind, figure, metric, formats::text[], preference
FROM (VALUES
    ('serving', 'tokens_per_second', '{output_throughput}', NULL),
    ('serving', 'tokens_per_second', '{completed_tokens_per_second,tokens_per_second}', '{mlperf_summary,mlperf_mllog}'),
    ('serving', 'tokens_per_second', '{tokens_per_second}', '{llama_bench_md,llama_bench_json}'),
    ('serving', 'tokens_per_second', '{ar_throughput}', '{maxtext}'),
    ('serving', 'tokens_per_second_per_gpu', '{output_throughput_per_gpu}', NULL),
    ('serving', 'total_tokens_per_second', '{total_token_throughput}', NULL),
    ('serving', 'requests_per_second', '{request_throughput}', NULL),
    ('serving', 'requests_per_second', '{completed_samples_per_second,samples_per_second,qps_with_loadgen_overhead}', '{mlperf_summary,mlperf_mllog}'),
    ('serving', 'requests_per_second', '{throughput}', '{trtexec}'),
    ('serving', 'mean_ttft', '{mean_ttft}', NULL),
    ('serving', 'mean_ttft', '{prefill_step_average_time}', '{maxtext}'),
    ('serving', 'median_ttft', '{median_ttft,p50_ttft}', NULL),
    ('serving', 'p99_ttft', '{p99_ttft}', NULL),
    ('serving', 'mean_tpot', '{mean_tpot}', NULL),
    ('serving', 'mean_tpot', '{ar_step_average_time}', '{maxtext}'),
    ('serving', 'median_tpot', '{median_tpot,p50_tpot}', NULL),
    ('serving', 'p99_tpot', '{p99_tpot}', NULL),
    ('serving', 'median_itl', '{median_itl,p50_itl}', NULL),
    ('serving', 'p99_itl', '{p99_itl}', NULL),
    ('serving', 'mean_e2el', '{mean_e2el}', NULL),
    ('serving', 'mean_e2el', '{mean_latency}', '{mlperf_summary,mlperf_mllog}'),
    ('serving', 'median_e2el', '{median_e2el,p50_e2el}', NULL),
    ('serving', 'median_e2el', '{p50_latency}', '{mlperf_summary,mlperf_mllog}'),
    ('serving', 'median_e2el', '{latency}', '{trtexec}'),
    ('serving', 'p99_e2el', '{p99_e2el}', NULL),
    ('serving', 'p99_e2el', '{p99_latency}', '{mlperf_summary,mlperf_mllog}'),
    ('training', 'step_time', '{iteration_time}', NULL),
    ('training', 'step_time', '{seconds}', '{maxtext_training}'),
    ('training', 'steps_per_second', '{train_steps_per_second}', NULL),
    ('training', 'samples_per_second', '{samples_per_second,average_samples_per_second}', '{megatron,deepspeed,hf_trainer}'),
    ('training', 'samples_per_second', '{throughput}', '{mlperf_mllog}'),
    ('training', 'tokens_per_second', '{tokens_per_second}', '{megatron,hf_trainer}'),
    ('training', 'tokens_per_second_per_gpu', '{tokens_per_second_per_device,tokens_per_gpu_per_second,tokens_per_second_per_gpu}', '{megatron,nemo,torchtitan,maxtext_training}'),
    ('training', 'flops_per_gpu', '{flops_per_second_per_device,throughput_per_gpu}', '{megatron,nemo,torchtitan,maxtext_training}'),
    ('training', 'mfu', '{mfu}', NULL),
    ('training', 'loss', '{lm_loss,train_loss,reduced_train_loss}', NULL),
    ('training', 'loss', '{loss}', '{torchtitan,maxtext_training}'),
    ('training', 'time_to_train', '{time_to_train}', NULL)
) AS names (kind, figure, metrics, formats), unnest(metrics::text[]) WITH ORDINALITY AS name (metric, preference);
COMMENT ON VIEW benchlog_internal.figure_names IS 'the metrics behind the columns of serving_tradeoffs and training_throughput';

CREATE FUNCTION benchlog_internal.figures_of(of_kind text)
RETURNS TABLE ("time" timestamptz, suite text, testbed text, branch text, commit text, format text, benchmark text,
    params jsonb, figures jsonb, source_file text, run_id bigint, place timestamptz)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT run_time, suite, testbed, branch, commit, format, benchmark, params,
        jsonb_object_agg(figure, value ORDER BY preference DESC), min(source_file), run_id, place
    FROM (
        SELECT run_id, run_time, place, suite, testbed, branch, commit, format, benchmark, params, figure, preference,
            percentile_cont(0.5) WITHIN GROUP (ORDER BY value) AS value, min(source_file) AS source_file
        FROM benchlog_timeseries JOIN benchlog_internal.figure_names USING (metric)
        WHERE kind = of_kind AND (formats IS NULL OR format = ANY (formats)) AND abs(value) < 1e100
        GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    ) AS named
    GROUP BY run_id, run_time, place, suite, testbed, branch, commit, format, benchmark, params;
END;
COMMENT ON FUNCTION benchlog_internal.figures_of IS 'the experiments of one kind of tool, with their figures under common names';

CREATE FUNCTION benchlog_internal.setting(params jsonb, VARIADIC names text[]) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT (params ->> name)::float8 FROM unnest(names) AS name
        WHERE params ->> name ~ '^(?=.*[1-9])[0-9]{1,15}([.][0-9]{1,20})?$' LIMIT 1);
COMMENT ON FUNCTION benchlog_internal.setting IS 'the first of these parameters that is a positive number';

-- The clients of a server do not know its size, so people put it into the names of files: tp8, 16gpus, 4xH100.
-- The last counts a machine's cards, which a job need not all use.
CREATE FUNCTION benchlog_internal.sizes_in_path(source_file text) RETURNS jsonb LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT coalesce(jsonb_object_agg(coalesce(word[1], CASE WHEN word[4] IS NULL THEN 'cards' ELSE 'gpus' END), coalesce(word[2], word[3])), '{}')
        FROM regexp_matches(lower(source_file), '(?<![a-z])(tp|pp|dp|gpus)[-_]?([0-9]{1,5})(?![0-9]|[-_]?gpu)'
            '|(?<![a-z0-9])([0-9]{1,5})(?:[-_]?(gpu)s?(?![a-z0-9])|x(?:[abhlv]|g[bh]|mi)[0-9]{2})', 'g') AS word);
COMMENT ON FUNCTION benchlog_internal.sizes_in_path IS 'the degrees of parallelism and the number of GPUs that a path names';

CREATE FUNCTION benchlog_internal.stated_gpus(params jsonb) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(
    benchlog_internal.setting(params, 'gpus', 'num_gpus', 'n_gpus', 'ngpus', 'gpu_count', 'devices', 'num_devices', 'chips', 'world_size'),
    benchlog_internal.setting(params, 'nodes', 'num_nodes', 'nnodes', 'number_of_nodes')
        * benchlog_internal.setting(params, 'gpus_per_node', 'accelerators_per_node', 'nproc_per_node'),
    benchlog_internal.setting(params, 'ranks', 'number_of_ranks'));
COMMENT ON FUNCTION benchlog_internal.stated_gpus IS 'the number of GPUs, where parameters give it outright';

CREATE FUNCTION benchlog_internal.parallelism(params jsonb, OUT model float8, OUT data float8)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN num_nonnulls(tp, pp, cp) > 0 THEN coalesce(tp, 1) * coalesce(pp, 1) * coalesce(cp, 1) END,
        CASE WHEN num_nonnulls(dp, shards) > 0 THEN coalesce(dp, 1) * coalesce(shards, 1) END
    FROM benchlog_internal.setting(params, 'tensor_parallel_size', 'tensor_model_parallel_size', 'tensor_parallel', 'tp_size', 'tp') AS tp,
        benchlog_internal.setting(params, 'pipeline_parallel_size', 'pipeline_model_parallel_size', 'pipeline_parallel', 'pp_size', 'pp') AS pp,
        benchlog_internal.setting(params, 'context_parallel_size', 'cp') AS cp,
        benchlog_internal.setting(params, 'data_parallel_size', 'data_parallel_replicate_size', 'data_parallel', 'dp_size', 'dp') AS dp,
        benchlog_internal.setting(params, 'data_parallel_shard_size') AS shards;
END;
COMMENT ON FUNCTION benchlog_internal.parallelism IS 'over how many GPUs a model is split, and how many copies of it run';

CREATE FUNCTION benchlog_internal.as_count(number float8) RETURNS integer LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN number BETWEEN 0.9 AND 1e9 THEN round(number)::integer END;
COMMENT ON FUNCTION benchlog_internal.as_count IS 'a number as a count of things, or NULL if it cannot be one';
