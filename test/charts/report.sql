-- What the report's tests add to the example history.

-- Long names, commits from git describe, a rate that falls 20 times, and times that double and rise again.
INSERT INTO benchlog_import (suite, testbed, branch, benchmark, metric, unit, better, "time", commit, value, labels, context)
SELECT 'api', 'ci', 'main', 'com.example.gateway.routing.RequestRoutingBenchmark.measureWithManyConcurrentKeepAliveConnections' || name,
    metric, unit, better, current_date - 60 + night, format('v2.6.0-rc1-%s-g%s', night, left(md5(night::text), 9)),
    CASE WHEN night < 30 THEN 1 WHEN night >= 36 AND name = 'Login' THEN factor * 1.4 ELSE factor END * level * (1 + (night * 7 % 5 - 2) * 0.001),
    '{"repository": "https://user:word@example.org/us/api.git"}',
    (SELECT jsonb_object_agg('library_' || i, repeat('9.', 40) || (night >= 30)::integer) FROM generate_series(1, 6) AS i)
FROM generate_series(0, 59) AS night, (VALUES
    ('Login', 'time', 's', 'lower', 0.2, 2), ('Search', 'time', 's', 'lower', 0.3, 2), ('Upload', 'rate', 'ops/s', 'higher', 800, 0.05)
) AS benchmarks (name, metric, unit, better, level, factor);

-- A serving sweep on 12 machines, of which the last by name is the fastest.
INSERT INTO benchlog_import (suite, testbed, benchmark, params, metric, unit, better, value)
SELECT 'serve', 'box-' || box, 'chat', jsonb_build_object('clients', clients), metric, unit, better, value
FROM generate_series(1, 12) AS box, unnest('{1,4,16,64}'::integer[]) AS clients, LATERAL (VALUES
    ('rate', 'tokens/s', 'higher', round((100 + 10 * box) * sqrt(clients))),
    ('latency', 's', 'lower', (10 + clients + box * 7 % 12) / 1000.0)
) AS metrics (metric, unit, better, value);

-- Each pair of eight hosts, of which n3 is slow.
INSERT INTO benchlog_import (suite, benchmark, metric, unit, better, value, context, source_file)
SELECT 'links', 'pair', 'bandwidth', 'B/s', 'higher', CASE WHEN 3 IN (a, b) THEN 6e9 ELSE 10e9 END * (1 + (a * 3 + b) % 5 * 0.002),
    jsonb_build_object('hosts', ARRAY['n' || a, 'n' || b]), format('n%s-n%s.log', a, b)
FROM generate_series(1, 8) AS a, generate_series(a + 1, 8) AS b;
