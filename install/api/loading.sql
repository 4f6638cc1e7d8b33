-- The ways in. A load can fill empty tables with millions of rows before they are analyzed, so its
-- plans must not count on their being small.

CREATE TYPE benchlog_load AS (
    source_file text,
    status text,
    format text,
    results bigint,
    measurements bigint,
    problems text[],
    source_id bigint
);
COMMENT ON TYPE benchlog_load IS 'what became of one log';

CREATE FUNCTION benchlog_ingest(path text, labels jsonb DEFAULT '{}', format text DEFAULT NULL,
                                encoding text DEFAULT NULL, path_pattern text DEFAULT NULL)
RETURNS SETOF benchlog_load AS 'MODULE_PATHNAME' LANGUAGE C
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off;
COMMENT ON FUNCTION benchlog_ingest IS 'loads the new and changed logs under a path on the server';

CREATE FUNCTION benchlog_reparse(source_ids bigint[] DEFAULT NULL, format text DEFAULT NULL,
                                 encoding text DEFAULT NULL, path_pattern text DEFAULT NULL)
RETURNS SETOF benchlog_load AS 'MODULE_PATHNAME' LANGUAGE C
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off;
COMMENT ON FUNCTION benchlog_reparse IS 'parses stored logs again, by default all, keeping their labels';

CREATE FUNCTION benchlog_lines(source_id bigint, first_line bigint DEFAULT 1, last_line bigint DEFAULT NULL)
RETURNS TABLE (line bigint, content text) AS 'MODULE_PATHNAME' LANGUAGE C STABLE
SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION benchlog_lines IS 'lines of a stored log';

CREATE FUNCTION benchlog_internal.inbox_trigger() RETURNS trigger AS 'MODULE_PATHNAME', 'benchlog_inbox_trigger' LANGUAGE C
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off;
COMMENT ON FUNCTION benchlog_internal.inbox_trigger IS 'loads what is written to benchlog_inbox';

CREATE VIEW benchlog_inbox AS
SELECT NULL::text AS source_file, NULL::text AS log, NULL::bytea AS content,
    NULL::timestamptz AS modified_at, NULL::jsonb AS labels
WHERE false;
COMMENT ON VIEW benchlog_inbox IS 'takes whole logs from a client, by COPY or INSERT';

CREATE TRIGGER each_log INSTEAD OF INSERT ON benchlog_inbox
FOR EACH ROW EXECUTE FUNCTION benchlog_internal.inbox_trigger();
CREATE TRIGGER start_load BEFORE INSERT ON benchlog_inbox EXECUTE FUNCTION benchlog_internal.inbox_trigger();
CREATE TRIGGER finish_load AFTER INSERT ON benchlog_inbox EXECUTE FUNCTION benchlog_internal.inbox_trigger();

CREATE FUNCTION benchlog_last_load()
RETURNS TABLE (source_file text, status text, format text, results bigint, measurements bigint, problems text[],
               source_id bigint, is_known boolean, other_commit text)
AS 'MODULE_PATHNAME' LANGUAGE C;
COMMENT ON FUNCTION benchlog_last_load IS 'what became of the logs that this session last wrote to benchlog_inbox; it answers once';

CREATE FUNCTION benchlog_internal.import_trigger() RETURNS trigger AS 'MODULE_PATHNAME', 'benchlog_import_trigger' LANGUAGE C
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off;
COMMENT ON FUNCTION benchlog_internal.import_trigger IS 'loads what is written to benchlog_import';

-- Changing settings for each row would take longer than all else that is done with it.
CREATE FUNCTION benchlog_internal.import_row() RETURNS trigger AS 'MODULE_PATHNAME', 'benchlog_import_trigger' LANGUAGE C;
COMMENT ON FUNCTION benchlog_internal.import_row IS 'takes one row of benchlog_import, and runs no SQL';

CREATE VIEW benchlog_import AS
SELECT (NULL::benchlog_measurement).*, NULL::timestamptz AS "time",
    NULL::text AS suite, NULL::text AS testbed, NULL::text AS branch, NULL::text AS commit, NULL::text AS run
WHERE false;
COMMENT ON VIEW benchlog_import IS 'takes values that are already parsed, by COPY or INSERT';

CREATE TRIGGER each_value INSTEAD OF INSERT ON benchlog_import
FOR EACH ROW EXECUTE FUNCTION benchlog_internal.import_row();
CREATE TRIGGER start_load BEFORE INSERT ON benchlog_import EXECUTE FUNCTION benchlog_internal.import_trigger();
CREATE TRIGGER finish_load AFTER INSERT ON benchlog_import EXECUTE FUNCTION benchlog_internal.import_trigger();

CREATE FUNCTION benchlog_internal.commit_trigger() RETURNS trigger AS 'MODULE_PATHNAME', 'benchlog_commit_trigger' LANGUAGE C
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off;
COMMENT ON FUNCTION benchlog_internal.commit_trigger IS 'loads what is written to benchlog_commit_inbox';

CREATE VIEW benchlog_commit_inbox AS
SELECT NULL::text AS commit, NULL::text[] AS parents, NULL::timestamptz AS committed_at
WHERE false;
COMMENT ON VIEW benchlog_commit_inbox IS 'takes commits with their parents and times, by COPY or INSERT';

CREATE TRIGGER each_commit INSTEAD OF INSERT ON benchlog_commit_inbox
FOR EACH ROW EXECUTE FUNCTION benchlog_internal.commit_trigger();
CREATE TRIGGER start_load BEFORE INSERT ON benchlog_commit_inbox EXECUTE FUNCTION benchlog_internal.commit_trigger();
CREATE TRIGGER finish_load AFTER INSERT ON benchlog_commit_inbox EXECUTE FUNCTION benchlog_internal.commit_trigger();
