-- Logs and values from a client, and who may send or read them.
\i test/lib/store.sql
SELECT define_plain() \g /dev/null
CREATE ROLE regress_loader;
CREATE ROLE "regress Reader";
CREATE ROLE regress_nobody;
SELECT benchlog_grant_load('regress_loader'), benchlog_grant_read('"regress Reader"') \g /dev/null

SELECT put(:'dir' || '/z.txt', lines('rate z 9')) \g /dev/null
CALL shell(format('gzip %s/z.txt', :'dir'));
SELECT pg_read_binary_file(:'dir' || '/z.txt.gz') AS zipped \gset
\cd :dir

SET ROLE regress_loader;
COPY benchlog_inbox (source_file, log, modified_at, labels) FROM STDIN (FORMAT csv);
out.txt,"rate a 1
",2026-01-01,"{""branch"": ""main""}"
out.txt,"rate a 1
",2026-01-01,"{""branch"": ""main""}"
out.txt,"rate a 1
rate b 2
",2026-01-02,"{""branch"": ""main""}"
out.txt,"rate a 3
",2026-01-03,"{""branch"": ""main""}"
notes.txt,"slow 7
",2026-01-03,
time=never/out.txt,"rate a 4
",2026-01-04,
\.
SELECT is(history('a'), '01-01|1 / 01-03|3', 'one name in one COPY: the same, grown, and other content');
SELECT is(shown('SELECT source_file, status FROM benchlog_problems ORDER BY 1'),
    'notes.txt|skipped / time=never/out.txt|failed', 'bad logs do not stop a COPY');

COPY (SELECT 'z.txt.gz', NULL::text, :'zipped'::bytea, '2026-01-05'::timestamptz, '{"testbed": "t"}'::jsonb)
TO STDOUT (FORMAT binary) \g logs.bin
\copy benchlog_inbox FROM logs.bin (FORMAT binary)
SELECT send('z.txt', lines('rate z 9'), '2026-01-06', '{"testbed": "t"}') \g /dev/null
SELECT is(history('z'), '01-05|9', 'a compressed log by binary COPY is the same as its text');
SELECT send(NULL, lines('rate n 1'), NULL), send(NULL, lines('rate n 1'), NULL) \g /dev/null
SELECT is(history('n'), to_char(now(), 'MM-DD|1'), 'a log needs no name or time');
INSERT INTO benchlog_inbox (content, labels)
VALUES (convert_to(E'>>> 模型\n' || gpu_log('m', 1, 2), 'GBK'), '{"benchlog.encoding": "GBK", "benchlog.format": "gpu_perf"}');
SELECT is(shown($$SELECT DISTINCT benchmark, labels FROM benchlog_timeseries WHERE format = 'gpu_perf'$$),
    '模型|{"suite": "gpu_perf"}', 'two labels name the encoding and format');

SELECT lives_ok($$SELECT benchlog_exclude(benchlog_relabel(run_of('2026-01-05', 't'), '{"testbed": "u"}')),
                         benchlog_prune('2000-01-01'), (SELECT count(*) FROM benchlog_reparse())$$, 'a loader can edit');
SELECT lives_ok($$SELECT benchlog_set_min_size(0.1), benchlog_mute_series(ARRAY[min(series_id)]) FROM benchlog_series$$,
    'and decide on changes');
SELECT throws_ok($$SELECT benchlog_ingest('.')$$, '42501', NULL, 'but read no files');
SELECT throws_ok($$SELECT benchlog_drop_format('plain')$$, '42501', NULL, 'and change no formats');

SET ROLE "regress Reader";
SELECT lives_ok(format('SELECT count(v) FROM %s AS v', oid::regclass), 'a reader can read ' || relname)
FROM pg_class WHERE relkind = 'v' AND relname ~ '^(benchlog|gpu_perf|aio|pimsim|maxtext|torchbench)_';
SELECT lives_ok($$SELECT benchlog_report(), (SELECT count(*) FROM benchlog_compare('{"testbed": "u"}', '{"branch": "main"}', allow_empty => true))$$,
    'and reports and comparisons');
