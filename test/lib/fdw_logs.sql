-- Logs and helpers for the tests of foreign tables.
\set gpu :dir/gpu
\set rack_a :gpu/rack=a

-- A GPU log whose runs have 100 iterations each. Its figures add up exactly in any order.
CREATE FUNCTION gpu_log(runs int) RETURNS text RETURN (
    SELECT string_agg(CASE WHEN step = 0
        THEN format(E'Namespace(model=''net%s'', precision=''fp%s'', train=%s)\n',
                    run % 3, 16 << run % 2, (ARRAY['True', 'False', 'None'])[run % 3 + 1])
        ELSE format(E'Iteration %s, %s.25 images/s in 0.%ss.\n', step, 900 + run * step % 97,
                    125 * (1 + step % 7)) END, '' ORDER BY run, step)
    FROM generate_series(1, runs) AS run, generate_series(0, 100) AS step);

SELECT count(write_file(:'gpu' || name, coalesce(gpu_log(runs), ''))) FROM (VALUES
    ('/rack=a/batch=8/old.log', 3), ('/rack=a/batch=16/big.log', 15), ('/testbed=lab/moved.log', 2),
    ('/plain.log', 4), ('/suite=none/empty.log', 0)) AS logs (name, runs);
CALL shell(format('touch -d 2020-02-03T04:05:06Z %s/batch=8/old.log', :'rack_a'));

CREATE SERVER logs FOREIGN DATA WRAPPER benchlog_fdw;
IMPORT FOREIGN SCHEMA benchlog LIMIT TO (gpu_perf, measurements, files) FROM SERVER logs INTO public
    OPTIONS (path :'gpu');
CREATE TABLE expected AS SELECT * FROM read_gpu_perf(:'gpu');

CREATE FUNCTION plan_of(query text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    plan jsonb;
BEGIN
    EXECUTE 'EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) ' || query INTO plan;
    RETURN plan;
END $$;

-- The topmost figure of that name in a query's plan.
CREATE FUNCTION plan_figure(query text, name text) RETURNS numeric
RETURN jsonb_path_query_first(plan_of(query), format('strict $.**."%s"', name)::jsonpath, silent => true)::numeric;

CREATE PROCEDURE favour_parallel_plans() LANGUAGE sql AS $$
    SET parallel_setup_cost = 0;
    SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0;
$$;
