-- The common shape, detection, units and numbers.
CREATE FUNCTION fixture(name text) RETURNS text RETURN pg_read_file(:'fixtures' || '/core/' || name);

SELECT is(shown(format($$SELECT format, benchmark, params, labels, metric, value, unit, better, step, summary, scored
                         FROM benchlog_parse($1, NULL, %L) WHERE metric = %L LIMIT 1$$, path, metric), log),
          expected, name)
FROM (VALUES
    (fixture('gpu_perf.txt'), 'x1.txt', 'images_per_second',
     'gpu_perf|ResNet50|{"model": "resnet50", "train": false, "device": 0, "precision": "float16"}|'
     '{"testbed": "Acme X1 24GB"}|images_per_second|1200|images/s|higher|0|median|true', 'gpu_perf'),
    (lines($$Namespace(model='m')$$, 'Iteration 0, 1.00 images/s in 2.000s.'), 'x1_2026-01-02.txt', 'seconds',
     'gpu_perf|m|{"model": "m"}|{"testbed": "x1"}|seconds|2|s|lower|0|median|false', 'with no title or hardware'),
    (fixture('maxtext.log'), 'out.txt', 'ar_throughput',
     'maxtext|tiny-1b|{"section": "autoregressive", "global_batch_size": 32}|{}|ar_throughput|2000|tokens/s|higher|'
     'null|median|true', 'maxtext'),
    (fixture('maxtext_results.json'), 'llama_20260102.log', 'prefill_step_average_time',
     'maxtext|llama|{"section": "prefill", "prefill_length": 128}|{}|prefill_step_average_time|0.008|s|lower|'
     'null|median|true', 'with no model'),
    (fixture('maxtext_training.log'), 'testbed=v5e/lr=0.1/out.txt', 'loss',
     'maxtext_training|tiny-1b|{"lr": 0.1, "per_device_batch_size": 4}|{"lr": "0.1", "testbed": "v5e"}|'
     'loss|10.875|null|lower|0|last|false', 'maxtext_training, under labelled folders'),
    (fixture('pimsim.log'), 'out.txt', 'average_latency',
     'pimsim|lenet.json|{"mode": 0, "variant": "original", "config_file": "chips/mesh: wide.json"}|{}|'
     'average_latency|4e-05|s|lower|null|median|true', 'pimsim'),
    (fixture('aio.txt'), 'nvme0_20260102/_aio_bench_logs/_aio_bench_read_logs/out.txt', 'speed',
     'aio|read|{"loops": 1, "buffer": "cpu", "io_size": 419430400, "block_size": 262144, "num_threads": 4, '
     '"queue_depth": 16, "num_processes": 2, "single_submit": false, "overlap_events": false}|{"testbed": "nvme0"}|'
     'speed|3355443200|B/s|higher|null|median|true', 'aio'),
    (fixture('torchbench.json'), 'a100/2023-05-06/1.json', 'time',
     'torchbench|resnet18|{"mode": "jit", "test": "eval", "device": "cuda"}|{"commit": "abc123", "testbed": "a100"}|'
     'time|0.25|s|lower|null|median|true', 'torchbench')
) AS t (log, path, metric, expected, name);

SELECT is(shown($$SELECT samples, detail, context ->> 'host', observed_at AT TIME ZONE 'UTC'
                  FROM benchlog_parse($1) LIMIT 1$$, fixture('torchbench.json')),
    '[0.125,0.125,0.5]|{"max": 0.5, "min": 0.125, "median": 0.125}|ci-7f3a|2023-03-04T00:00:00',
    'samples, detail, context and time');
SELECT is(shown($$SELECT value, status FROM benchlog_parse($1, 'pimsim')$$, 'average latency: 0 ms'),
          '0|incomplete', 'the value of a run that went wrong stays as printed');

SELECT is(shown('SELECT benchmark FROM benchlog_parse(''AR throughput: 1.0 tokens/second'', NULL, $1)', file), stem, file)
FROM (VALUES ('a/llama-7b.log.zst', 'llama-7b'), ('20260102_030405_llama.log', 'llama'),
             ('llama-2026-01-02T03:04:05Z.log', 'llama'), ('llama_1767323045.log', 'llama'),
             ('llama_4096.log', 'llama_4096'), ('20260102.log', 'maxtext')) AS t (file, stem);

