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

SELECT pg_read_file(:'fixtures' || '/go_bench/events.jsonl') AS events \gset
SELECT is(tap.shown($$SELECT benchmark, params ->> 'sep', metric, value::float4, status FROM benchlog_parse($1)$$, :'events'),
    'BenchmarkSplit|<|time|2.505e-07|ok / BenchmarkSplit|<|memory|16|ok / BenchmarkTrim|null|time|1.225e-08|ok / '
    'BenchmarkBroken|null|time|null|failed',
    'go test -json, where a name and its figures may be two events');
SELECT is(tap.shown(
    $$SELECT DISTINCT params - 'sep', labels, observed_at AT TIME ZONE 'UTC' FROM benchlog_parse($1)$$, :'events'),
    '{"pkg": "example.com/demo/a", "goos": "linux", "goarch": "arm64", "gomaxprocs": 4}|{"testbed": "Demo CPU"}|'
    '2026-03-04T04:06:01.123456',
    'events give the series that plain text does, and a time');

SELECT is(tap.shown($$SELECT context - 'hosts' - 'rank' FROM benchlog_parse($1)$$,
                    regexp_replace(tap.lines('goos: linux', 'key1: x', 'sse4: level: high', 'note: a1: b', 'BenchmarkA-2 10 5 ns/op'),
                                   '^(?=.)', prefix, 'gn')),
          '{"key1": "x", "note": "a1: b", "sse4": "level: high"}',
          format('a configuration key may end in a digit, behind the prefix "%s"', prefix))
FROM unnest(ARRAY['', 'node1: ', '3: ', '2026-01-02T03:04:05Z ', '[rank0]: node7: ']) AS prefix;
