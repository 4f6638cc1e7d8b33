-- The targets of scripts/fuzz, and their seeds. A target fails by a sanitizer's report, by a hang,
-- or by any error other than that of an unreadable log.
SET client_min_messages = error;
CREATE SCHEMA tap;
\i test/lib/helpers.sql
\i test/lib/logs.sql

CREATE FUNCTION fuzz(query text, options text) RETURNS integer AS '$libdir/benchlog' LANGUAGE C;
CREATE FUNCTION fuzz_number(bytea) RETURNS jsonb AS '$libdir/benchlog' LANGUAGE C;
CREATE FUNCTION fuzz_python(bytea) RETURNS jsonb AS '$libdir/benchlog' LANGUAGE C;
CREATE FUNCTION fuzz_name(bytea) RETURNS text AS '$libdir/benchlog' LANGUAGE C;
CREATE FUNCTION fuzz_mask(bytea) RETURNS bytea AS '$libdir/benchlog' LANGUAGE C;

-- The server trusts what a function returns, so this is where invalid text would show.
CREATE FUNCTION valid(result text) RETURNS bytea RETURN convert_to(result, 'UTF8');

CREATE FUNCTION as_text(input bytea) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN convert_from(input, 'UTF8');
EXCEPTION WHEN character_not_in_repertoire THEN
    RETURN encode(input, 'escape');
END $$;

