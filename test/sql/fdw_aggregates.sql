-- Aggregates give the same answers in the scan as above it.
\i test/lib/fdw_logs.sql

SELECT write_file(:'gpu' || '/long.log', string_agg(
    format(E'Iteration %s, %s.5 images/s in 0.250s.\n', i, i % 50), '')) FROM generate_series(1, 3000) i;

CREATE TABLE parts (gpu_id text, model text, seconds float8) PARTITION BY LIST (gpu_id);
CREATE FOREIGN TABLE part_a PARTITION OF parts FOR VALUES IN ('old', 'big')
    SERVER logs OPTIONS (format 'gpu_perf', path :'rack_a');
CREATE TABLE part_rest PARTITION OF parts DEFAULT;
INSERT INTO parts VALUES ('stored', 'net1', 2);
\set moved :gpu/testbed=lab
CREATE FOREIGN TABLE part_turned (seconds float8, gone int, model text, gpu_id text)
    SERVER logs OPTIONS (format 'gpu_perf', path :'moved');
ALTER FOREIGN TABLE part_turned DROP COLUMN gone;
ALTER TABLE parts ATTACH PARTITION part_turned FOR VALUES IN ('moved');
CREATE FOREIGN TABLE elder (gpu_id text) SERVER logs OPTIONS (format 'gpu_perf', path :'rack_a');
CREATE TABLE heir () INHERITS (elder);
INSERT INTO heir VALUES ('stored');
SET enable_partitionwise_aggregate = on;

