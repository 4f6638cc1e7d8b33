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
