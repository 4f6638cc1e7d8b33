-- The report's text. test/shell/charts.sh draws it.
\ir ../charts/store.sql

CREATE FUNCTION section(report text, id text) RETURNS text
RETURN split_part(split_part(report, format('<h2 id="%s">', id), 2), '<h2', 1);
CREATE FUNCTION sizes(html text) RETURNS text
RETURN format('%s rows, %s charts', regexp_count(html, '<tr><td'), regexp_count(html, '<figure>'));

SELECT alike(benchlog_report(), '%The store is empty.%', 'an empty store says so');
SELECT unalike(benchlog_report(), '%<script%', 'and loads nothing');
SELECT is(benchlog_report(NULL), benchlog_report(), 'null labels are none');
SELECT throws_ok($$SELECT benchlog_report('{"commit": "abc"}')$$, '22023', 'a report cannot be narrowed by the label "commit"');
SELECT throws_ok($$SELECT benchlog_report('[]')$$, '22023', NULL, 'labels are an object');

INSERT INTO benchlog_inbox (source_file, log) VALUES ('notes.txt', 'no figures here');
SELECT alike(section(benchlog_report(), 'problems'), '%notes.txt%', 'a store of nothing but problems lists them');

INSERT INTO benchlog_import (suite, testbed, benchmark, metric, better, value)
VALUES ('once', 'slow', 'b', 'rate', 'higher', 50), ('once', 'fast', 'b', 'rate', 'higher', 200),
    ('once', 'slow', 'odd', 'rate', 'higher', 'NaN'), ('once', 'fast', 'odd', 'rate', 'higher', 'Infinity');
SELECT alike(benchlog_report(), '%no scores or regressions yet%<details open>%fast%>200<%160px%slow%>50<%40px%',
    'one night ranks its testbeds');

SELECT nights('web', 'rack-a', 'main', 'login'), nights('web', 'rack-b', 'main', 'search'), nights('db', 'rack-a', 'topic', 'scan') \gset
SELECT is(sizes(section(benchlog_report(labels::jsonb), 'regressions')), expected, 'regressions within ' || labels)
FROM (VALUES ('{}', '3 rows, 3 charts'), ('{"suite": "web"}', '2 rows, 2 charts'), ('{"branch": "topic"}', '1 rows, 1 charts'),
             ('{"suite": "web", "testbed": "rack-b"}', '1 rows, 1 charts')) AS t (labels, expected);
SELECT doesnt_match(benchlog_report('{"suite": "db"}'), 'login|search|once|notes', 'labels narrow every section');
SELECT alike(benchlog_report('{"suite": "<none>"}'), '%suite=&lt;none>: no stored run has these labels%', 'labels that match nothing');
SELECT matches(section(benchlog_report('{"suite": "db"}'), 'regressions'),
    'scan.*200 ms.*250 ms.*\+25\.0%.*2024-01-31<small>c29\.\.c30', 'a regression''s row');
SELECT is(sizes(section(benchlog_report(), 'scores')), '3 rows, 2 charts', 'scores have a chart per suite with a history');
SELECT alike(section(benchlog_report('{"suite": "db"}'), 'scores'), '%<td>topic%2024-02-09%>797.8<%', 'the latest score');
SELECT is(sizes(section(benchlog_report(), 'stopped')), '3 rows, 0 charts', 'series that stopped');

SELECT benchlog_report() AS report \gset
CREATE ROLE charts_reader;
SELECT benchlog_grant_read('charts_reader') \gset
BEGIN READ ONLY;
SET LOCAL ROLE charts_reader;
SET LOCAL search_path = '';
SET LOCAL timezone = 'America/Los_Angeles';
SELECT public.benchlog_report() AS readers_report \gset
COMMIT;
SELECT is(:'readers_report'::text, :'report', 'a reader gets the same page, in a read-only transaction and another time zone');
SELECT ok(NOT has_function_privilege('charts_reader', oid, 'EXECUTE'), proname || ' is for those who may read files')
FROM pg_proc WHERE proname IN ('torchbench_plot', 'torchbench_chart');
DROP OWNED BY charts_reader;
DROP ROLE charts_reader;

BEGIN;
INSERT INTO benchlog_import (suite, benchmark, metric, better, "time", value)
SELECT 'wild', 'b', 'rate', 'higher', to_timestamp(day * 86400), value
FROM unnest('{1,1e300,1e-300,NaN,-Infinity}'::float8[]) WITH ORDINALITY AS days (value, day);
SELECT benchlog_report('{"suite": "wild"}') AS report \gset
ROLLBACK;
SELECT is(sizes(section(:'report', 'scores')), '1 rows, 1 charts', 'extreme values');

SELECT count(nights('suite ' || i % 14, 'rack ' || i, 'main', repeat('long', 1000))) FROM generate_series(1, 126) AS i \gset
INSERT INTO benchlog_import (suite, benchmark, metric, value) SELECT 'wide', 'b' || i, 'm', i FROM generate_series(1, 1000) AS i;
SELECT benchlog_report() AS report \gset
SELECT is(sizes(html), expected, 'a large store''s ' || id || ' are cut short'), matches(html, says, 'which the page says')
FROM (VALUES
    ('regressions', '50 rows, 12 charts', 'Showing 50 of 129 rows.*Showing 12 of 129 charts'),
    ('scores', '50 rows, 12 charts', 'the 8 longest of 9 lines.*Showing 12 of 16 charts.*Showing 50 of 129 rows'),
    ('stopped', '20 rows, 0 charts', 'Showing 20 of 129 rows'),
    ('latest', '300 rows, 0 charts', 'Showing 300 of 1,133 rows')
) AS t (id, expected, says), section(:'report', id) AS html \g (fieldsep='\n')
SELECT cmp_ok(length(:'report'), '<', 600000, 'and long names do not swell it');
