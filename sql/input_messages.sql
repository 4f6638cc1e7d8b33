-- What users read when a log or a path is bad.
\pset tuples_only on
\pset format unaligned

-- Warnings: the rest of the log is read.
SELECT count(*) FROM parse_gpu_perf(E'Iteration 0, 1.00 images/s in 1.000s.\nIteration 1, 2.0\nIteration 2, x images/s\n', 'a.txt');
SELECT count(*) FROM parse_maxtext('AR global batch size: 9');
SELECT count(*) FROM benchlog_parse('\x0aff0a'::bytea || 'AR throughput: 1.000 tokens/second'::bytea);
SELECT count(*) FROM parse_maxtext(E'{"autoregressive": {"step_in_ms": 1.5}}\n{"autoregressive": {"step');
SELECT count(*) FROM benchlog_parse('PrefixCaching results:'::text);

-- Errors.
SELECT * FROM benchlog_parse('hello'::text);
SELECT * FROM benchlog_parse('\x680069000a00'::bytea);
SELECT * FROM benchlog_parse('\x68'::bytea, encoding => 'runes');
SELECT * FROM benchlog_parse('\x1f8b0800'::bytea, source_file => 'a.gz');
SELECT * FROM parse_torchbench(E'{"benchmarks": [\n{"name"');
SELECT * FROM parse_torchbench('{"a": 1}');
SELECT * FROM parse_torchbench(repeat('{"a":', 101));
SELECT * FROM read_aio('no/such/folder');
SELECT * FROM raptor_latency_artifact('pg_twophase');

CREATE ROLE regress_benchlog_reader;
GRANT EXECUTE ON FUNCTION read_aio TO regress_benchlog_reader;
SET ROLE regress_benchlog_reader;
SELECT * FROM read_aio('a');
RESET ROLE;
DROP OWNED BY regress_benchlog_reader;
DROP ROLE regress_benchlog_reader;
