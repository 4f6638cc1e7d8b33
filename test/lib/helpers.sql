-- Helpers for the files of test/sql and test/shell.
GRANT USAGE ON SCHEMA tap TO PUBLIC;

-- Runs a shell command as the server's user.
CREATE PROCEDURE tap.shell(command text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', command);
END $$;

-- Writes a file, and the folders above it. Returns the path.
CREATE FUNCTION tap.write_file(path text, content bytea) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    object oid := lo_from_bytea(0, content);
BEGIN
    CALL tap.shell(format($sh$mkdir -p '%s'$sh$,
        replace(regexp_replace(path, '/[^/]*$', ''), '''', $q$'\''$q$)));
    PERFORM lo_export(object, path), lo_unlink(object);
    RETURN path;
END $$;

CREATE FUNCTION tap.write_file(path text, content text) RETURNS text
RETURN tap.write_file(path, convert_to(content, 'UTF8'));

-- A log made of the given lines.
CREATE FUNCTION tap.lines(VARIADIC lines text[]) RETURNS text
RETURN array_to_string(lines, E'\n') || E'\n';

-- Whether a JSON log gives the same figures when minified, with sorted keys, behind a prefix and
-- after other text. It must be one document, and may have NaN.
CREATE FUNCTION tap.survives_rewriting(log text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    figures constant text :=
        'SELECT format, benchmark, params, metric, value, status FROM benchlog_parse(%L)';
    sorted constant text := replace(replace(log, ': NaN', ': "_NaN"')::jsonb::text, '"_NaN"', 'NaN');
BEGIN
    RETURN NEXT isnt_empty(format(figures, log), 'the log has figures');
    RETURN NEXT bag_eq(format(figures, sorted), format(figures, log), 'one line, keys reordered');
    RETURN NEXT bag_eq(
        format(figures, regexp_replace(E'warning: low memory\n' || log, '^',
                                       '2026-01-02T03:04:05.6789012Z ', 'gn')),
        format(figures, log), 'other text first, and a prefix on every line');
    RETURN NEXT bag_eq(format(figures, log || E'\n' || log),
                       format(figures || ', generate_series(1, 2)', log), 'twice in one file');
END $$;

-- A query's rows on one line, as in 'a|1 / b|null'. The query may use the argument as $1.
CREATE FUNCTION tap.shown(query text, argument text DEFAULT NULL) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    EXECUTE format($q$SELECT string_agg(
        array_to_string(ARRAY(SELECT value FROM json_each_text(to_json(shown))), '|', 'null'), ' / ')
        FROM (%s) AS shown$q$, query) INTO result USING argument;
    RETURN coalesce(result, '');
END $$;