SELECT is(shown($$SELECT content FROM benchlog_source, benchlog_lines(source_id) WHERE name = 'z.txt'$$), 'rate z 9', 'and stored logs');
SELECT throws_ok(statement, '42501', NULL, 'a reader cannot ' || statement) FROM unnest(ARRAY[
    $$SELECT send('a', 'b')$$, $$INSERT INTO benchlog_import (benchmark) VALUES ('a')$$, 'SELECT benchlog_reparse()',
    'SELECT benchlog_delete_run(1)', 'SELECT benchlog_prune(now())', $$SELECT benchlog_forget('{1}')$$]) AS statement;
SET ROLE regress_nobody;
SELECT throws_ok(statement, '42501', NULL, 'others cannot ' || statement) FROM unnest(ARRAY[
    'TABLE benchlog_timeseries', 'SELECT benchlog_lines(1)', $$SELECT benchlog_grant_read('regress_nobody')$$]) AS statement;
RESET ROLE;

CREATE TABLE later (id serial);
CREATE VIEW later_view AS TABLE later;
ALTER EXTENSION benchlog ADD TABLE later;
ALTER EXTENSION benchlog ADD SEQUENCE later_id_seq;
ALTER EXTENSION benchlog ADD VIEW later_view;
SELECT benchlog_grant_load('regress_loader'), benchlog_grant_read('"regress Reader"') \g /dev/null
SELECT is(shown($$SELECT grantee, table_name, string_agg(left(privilege_type, 1), '' ORDER BY privilege_type)
                  FROM information_schema.table_privileges WHERE table_name ~ '^later' AND grantee ~ '^regress'
                  GROUP BY 1, 2 ORDER BY 1, 2$$),
    'regress Reader|later|S / regress Reader|later_view|S / regress_loader|later|DISU / regress_loader|later_view|S',
    'grants cover whatever the extension comes to hold');
SELECT ok(has_sequence_privilege('regress_loader', 'later_id_seq', 'USAGE'), 'sequences too');

SELECT benchlog_define_format('slow', ARRAY['^slow (?<value>\d+)']) \g /dev/null
SELECT send('notes.txt', lines('slow 7'), '2026-01-03') \g /dev/null
SELECT is(history('notes') || shown($$SELECT FROM benchlog_problems WHERE source_file = 'notes.txt'$$), '01-03|7',
    'a skipped log loads when it is sent again after its format is defined');

-- Errors and savepoints
CALL empty_store();
BEGIN;
SELECT send('1', lines('rate s 1')) \g /dev/null
SAVEPOINT before;
SELECT send('2', lines('rate s 2', 'rate undone 2')) \g /dev/null
ROLLBACK TO before;
\set ON_ERROR_STOP off
COPY benchlog_inbox (source_file, log, modified_at) FROM STDIN;
3	rate s 3\nrate undone 3\n	2026-01-01
4	rate s 4\n	no time
\.
ROLLBACK TO before;
COPY benchlog_import (benchmark, value) FROM STDIN;
undone	5
undone	five
\.
ROLLBACK TO before;
\set ON_ERROR_STOP on
SELECT send('2', lines('rate s 2', 'rate undone 6')) \g /dev/null
COMMIT;
SELECT is(history('s') || ' ; ' || history('undone'), '01-01|1 / 01-01|2 ; 01-01|6',
    'what was rolled back leaves nothing, and can be sent again');

-- Imports
CALL empty_store();
SET ROLE regress_loader;
CREATE PROCEDURE pg_temp.import(first integer, last integer) LANGUAGE sql AS $$
    INSERT INTO benchlog_import (benchmark, value, better, time)
    SELECT 'i', day, 'higher', make_date(2026, 1, day) FROM generate_series(first, last) AS day
