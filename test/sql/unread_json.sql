-- What is said of JSON that gives no rows.
SELECT pg_read_file(:'fixtures' || '/core/maxtext_results.json') AS maxtext,
       pg_read_file(:'fixtures' || '/fio_json/mixed.json') AS fio,
       pg_read_file(:'fixtures' || '/hyperfine_json/scan.json') AS hyperfine,
       pg_read_file(:'fixtures' || '/stream/openmp.log') AS stream \gset

SELECT is_empty($$SELECT parse_maxtext(lines('starting', '{"level": "info", "mess'))$$,
                'another program''s broken JSON is no error');
SELECT throws_like(format('SELECT parse_maxtext(%L)', substring(:'maxtext' FROM '^.*?time_in_ms": ')),
                   '%JSON is cut off or broken%', 'the format''s own is');
SELECT throws_like($$SELECT benchlog_parse('{"level": "info"}', 'fio_json')$$,
                   '%no JSON in the fio_json format', 'JSON of another kind');

SELECT throws_like(format('SELECT benchlog_parse(%L::text, %L)', regexp_replace(log, '^', '~~ ', 'gn'), named),
                   '%the JSON at line % stands behind a prefix that is not recognised',
                   format('an unknown prefix: %s, read as %L', name, named))
FROM (VALUES (:'maxtext', 'maxtext'), (:'fio', 'fio_json'), (:'hyperfine', 'hyperfine_json')) AS t (log, name),
    unnest(ARRAY[name, NULL]) AS named;
SELECT throws_like($$SELECT benchlog_parse(lines('start', '~~ {', '~~   "fio version": "3"', '~~ }'))$$,
                   '%at line 3 %', 'the message names a line');
SELECT bag_eq(format('SELECT value FROM benchlog_parse(%L::text)', :'stream' || regexp_replace(:'fio', '^', '~~ ', 'gn')),
              format('SELECT value FROM benchlog_parse(%L::text)', :'stream'), 'another tool''s results stand');
SELECT is_empty($$SELECT benchlog_parse(lines('STREAM version $Revision: 5.10 $', 'sent: {"unit": "ms"}'))$$,
                'a message within another tool''s log is not blamed');
