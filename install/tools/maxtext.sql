-- MaxText

CREATE TYPE maxtext_row AS (
    model text,
    section text,
    prefill_length integer,
    num_samples integer,
    rank integer,
    ar_step_average_time_ms float8,
    ar_step_average_time_per_seq_ms float8,
    ar_global_batch_size float8,
    ar_throughput_tokens_per_second float8,
    ar_memory_bandwidth_gb_per_second float8,
    prefill_step_average_time_ms float8,
    prefill_total_tflops_per_device float8,
    prefill_total_tflops float8,
    prefill_tflops_per_second_per_device float8,
    learnable_weight_tflops float8,
    causal_attention_tflops float8,
    prefill_insert_step_average_time_ms float8,
    insert_time_ms float8,
    prefix_size_gib float8,
    save_cache_time_ms float8,
    fetch_longest_prefix_time_ms float8,
    load_cache_time_ms float8,
    model_params float8,
    model_bytes float8,
    model_bytes_per_param float8,
    cache_params float8,
    cache_bytes float8,
    cache_bytes_per_param float8,
    logits_params float8,
    logits_bytes float8,
    logits_bytes_per_param float8,
    config jsonb,
    source_file text,
    line bigint,
    run_in_file integer
);
COMMENT ON TYPE maxtext_row IS 'one section of a MaxText inference microbenchmark';

CREATE FUNCTION parse_maxtext(log text, source_file text DEFAULT NULL)
RETURNS SETOF maxtext_row AS 'MODULE_PATHNAME', 'benchlog_rows'
LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000 ROWS 10 SUPPORT benchlog_internal.rows_support;
COMMENT ON FUNCTION parse_maxtext IS 'the microbenchmark sections in a log''s text';

CREATE FUNCTION read_maxtext(path text, encoding text DEFAULT NULL)
RETURNS SETOF maxtext_row AS 'MODULE_PATHNAME', 'benchlog_rows'
LANGUAGE C VOLATILE PARALLEL SAFE COST 10000 ROWS 1000 SUPPORT benchlog_internal.rows_support;
COMMENT ON FUNCTION read_maxtext IS 'the microbenchmark sections in a file, directory or glob on the server';

CREATE FUNCTION maxtext_metrics(log text) RETURNS SETOF jsonb
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT jsonb_build_object(
        'dimensions', (array_agg(jsonb_strip_nulls(jsonb_build_object('model_name', s.model))
                                 || coalesce(s.config, '{}')))[1],
        'metrics', jsonb_object_agg(
            concat(CASE s.section WHEN 'prefill_result_sizes' THEN 'prefill_' END,
                   figure.key, '_' || s.prefill_length, '_x' || s.num_samples), figure.value
            ORDER BY s.rank DESC, s.line DESC))
    FROM parse_maxtext(log) AS s,
        jsonb_each(jsonb_strip_nulls(to_jsonb(s))
                   - '{model,section,prefill_length,num_samples,rank,config,line,run_in_file}'::text[]) AS figure
    GROUP BY s.run_in_file
    ORDER BY s.run_in_file;
END;
COMMENT ON FUNCTION maxtext_metrics IS 'for each invocation of the microbenchmark, the JSON that ML test pipelines upload';

CREATE TYPE maxtext_training_row AS (
    model text,
    step bigint,
    rank integer,
    seconds float8,
    tflops_per_second_per_device float8,
    tokens_per_second_per_device float8,
    loss float8,
    extra jsonb,
    source_file text,
    line bigint,
    run_in_file integer
);
COMMENT ON TYPE maxtext_training_row IS 'one MaxText training step';

CREATE FUNCTION parse_maxtext_training(log text, source_file text DEFAULT NULL)
RETURNS SETOF maxtext_training_row AS 'MODULE_PATHNAME', 'benchlog_rows'
LANGUAGE C IMMUTABLE PARALLEL SAFE COST 1000 ROWS 100 SUPPORT benchlog_internal.rows_support;
COMMENT ON FUNCTION parse_maxtext_training IS 'the training steps in a log''s text';

CREATE FUNCTION read_maxtext_training(path text, encoding text DEFAULT NULL)
RETURNS SETOF maxtext_training_row AS 'MODULE_PATHNAME', 'benchlog_rows'
LANGUAGE C VOLATILE PARALLEL SAFE COST 10000 ROWS 1000 SUPPORT benchlog_internal.rows_support;
COMMENT ON FUNCTION read_maxtext_training IS 'the training steps in a file, directory or glob on the server';
