-- The formats as a whole: each is cheap to detect, and reads only its own tool's output.
\i test/lib/logs.sql
\set pages `cat LICENSE docs/history.md docs/installing.md`

SELECT is_empty($$SELECT format FROM benchlog_formats
                  WHERE definition !~ '(?n)^description .' OR definition !~ '(?n)^signature .'$$,
                'every built-in definition has a description and a signature');

-- A folder of fixtures is named after its format, but for the core tools'.
SELECT is(array_agg(name || ' as ' || format), NULL, 'no fixture gives rows of another format')
FROM logs
WHERE split_part(name, '/', 1) IN (SELECT format FROM benchlog_formats WHERE NOT has_own_rows)
    AND split_part(name, '/', 1) <> format;

CREATE FUNCTION results(log text) RETURNS text[]
RETURN ARRAY(SELECT (format, metric, value)::text FROM benchlog_parse(log) WHERE value IS NOT NULL ORDER BY 1);

CREATE TABLE prose AS
SELECT 'the manual' AS page, regexp_replace(:'pages', '```.*?```', '', 'g') AS text
UNION ALL
VALUES ('a letter', lines(
    'Hello all,', '', 'The benchmark took 12.5 s on Monday, and the latency was 3 ms (it was 4 ms before).',
    'Throughput: about the same. Time: 10:30. Requests per second did not change.', 'Summary', '  1 2 3',
    '| Name | Mean | Size |', '| --- | --- | --- |', '| Ann | 1.5 | 12 |', 'step 3: loss of data, 2 x 4 GB', 'Results: PASSED'));

SELECT is(benchlog_detect(text), NULL, page || ' is of no format') FROM prose;

SELECT is(array_agg(name), NULL, 'prose around a log adds no result')
FROM logs, prose WHERE page = 'a letter' AND results(text || log || E'\n' || text) <> results(log);

-- Once a format is detected it sees every line, so a loose rule would take other tools' results.
CREATE TABLE everything AS
SELECT format, metric, value FROM benchlog_parse((SELECT string_agg(log, E'\n' ORDER BY name) FROM logs))
WHERE value IS NOT NULL;

SELECT is_empty('TABLE everything EXCEPT SELECT m.format, metric, value FROM logs, benchlog_parse(log) AS m',
                'in one log of all fixtures, no format reads a figure from another''s lines');

SELECT lives_ok(string_agg(sql, ' '), 'every built-in definition can be copied') FROM benchlog_formats;

SELECT is(array_agg(name), NULL, 'a copy gives the same rows as its original')
FROM (SELECT logs.* FROM logs JOIN benchlog_formats USING (format) WHERE sql IS NOT NULL OFFSET 0) AS defined
WHERE replace(rows_of(convert_to(log, 'UTF8'), 'my_' || format), 'my_' || format, format)
    IS DISTINCT FROM rows_of(convert_to(log, 'UTF8'), format);