$$;
SELECT E'2026-01-01,c1,sort,250,ms,lower\n2026-01-02,c2,sort,0.125,s,lower\n2026-01-03,c3,sort,,s,lower' \g values.csv
\copy benchlog_import (time, commit, benchmark, value, unit, better) FROM values.csv (FORMAT csv)
\copy benchlog_import (time, commit, benchmark, value, unit, better) FROM values.csv (FORMAT csv)
SELECT is(history('sort'), '01-01|0.25 / 01-02|0.125', 'a CSV file imported twice counts once, in base units');
SELECT is(shown('SELECT commit, round(score), missing FROM benchlog_scores ORDER BY time'),
    'c1|1000|0 / c2|2000|0 / c3|null|1', 'it has runs and scores');
SELECT is(shown('SELECT status, benchmark FROM benchlog_problems'), 'failed|sort', 'no value is a failure');
SELECT is((SELECT count(*) FROM benchlog_source), 1::bigint, 'the second import leaves no source');
RESET ROLE;

CALL empty_store();
CALL pg_temp.import(1, 2);
CALL pg_temp.import(2, 3);
SELECT is(history('i'), '01-01|1 / 01-02|2 / 01-03|3', 'an overlapping import adds what is new');
SELECT benchlog_relabel(run_of('2026-01-01'), '{"testbed": "t"}'),
       benchlog_relabel(run_of('2026-01-02'), '{"time": "2026-01-09", "benchmark": "j"}') \g /dev/null
CALL pg_temp.import(1, 3);
SELECT is(history('i') || ' ; ' || history('j'), '01-01|1 / 01-03|3 ; 01-09|2', 'also after relabelling');
INSERT INTO benchlog_import (benchmark, value, time, testbed)
VALUES ('i', 4, '2026-01-03', NULL), ('i', 3, '2026-01-03', 'u'), ('k', 3, '2026-01-03', NULL);
SELECT is(history('i') || ' ; ' || history('k'), '01-01|1 / 01-03|3 / 01-03|3 / 01-03|4 ; 01-03|3',
    'another value, testbed or benchmark is no repeat');
INSERT INTO benchlog_import (source_file, benchmark, value, time) VALUES ('a', 'e', 1, '2026-01-01'), ('b', 'e', 1, '2026-01-01');
SELECT is(history('e'), '01-01|1 / 01-01|1', 'nor are equal values within one import');

CALL empty_store();
CREATE TABLE exported AS SELECT * FROM benchlog_read(:'fixtures' || '/core');
INSERT INTO benchlog_import TABLE exported;
\set columns 'source_file, line, format, benchmark, params, metric, value, unit, better, step, samples, detail, status'
SELECT bag_eq('SELECT ' || :'columns' || ' FROM benchlog_measurements', 'SELECT ' || :'columns' || ' FROM exported',
    'measurements import as they are');

CREATE FUNCTION send_unfinished(model text) RETURNS text LANGUAGE sql AS $$
    INSERT INTO benchlog_inbox (source_file, log, modified_at)
    VALUES ('unfinished.log', lines('&&&& RUNNING TensorRT.trtexec [TensorRT v100300] # trtexec --onnx=' || model,
                                    '&&&& PASSED TensorRT.trtexec [TensorRT v100300] # trtexec --onnx=' || model), '2026-02-01');
    SELECT status || ' ' || results FROM benchlog_last_load()$$;
SELECT is(ARRAY[send_unfinished('a'), send_unfinished('a'), send_unfinished('b')], '{loaded 0, unchanged 0, loaded 0}',
    'a log without results is unchanged when it is sent again');
SELECT is_empty('TABLE loose_ends', 'nothing is left over');

DROP OWNED BY regress_loader, "regress Reader", regress_nobody;
DROP ROLE regress_loader, "regress Reader", regress_nobody;
