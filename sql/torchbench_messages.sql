-- What users read when a score is in doubt.
\pset tuples_only on
\pset format unaligned
\set SHOW_CONTEXT never
\set good '{"benchmarks": [{"name": "test_eval[mine-cpu]", "stats": {"mean": 1, "median": 1}}]}'
\set zero '{"benchmarks": [{"name": "test_eval[mine-cpu]", "stats": {"mean": 0, "median": 0}}]}'

SELECT * FROM torchbench_score(:'good', :'good') WHERE name = 'total';
INSERT INTO torchbench_extra_models VALUES ('mine', 'NLP', 'TRANSLATION');
SELECT * FROM torchbench_score(:'zero', :'good') WHERE name = 'total';
SELECT * FROM torchbench_score(:'good', :'good', 'v3');
SELECT * FROM torchbench_score(:'good', '{"benchmarks": []}');
DELETE FROM torchbench_extra_models;
