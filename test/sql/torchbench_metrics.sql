\set path :fixtures '/torchbench_metrics/metrics-20260203040506.json'
CREATE TABLE m AS SELECT * FROM benchlog_read(:'path');

SELECT results_eq(
    $$SELECT benchmark, params - 'userbenchmark', metric, value, unit, scored, status FROM m$$,
    $$VALUES ('tiny', '{"test": "eval", "device": "cuda"}'::jsonb, 'latency', 0.0125::float8, 's', true, 'ok'),
             ('tiny', '{"test": "eval", "device": "cuda"}', 'gpu_peak_mem', 2 ^ 29, 'B', false, 'ok'),
             ('tiny', '{"test": "eval", "device": "cuda", "bs": 8, "extra_args": "[''--a'', '', metric=b'']"}',
              'latency', NULL, 's', true, 'failed'),
             ('tiny', '{"test": "eval", "device": "cuda", "extra_args": "--accuracy"}', 'accuracy', 1, NULL, false, 'ok'),
             ('tiny', '{"test": "eval", "device": "cuda"}', 'memleak', 0, NULL, false, 'ok'),
             ('tiny_net', '{"test": "train", "device": "cuda", "mode": "eager"}', 'latency', 0.25, 's', true, 'ok'),
             ('tiny_net', '{"test": "train", "device": "cuda", "mode": "eager"}', 'cpu_peak_mem', 2 ^ 30, 'B', false, 'ok'),
             ('tiny-net', '{"test": "eval"}', 'iter_throughputs', 15, 'samples/s', false, 'ok'),
             ('test_bench', '{}', 'v3_score', 1010.5, NULL, false, 'ok')$$,
    'three kinds of key; a message is a failure, and a test that does not apply has no row');
SELECT results_eq(
    $$SELECT DISTINCT format, labels, observed_at FROM m$$,
    $$VALUES ('torchbench_metrics', '{"commit": "0a1b2c3d", "testbed": "Some GPU"}'::jsonb,
              '2026-02-03 04:05:06Z'::timestamptz)$$,
    'the time is in the file''s name');
SELECT is(min(observed_at), '2026-01-30Z', 'a nightly build''s date comes first')
FROM benchlog_parse(replace(pg_read_file(:'path'), 'a0+git0a1b2c3', '.dev20260130'), NULL, :'path');
SELECT tap.survives_rewriting(pg_read_file(:'path'));
