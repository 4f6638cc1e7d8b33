-- The store's views for each tool.
\i test/lib/store.sql

-- GPUs
SELECT send(name, log, day::timestamptz, jsonb_build_object('testbed', left(name, 1))) FROM (VALUES
    ('A1', gpu_log('m', 1, 90, 90), '2026-01-01'),
    ('A2', replace(gpu_log('m', 1, 110, 110), 'device=0', 'device=1'), '2026-01-02'),
    ('A3', gpu_log('m', 1), '2026-01-03'),
    ('B1', gpu_log('m', 900, 80), '2026-01-01'),
    ('B2', replace(gpu_log('m', 1, 500), 'float16', 'float32'), '2026-01-01')) AS t (name, log, day) \g /dev/null
SELECT is(shown('SELECT precision, rank, gpu, images_per_second, runs, spread FROM gpu_perf_leaderboard ORDER BY 1, 2'),
    'float16|1|A|100|2|0.2 / float16|2|B|80|1|null / float32|1|B|500|1|null',
    'like is ranked with like, without warm-up, even of a run that got no further');

-- MaxText
SELECT ingest(:'fixtures' || '/core/maxtext*.log') \g /dev/null
SELECT is(shown('SELECT model, workload, metric, value, unit FROM maxtext_throughput ORDER BY 2, 3'),
    'tiny-1b|inference|ar_throughput|2000|tokens/s / '
    'tiny-1b|inference|prefill_flops_per_second_per_device|50000000000000|FLOP/s / '
    'tiny-1b|training|flops_per_second_per_device|90000000000000|FLOP/s / '
    'tiny-1b|training|tokens_per_second_per_device|3686.4|tokens/s', 'MaxText''s rates');

-- pimsim
SELECT send(chip || day, replace(replace(replace(pg_read_file(:'fixtures' || '/core/pimsim.log'),
    'chips/mesh: wide.json', chip), '0.04 ms', ms || ' ms'), '140000 pJ', pj || ' pJ'), make_date(2026, 1, day))
FROM (VALUES ('fast', 1, 9000, 1), ('fast', 2, 1000, 4e12), ('frugal', 1, 4000, 1e12), ('poor', 1, 5000, 2e12),
             ('stuck', 1, 500, 1e12), ('stuck', 2, 0, 0)) AS t (chip, day, ms, pj) \g /dev/null
SELECT is(shown('SELECT config_file, latency, energy, is_efficient FROM pimsim_tradeoffs ORDER BY latency'),
    'fast|1|4|true / frugal|4|1|true / poor|5|2|false', 'the latest latency and energy of the designs that still work');

-- DeepNVMe
CREATE FUNCTION sweep(disk text, day integer, operation text, depth integer, speed float8) RETURNS text
RETURN put(format('%s/2026010%s/%s_block_overlap_t1_p1_d%s_bs1M.txt', disk, day, operation, depth),
    lines('Testing deepspeed_aio python frontend',
          coalesce('E2E ' || initcap(operation) || ' Speed = ' || speed || ' GB/sec', 'Traceback (most recent call last):')),
    '2026-01-0' || day);
SELECT ingest(sweep(:'dir' || '/' || disk, 1, operation, depth, speed))
FROM (VALUES ('nvme0', 8, 3), ('nvme0', 16, 5), ('nvme1', 8, 2), ('nvme1', 16, 1)) AS t (disk, depth, speed),
    unnest('{read,write}'::text[]) AS operation \g /dev/null
\set best '''SELECT testbed, queue_depth, read_speed, write_speed FROM aio_best_settings ORDER BY 1'''
SELECT is(shown(:best), 'nvme0|16|5|5 / nvme1|8|2|2', 'the best settings of each testbed');
SELECT is(shown($$SELECT rank, config FROM aio_stored_ranking WHERE testbed = 'nvme0' ORDER BY rank$$),
    shown('SELECT rank, config FROM aio_ranking($1)', :'dir' || '/nvme0'), 'are ranked as aio_ranking does');
SELECT ingest(sweep(:'dir' || '/nvme0', 2, 'write', 16, NULL)) \g /dev/null
SELECT is(shown(:best), 'nvme0|8|3|3 / nvme1|8|2|2', 'settings whose latest run failed drop out');
SELECT is(shown($$SELECT status, benchmark, problem FROM benchlog_problems WHERE format = 'aio'$$),
    'failed|write|the benchmark failed', 'and are a problem');
SELECT ingest(sweep(:'dir' || '/nvme0', 3, 'write', 16, 4)) \g /dev/null
SELECT is(shown(:best), 'nvme0|16|5|4 / nvme1|8|2|2', 'until they work again');

-- TorchBench. The last night of each lacks a test.
SELECT put(format('%s/tb/%s/%s.json', :'dir', folder, 9 - day), json_build_object(
    'machine_info', json_build_object('pytorch_version', '2.1.0.dev2023030' || day),
    'benchmarks', json_agg(json_build_object('name', name, 'stats', json_build_object('mean', seconds, 'median', seconds))))::text)
FROM unnest('{a,b}'::text[]) AS folder, generate_series(1, 3) AS day, unnest('{alexnet,vgg16,BERT_pytorch}'::text[]) AS model,
    unnest('{train,eval}'::text[]) AS test, unnest('{cpu-jit,cpu-eager,cuda-jit,cuda-eager}'::text[]) AS way,
    format('test_%s[%s-%s]', test, model, way) AS name, ascii(md5(folder || day || name)) AS seconds
WHERE (day, name) <> (3, 'test_eval[vgg16-cuda-eager]')
GROUP BY folder, day \g /dev/null
SELECT ingest(:'dir' || '/tb') \g /dev/null
SELECT benchlog_set_baseline(run_of('2023-03-01', 'a'), for_testbed => 'b') \g /dev/null
\set columns 'SELECT series, build_date, name, round(score::numeric, 6) AS score, round(normalized_score::numeric, 6), tests, tests_missing'
CREATE VIEW swept AS :columns FROM torchbench_sweep(:'dir' || '/tb', :'dir' || '/tb/a/8.json');
CREATE VIEW kept AS :columns FROM torchbench_scores;
SELECT is((SELECT count(*) FROM kept), 36::bigint, 'a total and five subscores for each night');
SELECT bag_eq('TABLE kept', 'TABLE swept', 'torchbench_scores equals torchbench_sweep');
INSERT INTO torchbench_extra_models (model, category, task) VALUES ('vgg16', 'NEW', 'NEW');
SELECT bag_eq('TABLE kept', 'TABLE swept', 'also after an edit of the models');

INSERT INTO benchlog_import (format, testbed, benchmark, params, value, better, time)
SELECT 'torchbench', 'c', 'alexnet', '{"test": "eval", "device": "cpu", "mode": "eager"}', value, 'lower', make_date(2026, 1, day::integer)
FROM unnest('{1e-10,1e308}'::float8[]) WITH ORDINALITY AS t (value, day);
SELECT is(shown($$SELECT score, tests_missing FROM torchbench_scores WHERE (series, name) = ('c', 'total') ORDER BY time$$),
    '1000|0 / null|1', 'an absurd time is missing, and fails no load');
SELECT benchlog_delete_run(run_of('2023-03-01', 'a')) \g /dev/null
SELECT is_empty('TABLE loose_ends', 'a deleted baseline leaves nothing behind');