CREATE FUNCTION answer(query text, pushdown text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    result text[];
BEGIN
    PERFORM set_config('benchlog.enable_aggregate_pushdown', pushdown, false);
    -- Unlike a cursor or a subquery, this may run in parallel and keeps every column.
    EXECUTE format('CREATE TABLE result AS %s', query);
    result := ARRAY(SELECT r::text FROM result AS r ORDER BY 1);
    DROP TABLE result;
    RETURN result;
END $$;

CREATE FUNCTION is_pushed(query text) RETURNS boolean RETURN plan_of(query) @? '$.**."Aggregate on"';

CREATE TABLE cases (pushed boolean, query text);
INSERT INTO cases SELECT true, unnest(ARRAY[
    'SELECT count(*) FROM gpu_perf',
    'SELECT gpu_id, model, precision, count(*), sum(seconds), avg(images_per_second), min(seconds), max(line)
     FROM gpu_perf GROUP BY 1, 2, 3',
    'SELECT train, count(model), min(model) a, max(gpu_id COLLATE "POSIX"), min(modified_at) FROM gpu_perf GROUP BY 1',
    'SELECT model, sum(iteration) a, sum(line) b, avg(iteration) c, avg(line) d, avg(seconds::numeric) e,
            avg(iteration * interval ''1 s'') f, max(ARRAY[line]) g, stddev(line) h, round(stddev(seconds)::numeric, 9)
     FROM gpu_perf GROUP BY 1',
    'SELECT params, labels, count(*) FROM gpu_perf GROUP BY 1, 2',
    'SELECT params->>''train'' k, iteration / 40 n, sum(seconds) / count(*) r FROM gpu_perf GROUP BY 1, 2',
    'SELECT iteration, source_file, max(model), sum(line) FROM gpu_perf GROUP BY 1, 2',
    'SELECT model FROM gpu_perf GROUP BY model HAVING sum(seconds) > 400',
    'SELECT model, count(*) FROM gpu_perf WHERE model = ''net1'' GROUP BY model',
    'SELECT count(*) FILTER (WHERE train), sum(line) FILTER (WHERE false), avg(seconds) FROM gpu_perf
     WHERE gpu_id <> ''old'' AND seconds > (SELECT 0.25)',
    'SELECT count(*) FROM gpu_perf WHERE 100 / (iteration - 1) + 0 > 1 AND iteration <> 1',
    'SELECT count(*), sum(line), avg(seconds), min(model) FROM gpu_perf WHERE gpu_id = ''none''',
    'SELECT model, count(*) FROM gpu_perf WHERE seconds < 0 GROUP BY model',
    'SELECT count(*) FROM gpu_perf WHERE now() < ''2000-01-01''',
    'SELECT model, sum(x), avg(x), min(x), max(x), stddev(x) FROM (SELECT model, CASE
         WHEN model = ''net0'' AND iteration = 5 THEN ''NaN'' WHEN model = ''net1'' THEN ''Infinity''
         WHEN model = ''net2'' THEN (iteration - 50.5) * float8 ''Infinity'' END AS x FROM gpu_perf) g GROUP BY 1',
    'SELECT metric, unit, labels->>''testbed'' t, sum(value), count(detail) FROM measurements
     WHERE labels->>''testbed'' <> ''old'' GROUP BY 1, 2, 3',
    'SELECT n, (SELECT sum(line + n) FROM gpu_perf WHERE iteration < n) FROM generate_series(1, 3) n',
    'SELECT model, rank() OVER (ORDER BY sum(line)) FROM gpu_perf GROUP BY 1 ORDER BY 2 LIMIT 2',
    'SELECT n, g.* FROM generate_series(0, 3) n LEFT JOIN LATERAL (SELECT model, count(*) FILTER (WHERE line % 4 = n)
     FROM gpu_perf WHERE length(gpu_id) > n + 2 GROUP BY 1 HAVING min(iteration) < n + 1) g ON true',
    'SELECT n, (SELECT sum(line) FROM gpu_perf GROUP BY iteration + n HAVING iteration + n = 9)
     FROM generate_series(1, 3) n',
    'SELECT n FROM generate_series(1, 3) n
     WHERE EXISTS (SELECT FROM gpu_perf WHERE line > n GROUP BY iteration HAVING count(*) > n * 10)',
    'SELECT count(*), sum(line + (random() * 0)::int) FROM gpu_perf WHERE random() < 2 AND line > 5',
    'SELECT 1 FROM gpu_perf GROUP BY 1 + 0',
    'SELECT count(*) FROM gpu_perf WHERE seconds < 0 GROUP BY current_date',
    'SELECT count(*) FROM gpu_perf WHERE seconds < 0 HAVING count(*) = 0',
    'SELECT DISTINCT count(*) FROM gpu_perf GROUP BY model, nullif(precision, ''fp16'')',
    'SELECT model, max(line) FROM gpu_perf GROUP BY 1 HAVING max(line) > (SELECT max(line) FROM expected)',
    'SELECT avg(line) a, stddev(line) b, sum(seconds::numeric) c, avg(seconds::numeric) d, sum(seconds::real) e
     FROM gpu_perf',
    'SELECT count(*), min(model), sum(seconds) FROM parts WHERE seconds > 0.5',
    'SELECT gpu_id, avg(seconds) FROM parts GROUP BY 1 HAVING count(*) <> 300',
    'SELECT model, avg(seconds) FROM parts GROUP BY 1']);
INSERT INTO cases SELECT false, unnest(ARRAY[
    'SELECT count(DISTINCT model) FROM gpu_perf',
    'SELECT count(*), bool_and(train) FROM gpu_perf',
    'SELECT sum(seconds ORDER BY line) FROM gpu_perf',
    'SELECT count(*) FROM gpu_perf WHERE seconds < 0 GROUP BY GROUPING SETS ((), (), model)',
    'SELECT model, grouping(model), count(*) FROM gpu_perf GROUP BY ROLLUP (model)',
    'SELECT model, grouping(model), count(*) FROM gpu_perf GROUP BY model',
    'SELECT format, count(*), sum(file_size) a, sum(measurements) b FROM files GROUP BY 1',
    'SELECT seconds, count(*) FROM gpu_perf GROUP BY 1',
    'SELECT count(g), min(tableoid) FROM gpu_perf g',
    'SELECT count(*) > 0 FROM gpu_perf GROUP BY random() < 0.5',
    'SELECT generate_series(1, iteration % 3), count(*) FROM gpu_perf GROUP BY 1',
    'SELECT count(*) FROM gpu_perf WHERE line NOT IN (SELECT line FROM expected)',
    'SELECT count(*) FROM gpu_perf JOIN files USING (source_file)',
    'SELECT count(*) FROM (SELECT FROM gpu_perf LIMIT 7) g',
    'SELECT count(*) FROM elder']);