SELECT is(ARRAY[benchlog_detect(fixture(file)), benchlog_detect(repeat(E'noise\n', 50000) || fixture(file)),
                benchlog_detect(convert_to(fixture(file), 'UTF8'))],
          array_fill(format, '{3}'), 'detects ' || file)
FROM pg_ls_dir(:'fixtures' || '/core') AS file, substring(file, '^maxtext_training|^gpu_perf|^[a-z]+') AS format;
SELECT is(benchlog_detect('{"a": "pytorch_version"}'), NULL, 'a signature alone is no result file');
SELECT is(shown('SELECT format, count(*) FROM benchlog_parse($1) GROUP BY 1 ORDER BY 1',
                fixture('gpu_perf.txt') || fixture('aio.txt')), 'aio|4 / gpu_perf|8', 'two tools in one log');
SELECT ok(array_agg(format) @> '{gpu_perf,maxtext,maxtext_training,pimsim,aio,torchbench}', 'the list of formats')
FROM benchlog_formats WHERE has_own_rows;
SELECT is_empty('SELECT * FROM benchlog_parse(NULL::text)', 'a NULL log has no rows');

SELECT is(benchlog_pretty(value, unit), expected, coalesce(expected, 'NULL'))
FROM (VALUES (6.74e-8, 's', '67.4 ns'), (999.7, 'us', '1 ms'), (4000, 's', '4000 s'), (0, 's', '0 s'),
             (-0.0025, 's', '-2.5 ms'), (1.5e9, 'B/s', '1.5 GB/s'), (1, 'KiB', '1 KiB'), (3.5, 'mW', '3.5 mW'),
             (1234567, 'tokens/s', '1.23M tokens/s'), (2380.08, 'images/s', '2380 images/s'), (0.5, NULL, '0.5'),
             ('Infinity'::float8, 's', 'Infinity s'), (NULL, 's', NULL)) AS t (value, unit, expected);

-- Random digits, the shortest forms of random doubles, and the edges of the fast path.
SELECT setseed(0.5) AS unused \gset
CREATE TABLE numbers AS
SELECT row_number() OVER () AS iteration, number FROM (
    SELECT round((random() * 10 ^ (i % 12))::numeric + random()::numeric / 1e10, i % 23)::text
    FROM generate_series(1, 100000) AS i
    UNION ALL
    SELECT ((random() - 0.5) * 10 ^ (i % 40 - 20))::text FROM generate_series(1, 100000) AS i
    UNION ALL
    SELECT unnest('{0,-0.0,0.000,007.50,9007199254740993,9007199254740993.000,9999999999999999999,4503599627370497.5,
                    18446744073709551616.5,0.00000000000000000000001,1.7976931348623157e308,5e-324,inf,-inf,nan}'::text[])
) AS n (number);
SELECT is(array_agg(number) FILTER (WHERE float8send(images_per_second) IS DISTINCT FROM float8send(number::float8)),
          NULL, 'numbers are read as float8 reads them, bit for bit')
FROM numbers LEFT JOIN parse_gpu_perf(
    (SELECT string_agg(format(E'Iteration %s, %s images/s in 1s.\n', iteration, number), '') FROM numbers)) USING (iteration);

CREATE TABLE zoned AS SELECT lines('2026-01-01T12:00:00+09:00 BenchmarkEast-2 10 5 ns/op', '2026-01-01T12:00:00+09:00 PASS',
    '2026-01-01T12:00:00-08:00 goos: linux', '2026-01-01T12:00:00-08:00 BenchmarkWest-2 10 6 ns/op') AS log;
INSERT INTO benchlog_inbox (source_file, content) SELECT 'zones.log', convert_to(log, 'UTF8') FROM zoned;
SELECT is(shown($$SELECT benchmark, time AT TIME ZONE 'UTC' FROM benchlog_results ORDER BY 1$$),
          'BenchmarkEast|2026-01-01T03:00:00 / BenchmarkWest|2026-01-01T20:00:00', 'timestamps that differ only in their zone are different times');
