-- Views of the store for each tool

-- The device's number says which card ran, and not what it ran.
CREATE VIEW gpu_perf_leaderboard AS
WITH cards AS (
    SELECT DISTINCT suite, testbed, branch
    FROM benchlog_series JOIN benchlog_internal.last_run USING (series_id)
    WHERE format = 'gpu_perf'
), figures AS (
    SELECT cards.suite, cards.branch, cards.testbed AS gpu, benchmark, params - 'device' AS params,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY value) AS images_per_second,
        count(*) AS runs, min(value) AS slowest, max(value) AS fastest, max("time") AS last_run_at
    FROM cards, LATERAL (
        SELECT run_id FROM benchlog_run AS run
        WHERE (run.suite, run.testbed, run.branch) = (cards.suite, cards.testbed, cards.branch) AND NOT excluded
        ORDER BY place DESC LIMIT 10
    ) AS recent, LATERAL (
        SELECT benchmark, params, value, "time" FROM benchlog_timeseries
        WHERE run_id = recent.run_id AND format = 'gpu_perf' AND metric = 'images_per_second' AND value < 'Infinity'
            AND points > 1 -- a lone iteration is warm-up
        OFFSET 0
    ) AS results
    GROUP BY 1, 2, 3, 4, 5
)
SELECT benchmark, params ->> 'model' AS model, params ->> 'precision' AS "precision",
    rank() OVER (PARTITION BY suite, branch, benchmark, params ORDER BY images_per_second DESC) AS rank,
    gpu, images_per_second, runs, slowest, fastest,
    CASE WHEN runs > 1 THEN (fastest - slowest) / nullif(images_per_second, 0) END AS spread,
    last_run_at, params, suite, branch
FROM figures
ORDER BY suite, branch, benchmark, params, rank, gpu;
COMMENT ON VIEW gpu_perf_leaderboard IS 'GPUs ranked on equal work, over the ten latest runs of each, without warm-up';

CREATE VIEW maxtext_throughput AS
SELECT "time", suite, testbed, branch, commit, benchmark AS model,
    CASE format WHEN 'maxtext' THEN 'inference' ELSE 'training' END AS workload,
    params, metric, value, unit, series_id, run_id, source_file
FROM benchlog_timeseries
WHERE format IN ('maxtext', 'maxtext_training')
    AND metric IN ('ar_throughput', 'prefill_flops_per_second_per_device',
                   'tokens_per_second_per_device', 'flops_per_second_per_device');
COMMENT ON VIEW maxtext_throughput IS 'MaxText''s token and FLOP rates over time, without warm-up';

-- The two modes, and the two versions of the simulator, measure different things. A design whose
-- latest run failed drops out.
CREATE VIEW pimsim_tradeoffs AS
WITH designs AS (
    SELECT suite, testbed, branch, benchmark AS program, params, max("time") AS "time",
        min(value) FILTER (WHERE metric IN ('latency', 'average_latency')) AS latency,
        min(value) FILTER (WHERE metric = 'average_energy') AS energy,
        min(value) FILTER (WHERE metric = 'average_power') AS power
    FROM benchlog_latest AS latest
    WHERE format = 'pimsim' AND NOT EXISTS (
        SELECT FROM benchlog_results AS failure
        WHERE status <> 'ok' AND NOT excluded AND failure.place > latest.place AND latest.params @> failure.params
            AND (suite, testbed, branch, format, benchmark, params -> 'config_file')
                = (latest.suite, latest.testbed, latest.branch, 'pimsim', latest.benchmark, latest.params -> 'config_file'))
    GROUP BY 1, 2, 3, 4, 5
)
SELECT program, params ->> 'config_file' AS config_file, params ->> 'mode' AS mode, params ->> 'variant' AS variant,
    latency, energy, power,
    benchlog_is_efficient('{}', ARRAY[latency, energy]) OVER (
        PARTITION BY suite, testbed, branch, program, params -> 'mode', params -> 'variant') AS is_efficient,
    "time", params, suite, testbed, branch
FROM designs
ORDER BY suite, testbed, branch, program, mode, variant, latency;
COMMENT ON VIEW pimsim_tradeoffs IS 'each design''s latest latency (s) and energy (J); is_efficient if none beats it in both';

-- Settings whose latest run failed drop out, however fast they once were.
CREATE VIEW aio_stored_ranking AS
WITH attempts AS (
    SELECT suite, testbed, branch, benchmark, params, "time", place, series_id, 'ok' AS status, value
    FROM benchlog_latest
    WHERE format = 'aio' AND metric = 'speed'
    UNION ALL
    SELECT suite, testbed, branch, benchmark, params, run_time, place, series_id, status, NULL
    FROM benchlog_results
    WHERE format = 'aio' AND status <> 'ok' AND NOT excluded
), latest AS (
    SELECT DISTINCT ON (suite, testbed, branch, benchmark, settings) *
    FROM attempts, LATERAL (SELECT params - '{io_size,loops}'::text[] AS settings) AS s
    ORDER BY suite, testbed, branch, benchmark, settings, place DESC, value DESC NULLS LAST
)
SELECT testbed, ranked.*, "time", suite, branch
FROM (
    SELECT suite, testbed, branch, max("time") AS "time",
        array_agg(jsonb_populate_record(NULL::aio_row, jsonb_build_object(
            'source_file', series_id, 'status', status, 'operation', benchmark, 'speed', value / 2 ^ 30,
            'buffer', params -> 'buffer', 'block_size', params -> 'block_size',
            'single_submit', params -> 'single_submit', 'overlap_events', params -> 'overlap_events',
            'num_threads', params -> 'num_threads', 'num_processes', params -> 'num_processes',
            'queue_depth', params -> 'queue_depth'))) AS benchmarks
    FROM latest
    GROUP BY suite, testbed, branch
) AS sweeps, benchlog_internal.aio_rank(benchmarks) AS ranked;
COMMENT ON VIEW aio_stored_ranking IS 'each testbed''s DeepNVMe settings, ranked by their latest speeds in GiB/s';

