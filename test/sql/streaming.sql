-- The scan that stands in for Function Scan gives the same answers, in bounded memory.
CREATE FUNCTION iterations(count integer) RETURNS text
RETURN (SELECT string_agg(format(E'Namespace(model=''m%s'')\nIteration %s, %s.50 images/s in 1.000s.\n', i / 2, i, i), '')
        FROM generate_series(1, count) AS i);
CREATE TABLE logs AS SELECT id, iterations(id) AS log FROM generate_series(0, 5) AS id;
ANALYZE logs;
SELECT quote_literal(iterations(4)) AS four, write_file(:'dir' || '/long.txt', iterations(300000)) AS long \gset

-- PL/pgSQL keeps the executor's own scan.
CREATE FUNCTION stored(log text) RETURNS SETOF gpu_perf_row LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT (parse_gpu_perf(log)).*;
END $$;
CREATE FUNCTION plan_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    plan text;
BEGIN
    EXECUTE 'EXPLAIN (VERBOSE, FORMAT YAML) ' || query INTO plan;
    RETURN plan;
END $$;

CREATE TABLE queries AS SELECT name, streams, replace(query, 'FOUR', :'four') AS query
FROM (VALUES
    ('no columns', true, 'SELECT count(*) FROM f(FOUR)'),
    ('a condition on a column that is not shown', true, 'SELECT model FROM f(FOUR) WHERE iteration > 2'),
    ('a lateral join', true, 'SELECT id, model, iteration FROM logs, f(log) WHERE iteration <> id'),
    ('a lateral outer join', true, 'SELECT id, g.params FROM logs LEFT JOIN f(log) AS g ON iteration > 2'),
    ('a lateral limit', true, 'SELECT id, g.* FROM logs, LATERAL (SELECT * FROM f(log) LIMIT 2) AS g'),
    ('one call feeding another', true, 'SELECT a.model, b.line FROM f(FOUR) AS a, f(iterations(a.iteration)) AS b'),
    ('a join', true, 'SELECT id, model FROM logs JOIN f(FOUR) ON iteration = id'),
    ('a join with itself', true, 'SELECT a.line, b.line FROM f(FOUR) AS a JOIN f(FOUR) AS b USING (model)'),
    ('a full join', true, 'SELECT id, model FROM logs FULL JOIN f(FOUR) ON iteration = id + 2'),
    ('an expression below an outer join', true,
     'SELECT id, x FROM logs LEFT JOIN (SELECT iteration, coalesce(device, model) AS x FROM f(FOUR)) AS g ON iteration = id'),
    ('NOT IN', true, 'SELECT id FROM logs WHERE id NOT IN (SELECT iteration FROM f(FOUR))'),
    ('EXISTS', true, 'SELECT id FROM logs WHERE EXISTS (SELECT FROM f(log) WHERE iteration = 3)'),
    ('a subquery on each log', true, 'SELECT id, (SELECT max(model) FROM f(log)) FROM logs'),
    ('a subquery on one log', false, 'SELECT id, (SELECT model FROM f(FOUR) WHERE iteration = id) FROM logs'),
    ('a subquery as the argument', true, 'SELECT id, model FROM logs AS l, f((SELECT log FROM logs WHERE id = l.id - 1))'),
    ('UNION ALL', true, 'SELECT g.* FROM (SELECT * FROM f(FOUR) UNION ALL SELECT * FROM f(FOUR)) AS g WHERE line > 2'),
    ('whole rows', true, 'SELECT g, to_jsonb(g), line FROM f(FOUR) AS g'),
    ('whole rows in an outer join', true, 'SELECT id, g FROM logs LEFT JOIN f(FOUR) AS g ON iteration = id'),
    ('a window', true, 'SELECT lag(model) OVER (), params FROM f(FOUR)'),
    ('WITH ORDINALITY', false, 'SELECT ordinality, model FROM f(FOUR) WITH ORDINALITY'),
    ('FOR UPDATE', false, 'SELECT id, model FROM logs, f(log) FOR UPDATE OF logs'),
    ('the select list', false, 'SELECT id, f(log) FROM logs'),
    ('the select list, left early', false, 'SELECT id, (SELECT f(log) LIMIT 1) FROM logs')
) AS q (name, streams, query);
CREATE VIEW comparisons AS
SELECT name, streams, replace(query, ' f(', ' parse_gpu_perf(') AS ours, replace(query, ' f(', ' stored(') AS theirs
FROM queries;
CREATE FUNCTION compare(setting text) RETURNS SETOF text BEGIN ATOMIC
    SELECT is(shown(format('SELECT q::text FROM (%s) AS q ORDER BY 1', ours)),
              nullif(shown(format('SELECT q::text FROM (%s) AS q ORDER BY 1', theirs)), ''), name || setting)
    FROM comparisons;
