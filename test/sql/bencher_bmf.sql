SELECT pg_read_file(:'fixtures' || '/bencher_bmf/measures.json') AS log \gset

SELECT results_eq(
    format('SELECT benchmark, metric, value, unit, better, scored, detail FROM benchlog_parse(%L)', :'log'),
    $$VALUES ('parse::small', 'latency', 2.5e-6::float8, 's', 'lower', true, '{"lower": 1e-7, "upper": 1e-7}'::jsonb),
             ('parse::small', 'throughput', 400000, 'ops/s', 'higher', false, NULL),
             ('binary', 'file-size', 4096, 'B', 'lower', true, NULL),
             ('binary', 'Max Bytes', 9, NULL, NULL, false, NULL)$$,
    'Bencher''s own measures have units, and bounds are as written');
SELECT is(benchlog_detect(log), format, log)
FROM (VALUES ('{"a":{"b":{"lower_value":1,"upper_value":3,"value":2}}}', 'bencher_bmf'),
             ('{"a": {"b": {"value": 2}}, "version": 1}', NULL),
             ('{"a": {"b": {"value": 2}, "c": {"value": "3"}}}', NULL),
             ('{"a": {"value": 2}}', NULL)) v(log, format);
SELECT tap.survives_rewriting(:'log');
