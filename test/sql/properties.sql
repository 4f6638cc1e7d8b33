-- What holds for every format, tried on each fixture with seeded random changes.
\i test/lib/logs.sql
SELECT FROM setseed(0.5);
SET jit = off;

SELECT is_empty($$SELECT format FROM benchlog_formats WHERE format <> 'table' EXCEPT SELECT format FROM logs$$,
                'every format that can be detected has a fixture');

CREATE FUNCTION one_of(VARIADIC choices text[]) RETURNS text VOLATILE
RETURN choices[1 + floor(random() * cardinality(choices))];

-- Another program's line breaks a JSON document, and would be part of a title of Catch2's, so there noise only comes first.
CREATE FUNCTION disturbed(log text, prefix text) RETURNS text VOLATILE
RETURN (SELECT string_agg(
            CASE WHEN number = 1 OR (log !~ '(?n)[[{]$|is a Catch' AND random() < 0.2) THEN prefix ||
                one_of('done', 'warning: 3 of 4 disks are slow', '{"level": "info"}', 'größe: 7 µs', '>>> import torch') || E'\n'
            ELSE '' END
            || prefix || format(one_of('%s', '%s', E'\x1b[1m%s\x1b[0m'), line) || one_of(E'\n', E'\r\n'), '' ORDER BY number)
        FROM string_to_table(rtrim(log, E'\n'), E'\n') WITH ORDINALITY AS t (line, number));

CREATE TABLE trials AS
SELECT format, name, log, convert_to(disturbed(log, one_of('', '2026-01-02T03:04:05.6789012Z ', ' 0: ', '[1,0]<stdout>:',
                                                   'vm-07-14: ', 'bench-1  | ', '#12 3.456 ')), 'UTF8') AS changed,
    (1 + random() ^ 3 * 500)::integer AS piece_size
FROM logs, generate_series(1, 10);

CREATE FUNCTION figures(log bytea) RETURNS text[]
RETURN ARRAY(SELECT (format, run_in_file, benchmark, params, metric, value, unit, step, samples, detail, status)::text
             FROM benchlog_parse(log) ORDER BY 1);

SELECT is(array_agg(DISTINCT name), NULL, 'line ends, colour, prefixes and noise change no figure')
FROM trials WHERE figures(changed) <> figures(convert_to(log, 'UTF8'));

SELECT is(array_agg(name || ' by ' || piece_size), NULL, 'where buffers split changes no row')
FROM trials WHERE rows_of(in_pieces(changed, piece_size), format) IS DISTINCT FROM rows_of(changed, format);

SELECT is(array_agg(name), NULL, 'a split at every byte changes no row, with any kind of line end')
FROM logs, unnest(ARRAY[E'\n', E'\r\n', E'\r']) AS line_end, convert_to(replace(log, E'\n', line_end), 'UTF8') AS bytes
WHERE rows_of(in_pieces(bytes, 1), format) IS DISTINCT FROM rows_of(bytes, format);

SELECT is(array_agg(DISTINCT name), NULL, 'where buffers split does not change the format that is detected')
FROM trials, benchlog_detect(in_pieces(changed, piece_size)) AS detected WHERE detected IS DISTINCT FROM format;

SELECT is(array_agg(name), NULL, 'carriage returns alone end lines too')
FROM logs WHERE figures(convert_to(replace(log, E'\n', E'\r'), 'UTF8')) <> figures(convert_to(log, 'UTF8'));

-- noise.sql and text_formats.sql cut the logs that hold no JSON. A log of fio that is cut after
-- an interim report gives that report's figures, as incomplete.
CREATE FUNCTION values_in(log bytea, format text) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
    RETURN ARRAY(SELECT (metric, value, unit)::text FROM benchlog_parse(log, format) WHERE value IS NOT NULL);
EXCEPTION WHEN invalid_text_representation THEN
    RETURN '{}';
END $$;
SELECT is(array_agg(cut) FILTER (WHERE NOT whole @> values_in(substr(bytes, 1, cut), format)), NULL,
          'no cut of ' || name || ' invents a value')
FROM logs, convert_to(log, 'UTF8') AS bytes, values_in(bytes, format) AS whole, generate_series(0, length(bytes)) AS cut
WHERE log ~ '\{\s*"' AND name <> 'fio_json/status_interval.json'
GROUP BY name;

-- The same files by every route.
SELECT count(write_file(format('%s/%s/%s', :'dir', number, name), changed)) AS unused
FROM (SELECT *, row_number() OVER (PARTITION BY name) FROM trials) AS t (format, name, log, changed, piece_size, number)
WHERE number <= 2 \gset
CREATE SERVER files FOREIGN DATA WRAPPER benchlog_fdw;
CREATE FOREIGN TABLE in_place (
    source_file text, line bigint, format text, run_in_file integer, benchmark text, params jsonb, metric text,
    value float8, unit text, better text, step bigint, samples float8[], detail jsonb, context jsonb,
    observed_at timestamptz, status text
) SERVER files OPTIONS (path :'dir');
CREATE TABLE read AS SELECT * FROM benchlog_read(:'dir');
CREATE VIEW parsed AS
SELECT m.* FROM (SELECT DISTINCT source_file FROM read) AS f, benchlog_parse(pg_read_file(f.source_file), NULL, f.source_file) AS m;
SELECT bag_eq(format('SELECT %s FROM %s', columns, route), format('SELECT %s FROM read', columns),
              route || ' agrees with benchlog_read')
FROM unnest('{parsed, in_place}'::text[]) AS route,
    LATERAL (SELECT string_agg(attname, ', ') FROM pg_attribute WHERE attrelid = 'in_place'::regclass AND attnum > 0) AS c (columns);

-- Each file is alone in the store, which would take its fellows for copies or variants of it.
CREATE TABLE stored (LIKE in_place);
DO $$
DECLARE
    file text;
BEGIN
    FOR file IN SELECT DISTINCT source_file FROM read LOOP
        PERFORM benchlog_ingest(file);
        INSERT INTO stored SELECT (jsonb_populate_record(NULL::stored, to_jsonb(m))).* FROM benchlog_measurements AS m;
        PERFORM benchlog_forget(ARRAY(SELECT source_id FROM benchlog_source));
    END LOOP;
END $$;
-- A stored step that has no time takes its result's.
SELECT bag_eq(format('SELECT %s FROM stored', columns), format('SELECT %s FROM read', columns), 'the store agrees with benchlog_read')
FROM (SELECT string_agg(attname, ', ') FROM pg_attribute
      WHERE attrelid = 'in_place'::regclass AND attnum > 0 AND attname <> 'observed_at') AS c (columns);

-- Formats skip the work for columns that nobody asks for.
SELECT bag_eq(format('SELECT %I FROM in_place', attname), format('SELECT %I FROM read', attname),
              attname || ' is the same when it is read alone')
FROM pg_attribute WHERE attrelid = 'in_place'::regclass AND attnum > 0;