CREATE FUNCTION same_answers(circumstance text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    one record;
BEGIN
    FOR one IN SELECT pushed, regexp_replace(query, '\s+', ' ', 'g') AS query FROM cases LOOP
        RETURN NEXT is(answer(one.query, 'off'), answer(one.query, 'on'), circumstance || ': ' || one.query);
        RETURN NEXT is(is_pushed(one.query), one.pushed, circumstance || ', where: ' || one.query);
    END LOOP;
END $$;

SELECT same_answers('alone');
SELECT throws_ok('SELECT sum(seconds * 1e308) FROM gpu_perf', '22003', NULL, 'a sum overflows as usual');

CREATE SEQUENCE calls;
SELECT is((SELECT count(*) FROM gpu_perf WHERE nextval('calls') % 2 = 0), 2700::bigint,
    'a volatile condition is tested once for each row');

CREATE FUNCTION rows_until_cancelled() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    PERFORM count(*) FROM gpu_perf WHERE nextval('calls') > 1 OR pg_cancel_backend(pg_backend_pid());
    RETURN NULL;
EXCEPTION WHEN query_canceled THEN
    RETURN currval('calls');
END $$;
ALTER SEQUENCE calls RESTART;
SELECT cmp_ok(rows_until_cancelled(), '<', 5400::bigint, 'a scan that aggregates can be cancelled midway');

BEGIN;
CREATE ROLE regress_counter;
GRANT SELECT (model) ON gpu_perf TO regress_counter;
GRANT SELECT ON parts TO regress_counter;
ALTER TABLE parts ENABLE ROW LEVEL SECURITY;
CREATE POLICY one_model ON parts USING (gpu_id <> 'big' AND model = 'net1');
SET ROLE regress_counter;
SELECT ok(is_pushed('SELECT count(model) FROM gpu_perf'), 'a granted column is enough');
SELECT throws_ok(query, '42501', NULL, 'no other is: ' || query) FROM unnest(ARRAY[
    'SELECT sum(seconds) FROM gpu_perf', 'SELECT count(*) FROM gpu_perf GROUP BY gpu_id',
    'SELECT count(*) FILTER (WHERE train) FROM gpu_perf', 'SELECT count(*) FROM gpu_perf WHERE file_size > 0']) query;
SELECT ok(is_pushed('SELECT count(*) FROM parts'), 'under row security');
SELECT is((SELECT count(*) FROM parts), 201::bigint, 'only visible rows count');
RESET ROLE;
DROP OWNED BY regress_counter;
DROP ROLE regress_counter;
ALTER TABLE parts DISABLE ROW LEVEL SECURITY;
COMMIT;

SET work_mem = '64kB';
SELECT same_answers('with little memory');
SELECT cmp_ok(jsonb_path_query_first(plan_of('SELECT iteration, sum(line) FROM gpu_perf GROUP BY 1'),
    'strict $.**?(exists(@."Aggregate on"))."Actual Rows"')::numeric, '>', 3000::numeric,
    'groups are handed on before the end');
RESET work_mem;

CALL favour_parallel_plans();
SELECT is(plan_figure('SELECT model, count(*) FROM gpu_perf GROUP BY 1', 'Workers Launched'), 2.0, 'in workers');
SELECT same_answers('in parallel');

SET benchlog.enable_aggregate_pushdown = off;
SELECT ok(NOT is_pushed('SELECT count(*) FROM gpu_perf'), 'the setting turns it off');
