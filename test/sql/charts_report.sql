-- The data in the report and in other pages. test/shell/charts.sh draws them.
\ir ../charts/store.sql

CREATE FUNCTION data_of(page text) RETURNS jsonb
RETURN split_part(split_part(page, '<script type="application/json" id="data">', 2), '</script>', 1)::jsonb;
CREATE FUNCTION reported(labels jsonb, wanted jsonpath) RETURNS text
RETURN jsonb_path_query_array(data_of(benchlog_report(labels)), wanted);

SELECT is(data_of(benchlog_page('[{"a": 1}, null, {"b": " \\ \" "}]', 't')), '{"title": "t", "charts": [{"a": 1}, {"b": " \\ \" "}]}', 'a page holds its charts');
SELECT is(data_of(benchlog_page(NULL)) -> 'charts', '[]', 'or none');
SELECT is(benchlog_page('{}', base_url => '/libraries'), benchlog_page('{}'), 'a base URL is accepted, and not needed');
SELECT is(octet_length(page), length(page), 'a page is ASCII'), is(data_of(page) ->> 'title', 'é中😀</script><!--', 'and its text is whole')
FROM benchlog_page(NULL, 'é中😀</script><!--') AS page \g (fieldsep='\n')
SELECT alike(benchlog_page(NULL), '%content="default-src ''none'';%== vega %Redistribution and use%', 'it forbids the network, and has its libraries'' licences');

SELECT is(benchlog_internal.packed('{10,11,12,13,20,NULL}')::text, '[10,[1,3],7,-20]', 'whole numbers are packed as steps');
SELECT is(benchlog_internal.rounded('{0.123456789,1234567.89,12345678901,0,1e-320,NaN}')::text, '[0.123457,1234568,12345678901,0,1e-320,null]',
    'values keep six digits, and all whole ones');

SELECT is(reported('{}', '$.suites[*]'), '[]', 'an empty store has no suites');
SELECT is(benchlog_report(NULL), benchlog_report(), 'null labels are none');
SELECT throws_ok($$SELECT benchlog_report('{"commit": "abc"}')$$, '22023', 'a report cannot be narrowed by the label "commit"');
SELECT throws_ok($$SELECT benchlog_report('[]')$$, '22023', NULL, 'labels are an object');

INSERT INTO benchlog_inbox (source_file, log) VALUES ('notes.txt', 'no figures here');
SELECT is(reported('{}', '$.suites.problems.newest.file'), '["notes.txt"]', 'a store of nothing but problems lists them');

SELECT nights('web', 'rack-a', 'main', 'login'), nights('web', 'rack-b', 'main', 'search'), nights('db', 'rack-a', 'topic', 'scan') \gset
SELECT is(reported(labels::jsonb, 'strict $.suites[*].series[*][3]'), expected, 'series within ' || labels)
FROM (VALUES ('{}', '["scan", "login", "search"]'), ('{"suite": "web"}', '["login", "search"]'), ('{"branch": "topic"}', '["scan"]'),
             ('{"suite": "web", "testbed": "rack-b"}', '["search"]')) AS t (labels, expected);
SELECT doesnt_match(data_of(benchlog_report('{"suite": "db"}'))::text, 'login|search|notes', 'labels narrow everything');
SELECT is(reported('{"suite": "db"}', '$.suites.lines.causes.bad'), '["c30"]', 'a change names its commit');
SELECT is(benchlog_joint_report(array_agg(report ORDER BY suite)), benchlog_report(), 'the suites'' reports join into the whole one')
FROM benchlog_suite_reports;

SELECT benchlog_report() AS report \gset
CREATE ROLE charts_reader;
SELECT benchlog_grant_read('charts_reader') \gset
BEGIN READ ONLY;
SET LOCAL ROLE charts_reader;
SET LOCAL search_path = '';
SET LOCAL timezone = 'America/Los_Angeles';
SELECT public.benchlog_report() AS readers_report \gset
COMMIT;
SELECT ok(:'readers_report'::text = :'report', 'a reader gets the same page, in a read-only transaction and another time zone');
SELECT ok(NOT has_function_privilege('charts_reader', oid, 'EXECUTE'), proname || ' is for those who may read files')
FROM pg_proc WHERE proname IN ('torchbench_plot', 'torchbench_chart');
DROP OWNED BY charts_reader;
DROP ROLE charts_reader;

INSERT INTO benchlog_import (suite, benchmark, metric, better, "time", value)
SELECT 'wild', 'b', 'rate', 'higher', to_timestamp(day * 86400), value
FROM unnest('{1,1e300,1e-300,NaN,-Infinity}'::float8[]) WITH ORDINALITY AS days (value, day);
SELECT is(jsonb_array_length(reported('{"suite": "wild"}', 'strict $.suites[0].lines[0].traces[0][2][*]')::jsonb), 3, 'only finite values are points');

-- Each day's value is its age. Three series ran only once, long ago.
INSERT INTO benchlog_import (suite, benchmark, metric, "time", value)
SELECT 'long', CASE WHEN age IN (1400, 1401, 1402) THEN 'once ' || age ELSE 'daily' END, 'm', current_date - age, age FROM generate_series(1, 1999) AS age;
CREATE TABLE kept AS
SELECT age::integer FROM jsonb_array_elements(reported('{"suite": "long"}', 'strict $.suites[0].lines[0].traces[*][2][*]')::jsonb) AS age;
SELECT is(reported('{"suite": "long"}', '$.suites.lines.kept_runs'), '[1750]', 'a long history is thinned');
SELECT is((SELECT count(*) FROM kept WHERE age <= 875), 875::bigint, 'its latest runs are all there');
SELECT is((SELECT count(DISTINCT age / 10) FROM kept), 200::bigint, 'the others are spread over the rest');
SELECT is((SELECT count(*) FROM kept WHERE age BETWEEN 1400 AND 1402), 3::bigint, 'and every series keeps its last value');

INSERT INTO benchlog_import (suite, branch, benchmark, metric, better, "time", value)
VALUES ('branched', 'main', 'b', 'm', 'lower', now() - interval '1 day', 1), ('branched', 'new', 'b', 'm', 'lower', now(), 1.12),
    ('branched', 'ended', 'b', 'm', 'lower', now() - interval '90 days', 2);
SELECT is(reported('{"suite": "branched"}', '$.suites.lines.branch'), '["main", "new"]', 'a branch that has ended is left out');
SELECT is(reported('{"suite": "branched"}', '$.suites.other_branches'), '[1]', 'and counted');
SELECT is(reported('{"branch": "ended"}', 'strict $.suites[0].lines[0].comparison[0][4][2]'), '[1]', 'its label brings it back, with its comparison');

INSERT INTO benchlog_import (suite, benchmark, metric, value, source_file)
SELECT 'files', 'b' || i, 'm', 1, '/logs/' || repeat(md5(i::text), 30) FROM generate_series(1, 150) AS i;
SELECT is(jsonb_array_length(reported('{"suite": "files"}', '$.suites.files.names[*]')::jsonb), 104, 'file names take no more than their room');
