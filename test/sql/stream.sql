SELECT pg_read_file(:'fixtures' || '/stream/openmp.log') AS log \gset

SELECT is(tap.shown(
    $$SELECT benchmark, value / 1e9, unit, status FROM benchlog_parse($1)
      WHERE scored$$,
    :'log'),
    'Copy|40|B/s|ok / Scale|32|B/s|ok / Add|30|B/s|ok / Triad|24|B/s|ok',
    'rates');

SELECT is(tap.shown(
    $$SELECT value, detail, params FROM benchlog_parse($1)
      WHERE benchmark = 'Add' AND metric = 'time'$$,
    :'log'),
    '0.0085|{"max": 0.009, "min": 0.008}|{"threads": 4, "array_size": 10000000, "repetitions": 10, "bytes_per_element": 8}',
    'times and parameters');

SELECT is(tap.shown(
    $$SELECT value::float4 FROM benchlog_parse($1)
      WHERE scored$$,
    tap.lines(
        'Function  Rate (GB/s)  Avg time  Min time  Max time',
        'Triad:  2.5000  1.1000  1.0000  1.2000',
        'Solution Validates',
        'Minimum Triad GB/s 2.400000')),
    '2.5e+09',
    'the unit of HPC Challenge, and its further lines');

SELECT is(tap.shown(
    $$SELECT count(*) FROM benchlog_parse($1)$$,
    replace(:'log', 'Best Rate MB/s', 'Rate (MB/s)')),
    '8',
    'an older header');

SELECT is(tap.shown(
    $$SELECT DISTINCT status FROM benchlog_parse($1) ORDER BY 1$$,
    replace(:'log', 'Solution Validates', 'Failed Validation')),
    'failed',
    'failed validation');

SELECT is(tap.shown(
    $$SELECT DISTINCT status FROM benchlog_parse($1) ORDER BY 1$$,
    split_part(:'log', 'Solution', 1)),
    'incomplete',
    'no validation');

SELECT is(tap.shown(
    $$SELECT DISTINCT benchmark FROM benchlog_parse($1)
      WHERE status = 'failed' ORDER BY 1$$,
    replace(:'log', '40000.0', 'inf')),
    'Copy',
    'an infinite rate');

SELECT is(benchlog_detect(tap.lines('Function  MBytes/sec  Min (sec)  Max  Average',
                                    'Copy  5000.0  0.1  0.2  0.1')), NULL, 'BabelStream is another tool');

SELECT is(tap.shown($$SELECT value::float4, params, labels, context -> 'hosts', status FROM benchlog_parse($1) WHERE scored$$, log),
          expected, name)
FROM (VALUES
    (tap.lines('Device Selected 1: "Acme X2"', ' STREAM Benchmark implementation in CUDA', ' Array size (float)=500*4*8 (1 MB)',
               'Function  Rate (MB/s)  Avg time  Min time  Max time', 'Triad:  2000.0  0.2  0.1  0.3', 'Killed'),
     '2e+09|{"array_size": 500, "bytes_per_element": 4}|{"testbed": "Acme X2"}|null|ok', 'a port to GPUs is finished without validation'),
    (tap.lines(' STREAM Benchmark implementation in CUDA on device 0 of box', ' Device name: Acme X2',
               ' Array size (double precision) = 64.5 MB', ' using 192 threads per block, 9 blocks',
               'Function  Rate (GiB/s)  Avg time(s)  Min time(s)  Max time(s)', 'Copy:  1.0  0.2  0.1  0.3'),
     '1.0737418e+09|{"array_mb": 64.5, "bytes_per_element": 8, "threads_per_block": 192}|{"testbed": "Acme X2"}|["box"]|incomplete',
     'a run that stops before its last kernel is incomplete'),
    (tap.lines('STREAM version $Revision: 5.10 $', 'This system uses 8 bytes per array element.'),
     'null|{"bytes_per_element": 8}|{}|null|incomplete', 'a run that gives no table is incomplete')
) AS t (log, expected, name);
