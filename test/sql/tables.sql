-- The format "table": layouts, the roles of columns, and tables as people save them.
CREATE TABLE fixtures AS
SELECT name, pg_read_file(:'fixtures' || '/table/' || name) AS log FROM pg_ls_dir(:'fixtures' || '/table') AS name;
CREATE FUNCTION fixture(text) RETURNS text RETURN (SELECT log FROM fixtures WHERE name = $1);
CREATE FUNCTION read(log text, columns text DEFAULT 'benchmark, params, metric, value, unit') RETURNS text
RETURN shown(format($$SELECT %s FROM benchlog_parse($1, 'table')$$, columns), log);

CREATE SERVER files FOREIGN DATA WRAPPER benchlog_fdw;
CREATE FOREIGN TABLE file (problems text[]) SERVER files OPTIONS (path :'dir', format 'table', rows 'files');
SELECT FROM set_config('tap.log', :'dir' || '/log', false);
CREATE FUNCTION warnings(log text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM write_file(current_setting('tap.log'), log);
    RETURN (SELECT coalesce(array_to_string(problems, ' / '), '') FROM file);
END $$;

SELECT is(array_agg(name) FILTER (WHERE warnings(log) <> ''), NULL, 'no fixture gives a warning') FROM fixtures;
SELECT is(array_agg(name) FILTER (WHERE benchlog_detect(log) IS NOT NULL), NULL, 'no table is detected as a format') FROM fixtures;

-- Layouts
SELECT is(read(fixture(name), columns), expected, description)
FROM (VALUES
    ('long.tsv', 'benchmark, metric, value, unit, better',
     'sort|duration|1.25e-05|s|lower / sort|allocated|8448|B|lower / scan|duration|0.00175|s|lower',
     'a row may name its metric and unit'),
    ('spreadsheet.csv', 'line, benchmark, params, value, observed_at::date',
     E'5|read|{"block_size": 4096}|1204500000|2026-03-13 / 7|write\nand sync|{"block_size": 4096}|388250000|2026-03-13',
     'a spreadsheet has a title, empty rows, line breaks in cells and decimal commas'),
    ('report.md', $$benchmark, params ->> 'section' AS a, params -> 'size' AS b, value, unit, detail, status$$,
     'softmax|Forward|512|0.00085|s|null|ok / softmax|Forward|512|1.5|x|null|ok / '
     'softmax|Forward|65536|0.00125|s|{"spread": 0.00005}|ok / softmax|Forward|65536|2.25|x|null|ok / '
     'gelu|Forward|65536|null|s|null|failed / softmax|Backward|512|0.0019205|s|null|ok / softmax|Backward|512|1.1|x|null|ok',
     'Markdown has sections, markup, and units and failures in cells'),
    ('aligned.txt', 'benchmark, value',
     'hash insert|4.175e-08 / hash insert|23952096 / hash insert|6.2e-10 / hash insert|9.71e-08 / hash insert|82389289 / '
     'tree lookup|1.3342e-07 / tree lookup|59961025 / tree lookup|4.1e-09',
     'an aligned table has names with blanks, an empty cell and text around it'),
    ('frame.txt', 'params, value', '{"n": 100, "solver": "cg"}|0.0312 / {"n": 100, "solver": "gmres"}|0.0477',
     'the index of a data frame is no parameter'),
    ('nested.json', 'benchmark, metric, value, samples, status',
     'table|total|14.25|null|ok / encode|latency_p50|0.0025|null|ok / encode|latency_p99|0.00775|null|ok / '
     'encode|tokens_per_sec|5120.5|null|ok / decode|times|0.006|[0.004,0.005,0.009]|ok / stream|latency_p50|null|null|failed',
     'JSON has rows in an array, units on a parent key, and samples'),
    ('nested.json', 'DISTINCT params, context, labels, observed_at = ''2026-03-14 02:00Z''',
     '{"shape": [3, 224], "timeout_s": 30, "batch_size": 8}|{"hosts": ["node7"], "commit": "89abcde", "python": "3.12.1"}|'
     '{"commit": "89abcde"}|true', 'each nested record inherits the settings and context'),
    ('keyed.json', 'benchmark, params, value', 'small|{"workers": 2}|910.5 / large|{"workers": 16}|4410.25',
     'the keys of an object of objects name benchmarks'),
    ('columns.json', 'params, value', '{"threads": 1}|9500000000 / {"threads": 2}|17250000000', 'arrays of one length are columns'),
    ('steps.jsonl', 'step, metric, value, summary',
     '1|loss|4.5|last / 1|step_time|0.52|median / 2|loss|3.75|last / 2|step_time|0.31|median / 2|gpu_util|97.5|median',
     'JSON lines may have steps, and gain keys'),
    ('pairs.txt', 'benchmark, params, value',
     'resnet|{"threads": 1}|0.0125 / resnet|{"threads": 1}|80.25 / resnet|{"threads": 4}|0.00425 / resnet|{"threads": 4}|1235.5',
     'a key that comes again starts the next record of pairs'),
    ('lines.log', 'DISTINCT benchmark, params',
     'get|{"engine": "lsm", "value_size": 100} / put|{"engine": "lsm", "value_size": 100}', 'a line of several pairs is a row'),
    ('summary.md', 'params, metric, value', '{"workers": 8}|requests_per_s|1520.5 / {"workers": 8}|p95_latency|0.01825',
     'a table of metrics and values may list settings too'),
    ('nightly.csv', $$run_in_file, labels ->> 'commit' AS a, observed_at::date, value, status$$,
     '1|1234567|2026-03-13|61.52|ok / 1|1234567|2026-03-13|61.87|ok / 2|89abcde|2026-03-14|12.04|failed / '
     '3|f012345|2026-03-15|null|incomplete', 'a file that is appended to has a run for each commit')
) AS cases (name, columns, expected, description);

SELECT is(read(split_part(fixture('nightly.csv'), E'\n', 1) || E'\n' || split_part(fixture('nightly.csv'), E'\n', 2),
               'params, context, labels'),
    '{"gpu": "L4"}|{"run": 1, "hosts": ["node7"], "branch": "main", "commit": "1234567"}|'
    '{"branch": "main", "commit": "1234567", "testbed": "L4"}', 'commit, branch, host and run make no series');

SELECT is(read(log, columns), expected, description)
FROM (VALUES
    (lines('Metric,before,after', 'Latency (ms),12,9'), 'metric, value, better',
     'latency_before|0.012|lower / latency_after|0.009|lower', 'rows may name the metrics of every column'),
    (lines('size,quick,merge', '10,3,4', '20,7,9'), 'params, metric, better',
     '{"size": 10}|quick|null / {"size": 10}|merge|null / {"size": 20}|quick|null / {"size": 20}|merge|null',
     'where no name is a measure, the other numbers are results'),
    (lines('tile,alpha,time_s', '16,0.25,1.5', '32,0.5,1.25'), 'params',
     '{"tile": 16, "alpha": 0.25} / {"tile": 32, "alpha": 0.5}', 'round numbers before the results are settings'),
    (lines('name,size_bytes', 'app,48211'), 'metric, value, unit', 'size|48211|B', 'a size alone is the result'),
    (lines('version,time_s', 'v1,2.5', 'v2,1.5'), 'params', '{"version": "v1"} / {"version": "v2"}',
     'a version that alone tells rows apart is a parameter'),
    (lines('key,time_s', 'a,2.5'), 'params, metric', '{"key": "a"}|time', 'a key with no column of values is a parameter'),
    (lines('api_key,time_s', 'hunter2hunter2,2.5'), $$params::text LIKE '%hunter%'$$, 'false', 'a column of secrets is left out'),
    (lines('city=Città, time=2.5 s'), 'params', '{"city": "Città"}', 'a letter whose last byte is a blank in Latin-1 stays whole'),
    (lines('latency_ms', '2.5', '3'), 'value', '0.0025 / 0.003', 'one column is a table'),
    (lines('CPU', 'n,time_s', '1,2.5', '', 'With a cache', 'n,time_s', '1,0.5'), 'params',
     '{"n": 1} / {"n": 1, "section": "With a cache"}', 'a caption tells a second table from the first'),
    (lines('n,time_s', '1,2.5', 'n,time_s', '1,2.75'), 'run_in_file, params', '1|{"n": 1} / 2|{"n": 1}',
     'a header that comes again starts a run'),
    (lines('== a ==', 'time: 2 s', '== b ==', 'time: 3 s'), 'params, value', '{"section": "a"}|2 / {"section": "b"}|3',
     'titles tell blocks of pairs apart'),
    (lines($${'name': 'a', 'ok': True, 'time_s': 1.5}$$), 'benchmark, value, status', 'a|1.5|ok', 'Python dicts are read as JSON'),
    (lines('┌──────┬────────┐', '│ name │ time_s │', '├──────┼────────┤', '│ a    │    1.5 │', '└──────┴────────┘'),
     'benchmark, value', 'a|1.5', 'a table may be drawn with boxes'),
    (lines('name,time_s', 'a,1.5', 'Traceback (most recent call last):'), 'benchmark, value, status',
     'a|1.5|ok / table|null|failed', 'a crash after some rows marks the run'),
    (lines('name,status,exit_code,time_s', 'a,optimal,0,1', 'b,Timed out,0,9', 'c,ok,137,2'), 'status', 'ok / failed / failed',
     'only a known word or an exit code fails a row'),
    (lines('name,elapsed', 'a,1:02.5', 'b,2m3s', 'c,1.5 min'), 'value, unit', '62.5|s / 123|s / 90|s', 'durations may be clocks'),
    (E'n,time_s\n1,1.25\n2,2.25\n3,3.25\n4,4.25\n5,5.2', 'value', '1.25 / 2.25 / 3.25 / 4.25', 'a number that was cut is left out')
) AS cases (log, columns, expected, description);

-- Names
SELECT is(read(lines('n,"' || name || '"', '1,2'), 'metric, value, unit, better'), expected, 'the column ' || name)
FROM (VALUES
    ('latencyMs', 'latency|0.002|s|lower'), ('p99.9 [µs]', 'p99.9|2e-06|s|lower'), ('Wait (?s)', 'wait|2e-06|s|lower'),
    ('Time (min)', 'time|120|s|lower'),
    ('time_min', 'time_min|2|null|lower'), ('bw_GBps', 'bw|2000000000|B/s|higher'), ('Rate (Gb/s)', 'rate|250000000|B/s|higher'),
    ('read_mib_s', 'read|2097152|B/s|higher'), ('TFLOPS', 'tflops|2000000000000|FLOP/s|higher'),
    ('ns/op', 'ns_per_op|2e-09|s|lower'), ('ms_per_token', 'ms_per_token|0.002|s/tokens|lower'),
    ('output_tok_s', 'output_tok_s|2|tokens/s|higher'), ('errors_per_sec', 'errors_per_sec|2|errors/s|lower'),
    ('Score (ms)', 'score|0.002|s|lower'), ('stddev_ms', 'stddev|0.002|s|null'), ('power_w', 'power|2|W|lower'),
    ('time_per_batch', 'time_per_batch|2|null|lower'), ('Bugs ↓', 'bugs|2|null|lower'),
    ('binary_size_kb', 'binary_size|2000|B|lower'), ('Accuracy (%)', 'accuracy|2|%|higher')
) AS cases (name, expected);
SELECT is(read(lines('time_s,' || name, '1.5,2'), 'metric, params'), format('time|{"%s": 2}', name), name || ' is a setting')
FROM unnest('{batch_size, threads, n, seq_len, num_keys, timeout_ms, target_qps, request_rate, block_size_kb}'::text[]) AS name;

SELECT is(read(lines('date;time_s', cell || ';1'), $$to_char(observed_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI')$$),
          '2026-03-13 14:05', 'the time ' || cell)
FROM unnest(ARRAY['2026-03-13T15:05:00+01:00', '13.03.2026 14:05', '3/13/26 2:05 PM', '13/03/2026 14:05:00', '2026-03-13_14-05-00',
                  'Fri Mar 13 14:05:00 2026', '13 March 2026, 14:05', '1773410700', '46094,58680556']) AS cell;

-- As people save them
CREATE TABLE clean AS SELECT lines('name,kind,size,latency_ms', 'get,hot,1024,1204.5', 'put,cold,8,0.25') AS log;
SELECT is(read(saved), read(log), description)
FROM clean, LATERAL (VALUES
    (replace(log, ',', E'\t'), 'tabs'),
    (translate(log, ',.', ';,'), 'semicolons and decimal commas'),
    (E'\uFEFF' || replace(log, E'\n', E'\r\n'), 'a byte-order mark and Windows line ends'),
    (regexp_replace(log, '[^,\n]+', '"\&"', 'g'), 'every cell in quotes'),
    (replace(log, ',', ' , '), 'blanks around cells'),
    (replace(log, E'\n', E',,\n'), 'trailing separators'),
    (rtrim(log, E'\n'), 'no last line end'),
    (E'sep=,\nNightly results, March,,\nExported by:,Kim,,\n,,,\n' || replace(log, E'\n', E'\n\n'), 'titles and empty rows'),
    ('# ' || log || E'# done\n', 'comments'),
    (log || E'Total,,1032,1204.75\n', 'a row of totals'),
    (regexp_replace(log, '^(?=.)', '2026-01-02T03:04:05.6789012Z ', 'gn'), 'the timestamps of CI'),
    (lines('Name,Kind,Size,Latency', ',,-,ms', 'get,hot,1024,1204.5', 'put,cold,8,0.25'), 'a line of units'),
    (lines('name,kind,size,latency', 'get,hot,"1,024","1,204.5 ms"', 'put,cold,8,250us'), 'thousands, and units in cells'),
    (lines('name;kind;size;latency_ms', E'get;hot;1.024;1\u00a0204,5', 'put;cold;8;0,25'), 'thousands with points and blanks'),
    (lines(',name,kind,size,latency_ms', '0,get,hot,1024.0,1.2045e+03', '1,put,cold,8.0,.25'), 'an index and floats'),
    (lines('# Results', '| name | kind | size | latency_ms |', '|-|-|-|-|', '| get | hot | 1024 | **1204.5** |', '|put|cold|8|0.25|'),
     'Markdown'),
    (replace(log, ',', ' '), 'single blanks')
) AS variants (saved, description);

CREATE TABLE long AS
SELECT E'n;time_s\n' || string_agg(format('%s;%s,5', i % 7, i), E'\n') || E'\n"7";"2 ms"\n' AS log FROM generate_series(1, 3000) AS i;
SELECT is(read(log, 'count(*), sum(value), count(DISTINCT params) AS series'), '3001|4503000.002|8',
          'rows past the sample are read like those in it') FROM long;

-- What is ambiguous or wrong
SELECT is(read(log, columns) || ': ' || warnings(log), expected, description)
FROM (VALUES
    (lines('name,rps', 'a,"1,234"'), 'value',
     '1234: the comma in column "rps", as at line 2, is ambiguous, and was read as a thousands separator', 'a lone comma'),
    (lines('name;time_s', 'a;1,234'), 'value',
     '1.234: the comma in column "time_s", as at line 2, is ambiguous, and was read as a decimal mark', 'one between semicolons'),
    (lines('name;time_s;qps', 'a;1,234;0,5'), 'value', '1.234 / 0.5: ', 'another figure settles it'),
    (E'gpus\ttime_s\n0,1\t1.234\n', 'value', '1.234: ', 'a list in a setting does not'),
    (lines('day,time_s', '01/02/2026,1'), 'observed_at, context',
     'null|{"day": "01/02/2026"}: the dates in column "day", as at line 2, may have the day or the month first, and give no time',
     'a date of either order'),
    (lines('day,time_s', '01/02/2026,1', '13/02/2026,1'), 'observed_at::date', '2026-02-01 / 2026-02-13: ', 'a later date settles it'),
    (lines('n,bw_gbps', '1,9.5'), 'value, unit',
     '9.5|gbps: the unit of column "bw_gbps" may be bits or bytes, and was not converted', 'gbps'),
    (lines('time_s,unroll', '1.5,2', '1.25,4'), 'params',
     '{"unroll": 2} / {"unroll": 4}: column "unroll" may be a setting or a result, and was read as a setting', 'a late setting'),
    (lines('qps,p99_ms', '100,1.53', '200,2.71'), 'params, metric',
     '{"qps": 100}|p99 / {"qps": 200}|p99: column "qps" may be a setting or a result, and was read as a setting', 'a swept load'),
    (lines('n,swaps,time_s', '10,139,1.5', '20,571,2.5'), 'metric',
     'swaps / time / swaps / time: column "swaps" may be a setting or a result, and was read as a result', 'an early count'),
    (lines('n,time_s', '1,1.5', '2,about 3'), 'value', '1.5: column "time_s" has a cell that is no number, at line 3', 'a bad cell'),
    (lines('n,time_s', '1,2', '2,2,5'), 'value', '2: 1 result line is cut off or malformed, at line 3', 'a cell too many'),
    (lines('n,time_s', '1,2', '"2,3', '3,4'), 'value', '2: the quote that opens at line 3 is not closed within its cell', 'an open quote')
) AS cases (log, columns, expected, description);

SELECT throws_ok(format($$SELECT benchlog_parse(%L, 'table')$$, log), '22P02', 'could not read the log: it holds no table of results',
                 description || ' is refused')
FROM (VALUES (lines('sort,1.5', 'scan,2.5'), 'a table with no header'), (lines('name,city', 'Kim,Oslo'), 'one with no figures'),
             (lines('We ran it twice, and', 'it took 12 seconds, 3 more'), 'prose'), ('', 'an empty log')) AS cases (log, description);
SELECT throws_ok(format($$SELECT benchlog_parse(%L, 'table')$$, lines(string_agg('t' || i || '_ms', ','), string_agg('1', ','))),
                 '54000', NULL, 'too many columns are refused') FROM generate_series(1, 2001) AS i;

-- Suggested definitions
CREATE FUNCTION rows_as(log text, format text) RETURNS text[]
RETURN ARRAY(SELECT (benchmark, params, metric, value, unit, better, step, samples, detail, context, observed_at, status, labels,
                     summary, scored)::text FROM benchlog_parse(log, format, 'run.log') ORDER BY 1);
CREATE FUNCTION suggestion_holds(log text, name text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE benchlog_suggest_format(log, 'mine');
    RETURN NEXT is(rows_as(log, 'mine'), rows_as(log, 'table'), 'the definition suggested for ' || name || ' gives the same rows');
    RETURN NEXT is(benchlog_detect(log), 'mine', 'a suggested definition detects its log');
    PERFORM benchlog_drop_format('mine');
END $$;
SELECT suggestion_holds(log, name) FROM fixtures;
SELECT suggestion_holds(log, name)
FROM (VALUES
    (lines('name,"it''s ""$$"" (ms)",time,end', 'a'' $q1$,1.5,2.5,x'), 'names with quotes and keywords'),
    (lines('day;size;time_s', '13/02/2026;1.024;1,5'), 'European numbers and dates'),
    (lines('Metric,before,after', 'Latency (ms),12,9'), 'a transposed table'),
    (lines('CPU', 'n,time_s', '1,2.5', '', 'With a cache', 'n,time_s', '1,0.5'), 'captions'),
    (lines('== a ==', 'time: 2 s', '== b ==', 'time: 3 s'), 'titled pairs'),
    (lines($${'name': 'a', 'time_s': 1.5}$$), 'Python dicts'),
    (lines('{"cpu": [{"n": 1, "time_s": 2.5}], "gpu": [{"n": 1, "time_s": 0.5}]}'), 'two arrays')
) AS cases (log, name);
SELECT throws_ok($$SELECT benchlog_suggest_format('hello', 'mine')$$, '22P02', NULL, 'a log with no table has no suggestion');

-- Every way in
SELECT write_file(:'dir' || '/in/sweep.csv', fixture('sweep.csv')) AS sweep \gset
CREATE FOREIGN TABLE sweep (benchmark text, params jsonb, metric text, value float8)
    SERVER files OPTIONS (path :'sweep', format 'table');
PREPARE parsed AS SELECT benchmark, params, metric, value FROM benchlog_parse(fixture('sweep.csv'), 'table');
SELECT bag_eq('TABLE sweep', 'parsed', 'a foreign table has the same rows');
SELECT is(status, 'loaded', 'a table is loaded') FROM benchlog_ingest(:'sweep', format => 'table');
SELECT bag_eq('SELECT benchmark, params, metric, value FROM benchlog_measurements', 'parsed', 'a loaded table has the rows that parsing gives');
INSERT INTO benchlog_inbox (source_file, labels, log)
VALUES ('nightly.csv', '{"benchlog.format": "table"}', fixture('nightly.csv')),
       ('ci.log', '{"benchlog.format": "table"}', lines('2026-01-02T03:04:05Z name,time_s', '2026-01-02T03:04:06Z link,2.5', 'done'));
SELECT is(time, '2026-01-02 03:04:06Z', 'a row with no time takes the timestamp before its line')
FROM benchlog_results WHERE benchmark = 'link';
SELECT is(shown($$SELECT DISTINCT commit, testbed, time::date FROM benchlog_results WHERE benchmark = 'build' ORDER BY 3$$),
          '1234567|L4|2026-03-13 / 89abcde|L4|2026-03-14 / f012345|L4|2026-03-15', 'the inbox files each row under its commit and time');
