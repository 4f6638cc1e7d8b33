-- Foreign tables over files that are mixed, broken or changing; imports; privileges.
\i test/lib/fdw_logs.sql
\set mixed :dir/mixed
\set live :dir/live

SELECT count(write_file(:'mixed' || name, content)) FROM (VALUES
    ('/gpu.log', gpu_log(1)),
    ('/train.log', lines('Iteration 7', 'completed step: 1, seconds: 2.0, TFLOP/s/device: 3.0, loss: 4.0'))
) AS logs (name, content);
CREATE FOREIGN TABLE picky (line bigint) SERVER logs OPTIONS (format 'gpu_perf', path :'mixed', strict 'true');
SELECT is((SELECT count(*) FROM picky), 100::bigint, 'another tool''s log is no problem');

SELECT FROM write_file(:'mixed' || '/notes.txt', lines('Iteration 3, 12'));
SELECT throws_like('SELECT * FROM picky', '%notes.txt": 1 result line is cut off%', 'strict makes errors');
ALTER FOREIGN TABLE picky OPTIONS (DROP strict);
SELECT is((SELECT count(*) FROM picky), 100::bigint, 'without strict, problems are warnings');

-- Importing
CREATE SCHEMA "Odd one";
CREATE SERVER "it's ""odd""" FOREIGN DATA WRAPPER benchlog_fdw;
\set import 'IMPORT FOREIGN SCHEMA benchlog EXCEPT ("A; aio") FROM SERVER "it''s ""odd""" INTO "Odd one"'
:import OPTIONS (path :'mixed', prefix 'A; ', strict 'true');
CREATE VIEW imported AS SELECT relname::text FROM pg_class WHERE relnamespace = '"Odd one"'::regnamespace;
PREPARE all_but_aio AS SELECT 'A; ' || name
    FROM (SELECT format FROM benchlog_formats UNION VALUES ('files'), ('measurements')) AS names (name)
    WHERE name NOT IN ('aio', 'table');
SELECT bag_eq('TABLE imported', 'all_but_aio', 'a table for each format, and two more');
SELECT is_empty(format('TABLE "Odd one".%I', relname), relname || ' passes over other files in silence')
FROM imported WHERE substr(relname, 4) NOT IN ('gpu_perf', 'maxtext_training', 'files', 'measurements');
SELECT is((SELECT loss FROM "Odd one"."A; maxtext_training"), 4::float8, 'each imported table finds its own format''s logs');
SELECT results_eq($$SELECT format, measurements, problems FROM "Odd one"."A; files" WHERE format IS DISTINCT FROM 'maxtext_training'$$,
    $$VALUES ('gpu_perf', 200::bigint, NULL), (NULL, 0, '{its format is not recognised}'::text[])$$,
    'the table of files has formats and problems');
SELECT results_eq('SELECT format FROM "Odd one"."A; files"',
    $$VALUES ('gpu_perf'), (NULL), ('maxtext_training')$$, 'the table of files gives formats without problems');

DROP FOREIGN TABLE "Odd one"."A; pimsim";
:import OPTIONS (path :'mixed', prefix 'A; ', strict 'true');
SELECT bag_eq('TABLE imported', 'all_but_aio', 'repeating an import adds what is missing');
SELECT throws_ok(:'import' || format($$ OPTIONS (path %L, prefix 'A; ')$$, :'gpu'), '42P07', NULL,
    'an import refuses tables that exist for another path');

\set quoted :dir '/it''s a \\ path'
SELECT FROM write_file(:'quoted' || '/a.log', gpu_log(1));
IMPORT FOREIGN SCHEMA benchlog LIMIT TO (q_gpu_perf) FROM SERVER logs INTO public
    OPTIONS (path :'quoted', prefix 'q_');
SELECT is((SELECT count(*) FROM q_gpu_perf), 100::bigint, 'a path is quoted');

-- A user's own format
\set own :dir/own
SELECT FROM benchlog_define_format('loadtest', ARRAY['^round (?<step>\d+): (?<rate>\S+) req/s'],
    '{"rate": {"unit": "req/s", "better": "higher"}}');
SELECT count(write_file(:'own' || '/' || i || '.log', lines('round 1: ' || i || ' req/s'))) FROM generate_series(1, 4) i;
IMPORT FOREIGN SCHEMA benchlog LIMIT TO (loadtest) FROM SERVER logs INTO public OPTIONS (path :'own');
CALL favour_parallel_plans();
SET parallel_leader_participation = off;
SELECT is((SELECT sum(value) FROM loadtest), 10::float8, 'a user''s format gives measurements');
SELECT is(plan_figure('SELECT sum(value) FROM loadtest', 'Workers Launched'), 2.0, 'in workers too');
RESET ALL;
SET client_min_messages = error;
SET check_function_bodies = off;
SELECT lives_ok(format($$CREATE FOREIGN TABLE early () SERVER logs OPTIONS (path %L, format 'later')$$, :'own'),
    'a restore may create a table before its format');
