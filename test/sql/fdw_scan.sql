-- Foreign tables give the rows of the read functions, however they are scanned.
\i test/lib/fdw_logs.sql

CREATE FOREIGN TABLE some_columns (seconds float8, gone text, gpu_id text, iteration integer)
    SERVER logs OPTIONS (format 'gpu_perf', path :'gpu');
ALTER FOREIGN TABLE some_columns DROP COLUMN gone;
CREATE FOREIGN TABLE named (format text, value float8)
    SERVER logs OPTIONS (format 'gpu_perf', rows 'measurements', path :'gpu');

SELECT is((SELECT count(*) FROM expected), 2400::bigint, 'the logs hold rows');
SELECT results_eq($$SELECT to_jsonb(g) - '{file_size,modified_at,labels}'::text[] FROM gpu_perf g$$,
    'SELECT to_jsonb(e) FROM expected e', 'own rows, in the order of the files');
SELECT results_eq($$SELECT to_jsonb(m) - '{file_size,modified_at}'::text[] FROM measurements m$$,
    format('SELECT to_jsonb(r) FROM benchlog_read(%L) r', :'gpu'), 'measurements');
SELECT results_eq('SELECT * FROM some_columns', 'SELECT seconds, gpu_id, iteration FROM expected',
    'any subset of the columns, in any order, around a dropped one');
SELECT results_eq('SELECT * FROM named', 'SELECT format, value FROM measurements',
    'measurements of a named format');
SELECT results_eq($$SELECT DISTINCT file_size, modified_at, labels FROM gpu_perf WHERE gpu_id = 'old'$$,
    format($$SELECT size, timestamptz '2020-02-03 04:05:06Z', '{"batch": "8", "rack": "a"}'::jsonb
             FROM pg_stat_file(%L)$$, :'gpu' || '/rack=a/batch=8/old.log'),
    'size, time and folder labels');
SELECT is((SELECT count(*) FROM gpu_perf WHERE tableoid = 'gpu_perf'::regclass), 2400::bigint,
    'a system column in WHERE');
SELECT lives_ok('SELECT ctid FROM gpu_perf WHERE ctid IS NOT NULL', 'one that means nothing here');

-- Skipping files
CREATE FUNCTION skips(relation text, condition text, wanted int) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    query text := format('SELECT source_file, line FROM %s WHERE %s', relation, condition);
BEGIN
    RETURN NEXT is(plan_figure(query, 'Files Skipped'), wanted::numeric, condition || ' skips files');
    RETURN NEXT bag_eq(query, format('SELECT source_file, line FROM (SELECT * FROM %s OFFSET 0) t WHERE %s',
        relation, condition), condition || ' loses no rows');
END $$;

SELECT skips(relation, condition, wanted) FROM (VALUES
    ('gpu_perf', $$gpu_id = 'big'$$, 4),
    ('gpu_perf', $$gpu_id IN ('big', 'old') AND iteration < 3$$, 3),
    ('gpu_perf', $$source_file LIKE '%/rack=a/%' OR file_size = 0$$, 2),
    ('gpu_perf', $$modified_at > now() - interval '1 day'$$, 1),
    ('gpu_perf', $$gpu_id = (SELECT 'old')$$, 4),
    ('gpu_perf', $$(labels->>'batch')::int > 8$$, 4),
    ('gpu_perf', $$labels = '{}'$$, 4),
    ('gpu_perf', $$gpu_id = 'big' OR iteration = 1$$, 0),
    ('gpu_perf', $$gpu_id = 'big' OR random() > 2$$, 0),
    ('measurements', $$labels->>'rack' = 'a'$$, 3),
    ('measurements', $$labels @> '{"rack": "a", "batch": "16"}'$$, 4),
    ('measurements', $$NOT labels ? 'rack'$$, 2),
    ('measurements', $$labels @> '"rack"'$$, 5),
    -- A log's content gives a testbed, unless a folder overrides it.
    ('measurements', $$labels->>'testbed' = 'big'$$, 1),
    ('measurements', $$labels @> '{"testbed": "old"}'$$, 1),
    ('measurements', $$labels = '{"testbed": "plain"}'$$, 0)
) AS cases (relation, condition, wanted);

SET plan_cache_mode = force_generic_plan;
PREPARE of_gpu AS SELECT count(*) FROM gpu_perf WHERE gpu_id = $1;
PREPARE of_label AS SELECT count(*) FROM measurements WHERE labels->>$1 = $2;
SELECT results_eq($$EXECUTE of_gpu('big')$$, 'VALUES (1500::bigint)', 'a prepared statement');
SELECT results_eq($$EXECUTE of_gpu('old')$$, 'VALUES (300::bigint)', 'a prepared statement follows a new parameter');
SELECT is(plan_figure($$EXECUTE of_gpu('old')$$, 'Files Read'), 1.0, 'a prepared statement skips files');
SELECT results_eq($$EXECUTE of_label('testbed', 'old')$$, 'VALUES (600::bigint)', 'a key as a parameter');
SELECT is(plan_figure($$EXECUTE of_label('rack', 'a')$$, 'Files Read'), 2.0, 'a label''s key as a parameter skips files');
SELECT is(plan_figure('SELECT * FROM gpu_perf LIMIT 1', 'Files Read'), 1.0, 'LIMIT stops the scan');