END;

SELECT is(plan_of(ours) LIKE '%Custom Scan%', streams, 'the plan for ' || name) FROM comparisons;
SELECT compare('');
SET enable_hashjoin = off;
SELECT compare(', without hash joins');
SET enable_mergejoin = off;
SET enable_material = off;
SELECT compare(', in nested loops');
RESET enable_hashjoin;
RESET enable_mergejoin;
RESET enable_material;

SET plan_cache_mode = force_generic_plan;
PREPARE total(text) AS SELECT sum(iteration)::integer FROM parse_gpu_perf($1);
SELECT results_eq(format('EXECUTE total(%L)', log), ARRAY[id * (id + 1) / 2], 'a prepared statement')
FROM logs WHERE id > 3;
RESET plan_cache_mode;

SELECT is(shown($$SELECT count(*) FROM (VALUES ('aio'), ('gpu_perf'), (NULL), ('pimsim')) AS v (name),
                  benchlog_parse($1, name)$$, iterations(4)), '16', 'a format that changes from row to row');

BEGIN;
DECLARE scrolling SCROLL CURSOR FOR SELECT iteration FROM parse_gpu_perf(:four);
FETCH LAST FROM scrolling \gset last_
FETCH PRIOR FROM scrolling \gset prior_
DECLARE held CURSOR WITH HOLD FOR SELECT iteration FROM parse_gpu_perf(:four);
FETCH held \gset
COMMIT;
FETCH held \gset held_
SELECT is(ARRAY[:last_iteration, :prior_iteration, :held_iteration], '{4,3,2}', 'cursors scroll, and outlive a commit');

BEGIN;
DECLARE long NO SCROLL CURSOR FOR SELECT * FROM read_gpu_perf(:'long');
CREATE VIEW memory AS SELECT sum(total_bytes) AS bytes FROM pg_backend_memory_contexts;
SAVEPOINT opening;
MOVE 50000 FROM long;
ROLLBACK TO opening;
SELECT bytes AS early FROM memory \gset
MOVE 249990 FROM long;
SELECT cmp_ok(bytes - :early, '<', 4e6, 'memory does not grow with the log') FROM memory;
FETCH long \gset
SELECT is(:iteration, 299991, 'a cursor keeps its file past a rollback to a savepoint');
COMMIT;

SET work_mem = '64kB';
SET temp_file_limit = 0;
SELECT is(shown('SELECT count(params) FROM read_gpu_perf($1)', :'long'), '300000', 'no temporary files');
SELECT is(shown('SELECT count(*) FROM read_gpu_perf($1) JOIN logs ON id = iteration', :'long'), '5', 'a join needs no temporary files');
SELECT throws_ok(format('SELECT count(*) FROM read_gpu_perf(%L) WITH ORDINALITY', :'long'), '53400', NULL,
                 'Function Scan needs temporary files for the same log');
RESET temp_file_limit;

SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
ALTER TABLE logs SET (parallel_workers = 2);
SET parallel_leader_participation = off;
\set parallel 'SELECT sum(iteration) FROM logs, parse_gpu_perf(log)'
SELECT matches(plan_of(:'parallel'), 'Gather.*Custom Scan', 'workers can stream');
SELECT is(shown(:'parallel'), '35', 'streaming workers give the right sum');

SET benchlog.enable_streaming_scan = off;
SELECT alike(plan_of('SELECT * FROM parse_gpu_perf(' || quote_literal(iterations(4)) || ')'), '%Node Type: "Function Scan"%',
             'with benchlog.enable_streaming_scan off, the planner keeps its Function Scan');
SELECT is(count(*), 4::bigint, 'the Function Scan returns every row') FROM parse_gpu_perf(iterations(4));
