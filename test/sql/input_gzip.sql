-- A gzip file reads the same wherever the input's buffers end, and fails wherever it is cut.
SELECT write_file(:'dir' || '/log', lines('Iteration 1, 10.50 images/s in 1.000s.', 'Iteration 2, 11.50 images/s in 1.000s.')) AS log \gset
CALL shell(format('gzip -nk %1$L; gzip -n </dev/null >%1$L.empty', :'log'));

-- This header has an extra field, a name and a comment.
CREATE TABLE members AS
SELECT plain, pg_read_binary_file(:'log' || '.empty') AS empty,
       '\x1f8b081c0000000000030400' || 'AB\000\000name\000comment\000'::bytea || substr(plain, 11) AS named
FROM pg_read_binary_file(:'log' || '.gz') AS plain;

CREATE FUNCTION iterations(archive bytea) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(DISTINCT line) FROM benchlog_parse(archive, 'gpu_perf'));
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END $$;

SELECT is(iterations(empty || plain || empty || named), 4::bigint, 'empty members add nothing') FROM members;
SELECT is(array_agg(DISTINCT iterations(plain || decode(repeat('00', 65536 - length(plain) - before), 'hex') || named || plain)),
          '{6}', 'a member may span two buffers at any of its bytes')
FROM members, generate_series(0, length(named)) AS before;
SELECT is(array_agg(DISTINCT iterations(plain || substr(named, 1, kept))), '{NULL}', 'a member that is cut off at any byte is an error')
FROM members, generate_series(1, length(named) - 1) AS kept;
SELECT is(iterations(plain || 'some text that follows'), NULL, 'text after the last member is an error') FROM members;
SELECT is(iterations(set_byte(plain, length(plain) - 1, 1)), NULL, 'a wrong length in the trailer is an error') FROM members;