-- Rescans, alone and in parallel
CREATE TABLE wanted AS SELECT unnest('{old,nowhere,big,old,plain}'::text[]) AS id;
CREATE FUNCTION rescans() RETURNS SETOF text LANGUAGE sql AS $f$
    SELECT bag_eq(format(query, 'gpu_perf'), format(query, 'expected'), description) FROM (VALUES
        ('SELECT source_file, line, seconds FROM %s', 'every row once'),
        ('SELECT id, (SELECT sum(line) FROM %s WHERE gpu_id = id) FROM wanted', 'a subquery'),
        ('SELECT id, g.* FROM wanted, LATERAL (SELECT iteration FROM %s WHERE gpu_id = id
          AND line < 4 ORDER BY line LIMIT 1) g', 'a lateral join'),
        ('SELECT id FROM wanted WHERE EXISTS (SELECT FROM %s WHERE gpu_id = id OFFSET 0)',
         'a scan that is left unfinished'),
        ('SELECT id, g.* FROM wanted LEFT JOIN LATERAL (SELECT id AS copy, line FROM %s) g ON line < 3',
         'a lateral reference in the select list'),
        ('SELECT id, n FROM wanted LEFT JOIN (SELECT count(DISTINCT line) + count(*) n FROM %s) g ON true',
         'the inner side of a nested loop'),
        ('SELECT id, n FROM wanted LEFT JOIN (SELECT count(*) n FROM %s) g ON true',
         'an aggregate on the inner side'),
        ('SELECT a.line FROM %1$s a JOIN %1$s b USING (source_file, line)', 'a join with itself')
    ) AS cases (query, description)
$f$;
SET enable_material = off;
SELECT rescans();

SELECT is(plan_figure('SELECT count(*) FROM gpu_perf', 'Workers Planned'), NULL, 'small logs get no workers');
CALL favour_parallel_plans();
SELECT is(plan_figure('SELECT line FROM gpu_perf', 'Workers Launched'), 2.0, 'a parallel scan');
SELECT is(plan_figure($$SELECT line FROM gpu_perf WHERE gpu_id <> 'old'$$, 'Files Read'), 4.0,
    'counts the files of all its processes');
SELECT rescans();
SET parallel_leader_participation = off;
SELECT rescans();
SET max_parallel_workers = 0;
SELECT rescans();
RESET ALL;
SET client_min_messages = error;

-- Partitions
CREATE TABLE parent (line bigint, gpu_id text) PARTITION BY LIST (gpu_id);
CREATE FOREIGN TABLE part_old (gpu_id text, line bigint)
    SERVER logs OPTIONS (format 'gpu_perf', path :'rack_a');
ALTER TABLE parent ATTACH PARTITION part_old FOR VALUES IN ('old', 'big');
CREATE TABLE part_rest PARTITION OF parent DEFAULT;
INSERT INTO parent VALUES (7, 'stored');
SELECT bag_eq('SELECT gpu_id, count(p) FROM parent p GROUP BY 1',
    $$VALUES ('old', 300), ('big', 1500), ('stored', 1)$$, 'a partition with its own order of columns');
SELECT is(plan_figure($$SELECT * FROM parent WHERE gpu_id = 'old'$$, 'Files Skipped'), 1.0, 'skips files');
SELECT lives_ok('ANALYZE parent', 'a partition is analysed with its parent');

-- Estimates
SELECT ok(plan_figure('SELECT * FROM gpu_perf', 'Plan Rows') BETWEEN 1200 AND 4800, 'a guess from sizes');
SET default_statistics_target = 2;
ANALYZE gpu_perf;
SELECT is(plan_figure('SELECT * FROM gpu_perf', 'Plan Rows'), 2400.0, 'ANALYZE counts the rows');
SELECT ok(plan_figure($$SELECT * FROM gpu_perf WHERE gpu_id = 'big'$$, 'Plan Rows') BETWEEN 1200 AND 1800,
    'ANALYZE samples the rows evenly');
SELECT count(write_file(:'gpu' || '/large' || i || '.log', gpu_log(1000))) FROM generate_series(1, 3) i;
SELECT ok(plan_figure('SELECT line FROM gpu_perf', 'Plan Rows') BETWEEN 270000 AND 330000,
    'the estimate grows with the logs');
SELECT is(plan_figure('SELECT avg(seconds) FROM gpu_perf', 'Workers Planned'), 1.0,
    'large logs get a parallel plan with default settings');
SELECT results_eq($$EXECUTE of_gpu('large2')$$, 'VALUES (100000::bigint)', 'an old plan sees new files');
