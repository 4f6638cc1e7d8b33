-- A value in its base unit is the double nearest to the decimal that was printed.
SELECT is(count(*) FILTER (WHERE m.value = (m.benchmark::numeric * factor)::float8), 3000::bigint, printed)
FROM (VALUES ('ps', 1e-12), ('ns', 1e-9), ('us', 1e-6), ('ms', 1e-3), ('min', 60), ('GB/s', 1e9),
             ('TFLOP/s', 1e12), ('MiB/s', 1048576), ('ops/ms', 1e3)) AS u (printed, factor),
    benchlog_parse((
        SELECT json_agg(json_build_object('name', number::text, 'unit', printed, 'value', number))::text
        FROM generate_series(1, 1000) AS i, unnest(ARRAY[i * 0.1, i * 917.443, i * -0.000731]) AS number)) AS m
GROUP BY printed;

SELECT is(shown('SELECT value, detail FROM benchlog_parse($1)', lines('sort   time:   [998.7 us 4.2 ms 1.1 s]')),
          '0.0042|{"lower": 0.0009987, "upper": 1.1}', 'bounds in other units');
SELECT is(shown($$SELECT value FROM benchlog_parse($1) WHERE better IS NULL$$,
                lines('Benchmark  Time  CPU  Iterations', 'BM_a  1 ns  1 ns  9 misses=4.2m hits=1.001k')),
          '0.0042 / 1001', 'counters with a scale');
