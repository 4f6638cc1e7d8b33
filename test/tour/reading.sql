-- Everything that only reads, once, after writing.sql. :'logs' is a copy of examples/logs.
\set torchbench :logs/torchbench
\set result :torchbench/rack-a/result.json
\set gpu :logs/gpu_perf
\set aio :logs/aio
\set json `cat :'result'`
\set inference `cat :'logs'/maxtext/inference.log`

SELECT model, iteration, images_per_second, params FROM :"home".read_gpu_perf(:'gpu');
SELECT * FROM :"home".parse_maxtext(:'inference');
SELECT * FROM :"home".maxtext_metrics(:'inference');
SELECT * FROM :"home".aio_best_param(:'aio');
SELECT * FROM :"home".torchbench_score(:'json', :'json', 'v2');
SELECT * FROM :"home".torchbench_sweep(:'torchbench', :'result');
SELECT format, benchmark, metric, value, unit FROM :"home".benchlog_read(:'logs');
SELECT :"home".benchlog_detect('took 2 s'), :"home".benchlog_pretty(0.002, 's');
SELECT * FROM :"home".benchlog_explain('took 2 s', 'own');
SELECT source_file, format FROM public.logs_files;
SELECT model, images_per_second FROM public.logs_gpu_perf;

SELECT * FROM :"home".benchlog_change_points('{1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2}');
SELECT :"home".benchlog_mann_whitney('{1, 2, 3}', '{4, 5, 6}'), :"home".benchlog_median('{1, 2, 3}');
SELECT :"home".benchlog_geomean(value) FROM (VALUES (2), (8)) AS given (value);

SELECT line FROM :"home".benchlog_lines(100, 1, 3);
SELECT benchmark, params, verdict, change FROM :"home".benchlog_compare('{"branch": "main"}', '{"branch": "fused-attention"}');
SELECT "time", series_id, value FROM :"home".benchlog_timeseries;
SELECT series_id, step, value FROM :"home".benchlog_measurements;
SELECT * FROM :"home".benchlog_latest;
SELECT * FROM :"home".benchlog_scores;
SELECT * FROM :"home".benchlog_stopped;
SELECT * FROM :"home".benchlog_problems;
SELECT * FROM :"home".benchlog_series_noise;
SELECT "time", series_id, size, status, also_changed FROM :"home".benchlog_changes;
SELECT * FROM :"home".gpu_perf_leaderboard;
SELECT * FROM :"home".torchbench_scores;
SELECT * FROM :"home".maxtext_throughput;
SELECT * FROM :"home".pimsim_tradeoffs;
SELECT * FROM :"home".aio_best_settings;

SELECT :"home".benchlog_report();
SELECT :"home".benchlog_page(:"home".benchlog_series_chart(1));
SELECT :"home".torchbench_plot(:'torchbench', :'result');