CREATE FUNCTION check_format(input bytea, format text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    whole bytea := valid(rows_of(input, format));
BEGIN
    PERFORM count(value) FROM benchlog_parse(input, format);
    IF substr(input, 1, 1) NOT IN ('\x1f', '\x28', '\x50', '\xfd') AND substr(input, 1, 3) <> 'BZh'
            AND position('ustar' IN input) = 0 THEN
        ASSERT whole IS NOT DISTINCT FROM valid(rows_of(in_pieces(input, 23 + length(input) % 100), format)),
            'the rows depend on where buffers split';
    END IF;
END $$;

-- The input is a line of metrics, a line for each pattern, an empty line and a log.
CREATE FUNCTION check_user_format(input text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    definition text[] := string_to_array(split_part(input, E'\n\n', 1), E'\n');
    log text := split_part(input, E'\n\n', 2);
BEGIN
    BEGIN
        PERFORM benchlog_define_format('mine', definition[2:], definition[1]::jsonb,
            context => CASE WHEN input LIKE '%<host>%' THEN '{host}'::text[] END,
            failure => CASE WHEN log LIKE '%FAIL%' THEN 'FAIL' END, decimal_comma => log LIKE '%comma%');
    EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
        RETURN;
    END;
    PERFORM valid(e::text) FROM benchlog_explain(log, 'mine') AS e;
    PERFORM valid(rows_of(valid(log))), check_format(valid(log), 'mine');
END $$;

-- The input is a definition, a line of two dashes and a log.
CREATE FUNCTION check_definition(input text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    BEGIN
        PERFORM benchlog_define_format('mine', definition => split_part(input, E'\n--\n', 1));
    EXCEPTION WHEN data_exception OR program_limit_exceeded OR statement_too_complex THEN
        RETURN;
    END;
    PERFORM check_format(valid(split_part(input, E'\n--\n', 2)), 'mine');
END $$;

CREATE FUNCTION lines_of(log text) RETURNS text
RETURN (SELECT string_agg(text, E'\n' ORDER BY line) FROM benchlog_explain(log, 'gpu_perf'));

CREATE FUNCTION check_secrets(input bytea) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    log text := translate(as_text(input), E'\x1b', ' ');
    stored bytea := fuzz_mask(valid(log));
BEGIN
    PERFORM fuzz_mask(input);
    ASSERT fuzz_mask(stored) = stored, 'masking again changes a log';
    ASSERT lines_of(convert_from(stored, 'UTF8')) IS NOT DISTINCT FROM lines_of(log), 'a stored log reads otherwise';
END $$;

-- Whatever a log holds, its suggestion is one call that defines a format, or is refused as a definition.
CREATE FUNCTION check_suggestion(log text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    suggestion text;
BEGIN
    BEGIN
        suggestion := benchlog_suggest_format(log, 'mine');
        PERFORM valid(suggestion);
        EXECUTE suggestion;
    EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
        RETURN;
    END;
    PERFORM valid(rows_of(valid(log), 'mine'));
END $$;

CREATE TABLE targets (name text, runs integer, query text);
INSERT INTO targets
SELECT format, 400, format('SELECT check_format($1, %L)', format) || CASE WHEN has_own_rows
    THEN format(', (SELECT count(valid(r::text)) FROM parse_%s(as_text($1), ''a/b.log'') AS r)', format) ELSE '' END
FROM benchlog_formats;
INSERT INTO targets VALUES
    ('detection', 1000, $$SELECT benchlog_detect($1), (SELECT count(valid(e::text)) FROM benchlog_explain(as_text($1)) AS e)$$),
    ('bytes', 2000, $$SELECT count(valid(m::text)) FROM benchlog_parse($1, 'gpu_perf', NULL,
                          ('{NULL,GBK,Shift_JIS,UTF-16BE,ISO-2022-JP,UTF-7}'::text[])[1 + length($1) % 6]) AS m$$),
    ('archive', 3000, $$SELECT count(valid(m::text)) FROM benchlog_parse($1, source_file => 'a') AS m$$),
    ('secrets', 3000, $$SELECT check_secrets($1)$$),
    ('store', 300, $$INSERT INTO benchlog_inbox (source_file, content) VALUES ('a.log', $1)$$),
    ('definition', 1000, $$SELECT check_definition(as_text($1))$$),
    ('user_format', 1000, $$SELECT check_user_format(as_text($1))$$),
    ('suggestion', 1000, $$SELECT check_suggestion(as_text($1))$$),
    ('number', 20000, $$SELECT valid(fuzz_number($1)::text)$$),
    ('python', 20000, $$SELECT valid(fuzz_python($1)::text)$$),
    ('name', 1000, $$SELECT count(valid(m::text)), benchlog_internal.label_time(as_text($1))
                     FROM logs, benchlog_parse(log, format, fuzz_name($1)) AS m WHERE name LIKE 'core/%'$$);

CALL tap.shell(format($sh$set -e; cd %L; mkdir bytes; cp %L bytes/log; cd bytes
    gzip -nk log; zstd -q --no-check log; xz -k -0 log; bzip2 -k log
    iconv -f UTF-8 -t UTF-16 log > utf16; iconv -f UTF-8 -t GBK log > gbk
    mkdir ../archive; ln -s log link; touch -h -d @1800000000 *
    tar -b 1 --format=gnu -cf ../archive/gnu log link; tar -b 1 --format=pax -cf ../archive/pax log.gz
    zip -qy ../archive/a.zip log link; zip -q0 ../archive/stored.zip log; rm link
    cd ../archive; gzip -nk a.zip gnu; tar -b 1 -cf nested a.zip gnu.gz; zip -q0 nested.zip gnu
$sh$, :'seeds', :'fixtures' || '/core/gpu_perf.txt'));
SELECT count(tap.write_file(concat_ws('/', :'seeds', target, md5(line)), replace(line, '␤', E'\n'))) AS unused
FROM unnest('{number, python, name, secrets}'::text[]) AS target,
    string_to_table(pg_read_file(format('%s/%s.txt', :'seeds', target)), E'\n') AS line \gset
SELECT count(tap.write_file(concat_ws('/', :'seeds', target, md5(name)), log)) AS unused
FROM logs, unnest(ARRAY[format, 'detection', 'store']) AS target \gset
SELECT count(tap.write_file(concat_ws('/', :'seeds', target, name), pg_read_file(:'fixtures' || '/table/' || name))) AS unused
FROM pg_ls_dir(:'fixtures' || '/table') AS name, unnest('{table, suggestion}'::text[]) AS target \gset
SELECT count(tap.write_file(concat_ws('/', :'seeds', 'definition', md5(name)), definition || E'--\n' || log)) AS unused
FROM logs JOIN benchlog_formats USING (format) WHERE definition IS NOT NULL \gset