CREATE VIEW aio_best_settings AS SELECT * FROM aio_stored_ranking WHERE rank = 1;
COMMENT ON VIEW aio_best_settings IS 'the best DeepNVMe settings for each testbed';

CREATE TABLE benchlog_internal.torchbench_run_score (
    run_id bigint PRIMARY KEY,
    models_hash text NOT NULL,
    scores torchbench_subscore[] NOT NULL
);
COMMENT ON TABLE benchlog_internal.torchbench_run_score IS 'the rows of torchbench_scores';
SELECT pg_extension_config_dump('benchlog_internal.torchbench_run_score', '');

CREATE FUNCTION benchlog_internal.torchbench_models_hash() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT encode(sha256(convert_to(string_agg(m::text, '' ORDER BY model COLLATE "C"), 'UTF8')), 'hex')
        FROM torchbench_models AS m);
COMMENT ON FUNCTION benchlog_internal.torchbench_models_hash IS 'changes when the model table does';

-- A time that no test can take counts as missing, since an overflow here would fail a whole load.
CREATE FUNCTION benchlog_internal.torchbench_run_times(run bigint) RETURNS torchbench_time[] LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(
    SELECT (benchmark, params ->> 'test', params ->> 'device', params ->> 'mode',
            CASE WHEN value BETWEEN 1e-12 AND 1e12 THEN value END, NULL)::torchbench_time
    FROM benchlog_internal.values_of(run) AS v,
        LATERAL (SELECT * FROM benchlog_series WHERE series_id = v.series_id OFFSET 0) AS series
    WHERE format = 'torchbench' AND params ? 'device');
COMMENT ON FUNCTION benchlog_internal.torchbench_run_times IS 'the mean times of a stored run';

CREATE FUNCTION benchlog_internal.torchbench_score_run(run bigint, baseline bigint) RETURNS torchbench_subscore[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(SELECT benchlog_internal.torchbench_score_times(benchlog_internal.torchbench_run_times(run), benchlog_internal.torchbench_run_times(baseline), 'v1'));
COMMENT ON FUNCTION benchlog_internal.torchbench_score_run IS 'score v1 of one stored run against another';

CREATE INDEX benchlog_series_of_torchbench ON benchlog_series ((testbed COLLATE "C"), suite) WHERE format = 'torchbench';

-- Scores these runs again or, if the others were scored with another model table, all of the testbed's.
CREATE FUNCTION benchlog_internal.refresh_tools(of_suite text, of_testbed text, run_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    present_hash text;
BEGIN
    DELETE FROM benchlog_internal.torchbench_run_score WHERE run_id = ANY (run_ids);
    IF NOT EXISTS (SELECT FROM @extschema@.benchlog_series WHERE (testbed COLLATE "C", suite, format) = (of_testbed, of_suite, 'torchbench')) THEN
        RETURN;
    END IF;

    present_hash := benchlog_internal.torchbench_models_hash();
    IF present_hash IS DISTINCT FROM (
        SELECT models_hash FROM @extschema@.benchlog_run AS run,
            LATERAL (SELECT models_hash FROM benchlog_internal.torchbench_run_score WHERE run_id = run.run_id OFFSET 0) AS scored
        WHERE (suite, testbed) = (of_suite, of_testbed) LIMIT 1)
    THEN
        run_ids := ARRAY(SELECT run_id FROM @extschema@.benchlog_run WHERE (suite, testbed) = (of_suite, of_testbed));
    END IF;
    INSERT INTO benchlog_internal.torchbench_run_score
    SELECT run_id, present_hash, benchlog_internal.torchbench_score_run(run_id, baseline_run_id)
    FROM benchlog_internal.run_score WHERE run_id = ANY (run_ids)
    ON CONFLICT (run_id) DO UPDATE SET models_hash = excluded.models_hash, scores = excluded.scores;
END $$;
COMMENT ON FUNCTION benchlog_internal.refresh_tools IS 'brings what is stored for a tool''s own views up to date with rescored runs';

-- Scores from before an edit of the model table are worked out afresh until the next load.
CREATE VIEW torchbench_scores AS
SELECT testbed AS series, ("time" AT TIME ZONE 'UTC')::date AS build_date, subscore.*,
    "time", suite, testbed, branch, commit, run_id, baseline_run_id
FROM benchlog_internal.torchbench_run_score
    JOIN benchlog_internal.run_score USING (run_id)
    JOIN benchlog_run USING (run_id),
    unnest(CASE WHEN models_hash = (SELECT benchlog_internal.torchbench_models_hash()) THEN scores
                ELSE benchlog_internal.torchbench_score_run(run_id, baseline_run_id) END) AS subscore;
COMMENT ON VIEW torchbench_scores IS 'TorchBench''s score v1 and its subscores for each run, against the baseline';
