SELECT pg_read_file(:'fixtures' || '/go_bench/packages.log') AS log \gset
SELECT pg_read_file(:'fixtures' || '/go_bench/verbose.log') AS verbose \gset

SELECT is(tap.shown(
    $$SELECT metric, value::float4, better, scored FROM benchlog_parse($1)
      WHERE params->>'parts' = '4'$$,
    :'verbose'),
    'time|4.448e-08|lower|true / throughput|8.993e+07|higher|false / memory|3|lower|false / '
    'allocations|1|lower|false',
    'units');

SELECT is(tap.shown(
    $$SELECT DISTINCT params - 'goos' - 'goarch' FROM benchlog_parse($1)
      WHERE benchmark = 'BenchmarkJoin' ORDER BY 1$$,
    :'log'),
    '{"pkg": "example.com/demo/b", "gomaxprocs": 2} / '
    '{"pkg": "example.com/demo/a", "parts": 4, "gomaxprocs": 2} / '
    '{"pkg": "example.com/demo/a", "parts": 64, "gomaxprocs": 2}',
    'packages and parts of the name are parameters');

SELECT is(tap.shown(
    $$SELECT benchmark, metric, value::float4, status FROM benchlog_parse($1)
      WHERE benchmark <> 'BenchmarkJoin'$$,
    :'log'),
    'BenchmarkChatty|time|1.645e-07|ok / BenchmarkChatty|time|1.757e-07|ok / '
    'BenchmarkCustom|hops/op|7|ok / BenchmarkCustom|hops/op|7|ok / '
    'BenchmarkBroken|time|null|failed',
    'output between a name and its figures, no ns/op, and a failure');

SELECT is(tap.shown(
    $$SELECT benchmark, params FROM benchlog_parse($1)$$,
    tap.lines(
        'BenchmarkA/n=1/n=2/x-4  5  1.0 ns/op')),
    'BenchmarkA/n=2/x|{"n": 1, "gomaxprocs": 4}',
    'a key that repeats stays in the name');

SELECT is(tap.shown(
    $$SELECT context, labels FROM benchlog_parse($1)$$,
    tap.lines(
        'commit: 1a2b3c4d',
        'goos: linux',
        'cpu: Demo',
        'note: cold',
        'BenchmarkA  5  1.0 ns/op')),
    '{"cpu": "Demo", "note": "cold", "commit": "1a2b3c4d"}|{"commit": "1a2b3c4d", "testbed": "Demo"}',
    'configuration');

SELECT is(tap.shown(
    $$SELECT benchmark, status FROM benchlog_parse($1)$$,
    E'goarch: amd64\nBenchmarkA-2   \tpanic: boom\n'),
    'BenchmarkA|failed',
    'a panic');

SELECT is(tap.shown(
    $$SELECT benchmark FROM benchlog_parse($1)$$,
    tap.lines(E'BenchmarkSkipped-4 \t       0\t         0 ns/op', E'BenchmarkRun-4 \t     100\t        12 ns/op')),
    'BenchmarkRun',
    'no iterations are no result');
