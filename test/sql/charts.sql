-- Chart specifications and the text of pages. test/shell/charts.sh draws them.
\ir ../charts/store.sql

CREATE FUNCTION drawn(chart jsonb) RETURNS text
RETURN (SELECT string_agg(format('%s %s %s', chart #>> ARRAY['params', '0', 'value', 'names', (line - 1)::text],
                                 to_char(to_timestamp("time" / 1000) AT TIME ZONE 'UTC', 'MM-DD'), round(value, 1)), ', ')
        FROM jsonb_to_recordset(chart #> '{data,values}') AS point (line integer, "time" float8, value numeric));
CREATE FUNCTION chart_of(unit text, VARIADIC "values" float8[]) RETURNS jsonb
RETURN (SELECT benchlog_chart(jsonb_agg(t), unit => unit) FROM (
    SELECT date '2024-01-01' + day::integer AS time, value FROM unnest("values") WITH ORDINALITY AS v (value, day)) AS t);

SET timezone = 'Asia/Tokyo';
SELECT is(drawn(benchlog_chart(jsonb_agg(t))), 'a 01-01 1.0, a 01-02 2.0, b 01-01 3.0', 'a query''s rows, on their own days')
FROM (VALUES ('b', date '2024-01-01', 3), ('a', '2024-01-02', 2), ('a', '2024-01-01', 1)) AS t (series, "time", value);
RESET timezone;

SELECT is(chart_of(NULL, 1, 'NaN', 'Infinity', '-Infinity', NULL) #>> '{params,0,value,subtitles,0}',
    'Left out: 4 points without a finite time and value', 'values that cannot be drawn are counted');
SELECT is(benchlog_chart('[{"time": "infinity", "value": 1}, {"time": null, "value": 1}]') #>> '{mark,text}',
    'No points to draw.', 'and so are such times');
SELECT is(benchlog_chart(NULL) #>> '{mark,text}', 'No points to draw.', 'the aggregate of no rows');
SELECT throws_like(format('SELECT benchlog_chart(%L)', points), '%the columns "time" and "value"', 'refuses ' || points)
FROM unnest(ARRAY['[{"day": "2024-01-01", "value": 1}]', '{"time": "2024-01-01", "value": 1}', '[1]']) AS points;
SELECT throws_ok($$SELECT benchlog_chart('[]', max_points => 3)$$, '22023', 'max_points must be at least 4');

SELECT is(format('%s %s', chart #>> '{data,values,0,value}', chart #>> '{params,0,value,unit}'), expected, 'an axis in ' || expected)
FROM (VALUES (0.0123, 's', '12.3 ms'), (-2e-6, 's', '-2 µs'), (0.9999, 's', '0.9999 s'), (4.5e9, 'B/s', '4.5 GB/s'),
             (2e6, 'tokens/s', '2000000 tokens/s'), (5000, 'MiB/s', '5000 MiB/s'), (0, 's', '0 s'), (90, 'min', '90 min'))
    AS t (value, unit, expected), chart_of(unit, value) AS chart;
SELECT lives_ok($$SELECT chart_of('s', 1.7e308, -1.7e308), chart_of('s', 5e-324), chart_of('B', 1e300)$$, 'extreme values');
SELECT is(chart_of(NULL, 999, 1001) #> '{layer,0,encoding,y,scale,domain}', '[950, 1050]', 'noise does not fill the axis');

SELECT benchlog_chart(jsonb_agg(t), max_points => 50) AS thinned FROM (
    SELECT to_timestamp(i) AS time, CASE i WHEN 1234 THEN 9 WHEN 1235 THEN 1 ELSE 5 END AS value FROM generate_series(1, 5000) AS i
) AS t \gset
SELECT is(shown($$SELECT count(*) <= 50, min(value), max(value), min("time"), max("time")
                  FROM jsonb_to_recordset($1::jsonb #> '{data,values}') AS p ("time" bigint, value integer)$$, :'thinned'),
    'true|1|9|1000|5000000', 'a long line keeps its spikes and its ends');
SELECT alike(:'thinned'::jsonb #>> '{params,0,value,subtitles,0}', 'Thinned from 5,000 points%', 'and says that it was thinned');

SELECT nights('web', 'rack', 'main', 'login'), nights('web', 'rack', 'topic', 'login') \gset
SELECT series_id FROM benchlog_series \gset
SELECT is(benchlog_series_chart(:series_id) #> '{params,0,value,names}', '["main", "topic"]', 'a stored series has a line per branch');
SELECT is(shown($$SELECT label, to_timestamp("time" / 1000)::date
                  FROM jsonb_to_recordset($1::jsonb #> '{layer,0,data,values}') AS c (label text, "time" float8)$$,
                benchlog_series_chart(:series_id, 'main')::text), '+25.0%|2024-01-31', 'its change is marked');
SELECT is(drawn(chart) || jsonb_array_length(chart -> 'layer'), '(no name) 02-08 249.8, (no name) 02-09 250.21', 'since')
FROM benchlog_series_chart(:series_id, 'main', since => '2024-02-08') AS chart;
SELECT benchlog_exclude(run_id) FROM benchlog_run WHERE commit = 'c39' AND branch = 'main' \gset
SELECT is(jsonb_array_length(benchlog_series_chart(:series_id, 'main') #> '{data,values}'), 39, 'excluded runs are not drawn');
SELECT is(benchlog_internal.short_commit(commit), short, 'a tooltip names the commit ' || short)
FROM (VALUES (repeat('0a1b', 10), '0a1b0a1b0a1b'), ('v2.6.0-rc1-118-g3fa9c1e', 'v2.6.0-rc1-118-g3fa9c1e'),
             ('20240131120000', '20240131120000')) AS t (commit, short);
SELECT is(benchlog_series_chart(-1), NULL, 'an unknown series has no chart');

SELECT count(write_file(:'dir' || '/' || path, result('2.0.dev' || build, seconds, devices::text[])))
FROM (VALUES ('a/nightly/1.json', '20240101', 1, '{cpu,cuda}'), ('a/nightly/2.json', '20240102', 0.5, '{cpu,cuda}'),
             ('b/nightly/1.json', '20240101', 2, '{cpu,cuda}'),
             ('h100/monday/result.json', '20240101', 1, '{cpu,cuda}'), ('h100/tuesday/result.json', '20240102', 2, '{cpu,cuda}'),
             ('odd/undated.json', '', 1, '{cpu,cuda}'), ('odd/short.json', '20240103', 0.25, '{cpu}'))
    AS files (path, build, seconds, devices) \gset
\set reference :dir/a/nightly/1.json
SELECT is(drawn(torchbench_chart(ARRAY[:'dir' || '/a/nightly/'], :'reference')),
    'nightly 01-01 1000.0, nightly 01-02 2000.0', 'a sweep has every file of its folder');
SELECT is(replace(drawn(torchbench_chart(ARRAY[:'dir' || '/a/nightly', :'dir' || '/b/nightly'], :'reference')), :'dir', ''),
    '/a/nightly 01-01 1000.0, /a/nightly 01-02 2000.0, /b/nightly 01-01 500.0', 'folders of one name stay apart');
SELECT is(drawn(torchbench_chart(ARRAY[:'dir' || path], :'reference')), 'h100 01-01 1000.0, h100 01-02 500.0',
    'a path is one line, though each night has its own folder: ' || path)
FROM unnest('{/h100,/h100/,/h100/*/result.json}'::text[]) AS path;
SELECT is(torchbench_chart(ARRAY[:'dir' || '/b/nightly'], :'reference', subscores => true, version => 'v2') #> '{params,0,value,names}',
    '["nightly", "nightly / cpu-eval-overall", "nightly / cpu-train-overall", "nightly / cuda-eval-overall",
      "nightly / cuda-train-overall"]', 'the subscores of v2');
SELECT alike(torchbench_chart(ARRAY[:'dir' || '/odd'], :'reference') #>> '{params,0,value,subtitles,0}',
    'Left out: 1 file without a build date; 1 score for lack of tests%', 'files that cannot be plotted are counted');
SELECT is(drawn(torchbench_chart(ARRAY[:'dir' || '/odd'], :'reference', normalized => true)), 'odd 01-03 4000.0', 'normalized');
SELECT is(torchbench_plot(:'dir' || '/b', :'reference'), torchbench_plot(ARRAY[:'dir' || '/b'], :'reference'), 'one path or many');