RESET check_function_bodies;
SELECT FROM benchlog_define_format('files', ARRAY['^copied (?<copied>\d+) files'], '{"copied": {"unit": "files"}}');
SELECT FROM write_file(:'own' || '/copy.log', lines('copied 7 files'));
IMPORT FOREIGN SCHEMA benchlog FROM SERVER logs INTO public OPTIONS (path :'own', prefix 'own_');
SELECT results_eq('SELECT (SELECT count(*) FROM own_files), value FROM own_files_', 'VALUES (5::bigint, 7::float8)',
    'a format may have the name of another table');
SELECT throws_ok(format('IMPORT FOREIGN SCHEMA benchlog EXCEPT (fils) FROM SERVER logs INTO tap OPTIONS (path %L)',
    :'own'), 'HV00R', NULL, 'a misspelt name in EXCEPT is refused');

-- Paths and encodings
SELECT FROM write_file(:'dir' || '/gbk.log', convert_to(lines('具体型号为：显卡一') || gpu_log(1), 'GBK'));
\set gbk :dir/gbk.log
CREATE FOREIGN TABLE one (hardware_model text) SERVER logs OPTIONS (format 'gpu_perf', path :'gbk', encoding 'GBK');
SELECT is((SELECT DISTINCT hardware_model FROM one), '显卡一', 'an encoding');
ALTER FOREIGN TABLE one OPTIONS (SET format 'torchbench');
ALTER FOREIGN TABLE one DROP COLUMN hardware_model;
SELECT throws_ok('TABLE one', '22P02', NULL, 'a failure of the only file is an error');
\set glob :dir/*.none
ALTER FOREIGN TABLE one OPTIONS (SET path :'glob');
SELECT is_empty('TABLE one', 'a glob may match nothing');
\set glob :dir/nowhere/*.log
ALTER FOREIGN TABLE one OPTIONS (SET path :'glob');
SELECT throws_ok('TABLE one', '58P01', NULL, 'a glob''s folder must exist');
SELECT lives_ok('EXPLAIN TABLE one', 'though not for EXPLAIN');

-- Files that appear, grow and vanish during a scan
SELECT count(write_file(:'live' || name, gpu_log(1))) FROM unnest('{/a.log,/b.log,/c.log}'::text[]) AS name;
CREATE FOREIGN TABLE live (gpu_id text) SERVER logs OPTIONS (format 'gpu_perf', path :'live', strict 'true');
BEGIN;
DECLARE reading CURSOR FOR TABLE live;
MOVE 100 FROM reading;
CALL shell(format('cd %s && cat a.log >> c.log && mv b.log d.log', :'live'));
SELECT results_eq('FETCH ALL FROM reading', $$SELECT 'c' FROM generate_series(1, 200)$$,
    'a scan reads what is left of the files that it listed');
COMMIT;
SELECT bag_eq('SELECT gpu_id, count(*) FROM live GROUP BY 1', $$VALUES ('a', 100), ('c', 200), ('d', 100)$$,
    'the next query lists the files again');

-- Privileges
BEGIN;
CREATE ROLE regress_reader;
GRANT SELECT ON gpu_perf TO regress_reader;
GRANT USAGE ON FOREIGN SERVER logs TO regress_reader;
GRANT CREATE ON SCHEMA public TO regress_reader;
ALTER FOREIGN TABLE live OWNER TO regress_reader;
CALL shell(format('ln -s %s/gpu.log %s/link.log', :'mixed', :'gpu'));

CREATE TABLE guarded (gpu_id text, line bigint) PARTITION BY LIST (gpu_id);
CREATE FOREIGN TABLE guarded_logs PARTITION OF guarded DEFAULT
    SERVER logs OPTIONS (format 'gpu_perf', path :'gpu');
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY long_logs ON guarded USING (line > 1000);
GRANT SELECT ON guarded TO regress_reader;
CREATE FUNCTION only_big(id text) RETURNS boolean LANGUAGE plpgsql STABLE COST 0.01 AS $$
BEGIN
    ASSERT id = 'big';
    RETURN true;
END $$;

SET ROLE regress_reader;
SELECT is((SELECT count(*) FROM gpu_perf), 2400::bigint, 'SELECT is enough, and links are not followed');
SELECT is_empty(format('SELECT FROM gpu_perf WHERE source_file = %L', :'gpu' || '/../mixed/gpu.log'),
    'a condition does not lead outside the path');
SET enable_partitionwise_aggregate = on;
SELECT is((SELECT count(*) FROM guarded WHERE only_big(gpu_id)), 510::bigint,
    'a condition sees no file that a policy hides');
SELECT throws_ok(command, '42501', NULL, description) FROM (VALUES
    ('SELECT count(*) FROM measurements', 'a table needs SELECT'),
    (format('CREATE FOREIGN TABLE mine () SERVER logs OPTIONS (path %L)', :'mixed'), 'a path needs the role'),
    (format('ALTER FOREIGN TABLE live OPTIONS (SET path %L)', :'mixed'), 'the owner too needs the role to change a path'),
    (format('IMPORT FOREIGN SCHEMA benchlog FROM SERVER logs INTO public OPTIONS (path %L)', :'dir' || '/none'),
     'an import needs the role')
) AS cases (command, description);
RESET ROLE;
DROP OWNED BY regress_reader;
DROP ROLE regress_reader;
COMMIT;
