-- Every fixture with its format, for the property tests and the fuzzer.
CREATE TABLE logs AS
SELECT DISTINCT format, substr(source_file, length(:'fixtures') + 2) AS name, pg_read_file(source_file) AS log
FROM benchlog_read(:'fixtures');

-- A reader gets a zstd archive frame by frame, so this sets where its buffers split. Each frame
-- is a header and one block that is not compressed. The first holds any byte-order mark.
CREATE FUNCTION in_pieces(log bytea, size integer) RETURNS bytea
RETURN (SELECT string_agg('\x28b52ffd0038'::bytea || set_byte(set_byte(set_byte('\x000000',
                   0, length(piece) * 8 + 1), 1, length(piece) >> 5), 2, length(piece) >> 13) || piece, '' ORDER BY start)
        FROM (SELECT 1, substr(log, 1, 5)
              UNION ALL
              SELECT start, substr(log, start, size) FROM generate_series(6, length(log), size) AS start
        ) AS pieces (start, piece));

CREATE FUNCTION rows_of(log bytea, format text DEFAULT NULL) RETURNS text
RETURN (SELECT string_agg(m::text, E'\n') FROM benchlog_parse(log, format) AS m);
