-- Charts with a numeric x axis, Pareto fronts and heat maps.

CREATE FUNCTION points(chart jsonb) RETURNS text
RETURN (SELECT string_agg(concat(x, ':', value, CASE WHEN efficient THEN '*' END), ' ')
        FROM jsonb_to_recordset(chart #> '{data,values}') AS point (x float8, value float8, efficient boolean));
CREATE FUNCTION cells(chart jsonb) RETURNS text
RETURN (SELECT string_agg(format('%s>%s %s', names ->> ("row" - 1), names ->> ("column" - 1), coalesce(value::text, 'none')), ', ')
        FROM jsonb_to_recordset(chart #> '{data,values}') AS cell ("row" integer, "column" integer, value float8),
            jsonb_extract_path(chart, 'params', '0', 'value', 'names') AS names);
CREATE FUNCTION remarks(chart jsonb) RETURNS text RETURN chart #>> '{params,0,value,subtitles}';

SELECT jsonb_agg(t) AS sweep FROM (VALUES (4, 30), (1, 10), (2, 35), (0, 5), (8, 40), (16, NULL)) AS t (x, value) \gset
SELECT is(points(benchlog_xy_chart(:'sweep')), '0:5 1:10 2:35 4:30 8:40', 'a line goes in order of x');
SELECT is(points(chart) || ' ' || remarks(chart),
    '1:10 2:35 4:30 8:40 ["Left out: 2 points without a finite x and value, above 0 on a logarithmic axis"]',
    'a logarithmic axis has no place for 0')
FROM benchlog_xy_chart(:'sweep', log_x => true) AS chart;
SELECT is(benchlog_xy_chart(:'sweep', log_x => true) #>> '{encoding,x,scale,base}', '2', 'powers of two get their ticks there');
SELECT is(points(benchlog_xy_chart('[{"x": "10", "value": 1}, {"x": "9", "value": 2}]')), '9:2 10:1', 'a parameter''s text is a number');
SELECT is(benchlog_xy_chart('[{"x": 0.002, "value": 1}]', x_title => 'TTFT', x_unit => 's') #>> '{params,0,value,x,title}',
    'TTFT (ms)', 'an axis names its unit, with a prefix that suits it');
SELECT lives_ok($$SELECT benchlog_xy_chart('[{"x": 1e308, "value": -1e308}, {"x": 5e-324, "value": 1e308}]', unit => 's')$$,
    'extreme values can be drawn');
SELECT throws_like($$SELECT benchlog_xy_chart('[{"value": 1}]')$$, '%the columns "x" and "value"', 'rows need an x');

SELECT is(points(benchlog_pareto_chart(:'sweep')), '0:5* 1:10* 2:35* 4:30 8:40*', 'the front has the points that nothing beats');
SELECT is(points(benchlog_pareto_chart(:'sweep', better => 'lower', x_better => 'higher')), '0:5* 1:10* 2:35 4:30* 8:40*',
    'either figure may be better the other way');
SELECT is(points(benchlog_pareto_chart(jsonb_agg(t))), '1:9* 2:1*', 'each series has its own front')
FROM (VALUES ('a', 1, 9), ('b', 2, 1)) AS t (series, x, value);
SELECT is(regexp_count(points(benchlog_pareto_chart(jsonb_agg(t), max_points => 10)), '\*'), 50, 'thinning keeps the whole front')
FROM (SELECT x, CASE WHEN x % 2 = 1 THEN x ELSE 0 END AS value FROM generate_series(1, 100) AS x) AS t;
SELECT throws_ok($$SELECT benchlog_pareto_chart('[]', better => 'more')$$, '22023', 'better must be "higher" or "lower", but is "more"');

SELECT is(cells(benchlog_heat_map(jsonb_agg(t))), 'n2>n9 none, n2>n10 2, n9>n2 none, n9>n10 5, n10>n2 2, n10>n9 7',
    'a cell is the median of its pair, mirrored unless the way back was measured, with hosts in natural order')
FROM (VALUES ('n2', 'n10', 1), ('n2', 'n10', 2), ('n2', 'n10', 9), ('n9', 'n10', 5), ('n10', 'n9', 7), ('n2', 'n9', NULL))
    AS t (host, peer, value);
SELECT is(cells(chart) || ' ' || remarks(chart), 'n70>n71 1, n71>n70 1 ["The 2 of 101 hosts with the worst results"]',
    'a large fleet shows its worst hosts')
FROM benchlog_heat_map((
    SELECT jsonb_agg(t) FROM (
        SELECT 'n' || n AS host, 'n' || n + 1 AS peer, CASE n WHEN 70 THEN 1 ELSE 10 END AS value FROM generate_series(1, 100) AS n) AS t
), max_hosts => 2) AS chart;
SELECT is(remarks(benchlog_heat_map('[{"host": "a", "peer": null, "value": 1}]')), '["Left out: 1 row without a host and a peer"]',
    'rows that name no pair are counted');

SELECT is(chart #>> '{mark,text}', 'No points to draw.', 'no rows give an empty ' || kind)
FROM (VALUES (benchlog_xy_chart(NULL), 'chart'), (benchlog_pareto_chart('[]'), 'scatter plot'), (benchlog_heat_map(NULL), 'heat map'))
    AS t (chart, kind);
