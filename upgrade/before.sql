\echo Use "ALTER EXTENSION benchlog UPDATE" to load this file. \quit

-- Brings 1.0's tables and types into the shape of 1.1. The install script runs next, then after.sql.
--
-- Users' views may name any column of a table, so columns are renamed and added, never dropped.

CREATE SCHEMA benchlog_internal;
GRANT USAGE ON SCHEMA benchlog_internal TO PUBLIC;

-- A function whose arguments or result columns have changed cannot be replaced in place. It steps
-- aside here. after.sql drops it or, if a user's view needs it, makes it a call of the new one.
-- New arguments must come last and have defaults, and the old result columns must keep their names.
DO $$
DECLARE
    changed regproc;
BEGIN
    FOR changed IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = (SELECT extnamespace FROM pg_extension WHERE extname = 'benchlog')
            AND proname IN ('benchlog_compare', 'benchlog_define_format', 'benchlog_ingest', 'benchlog_parse', 'benchlog_read', 'benchlog_reparse', 'benchlog_report')
    LOOP
        EXECUTE format('ALTER FUNCTION %s RENAME TO %I', changed::regprocedure,
                       (SELECT proname || '_1_0' FROM pg_proc WHERE oid = changed));
    END LOOP;
END $$;

-- Bookkeeping moves to benchlog_internal, and loses its prefix.
ALTER TABLE benchlog_file SET SCHEMA benchlog_internal;
ALTER TABLE benchlog_run_score SET SCHEMA benchlog_internal;
ALTER TABLE benchlog_last_run SET SCHEMA benchlog_internal;
ALTER TABLE benchlog_change SET SCHEMA benchlog_internal;
ALTER TABLE benchlog_decision SET SCHEMA benchlog_internal;
ALTER TABLE benchlog_muted_series SET SCHEMA benchlog_internal;
ALTER TABLE torchbench_run_score SET SCHEMA benchlog_internal;
ALTER FUNCTION benchlog_fdw_handler SET SCHEMA benchlog_internal;
ALTER FUNCTION benchlog_fdw_validator SET SCHEMA benchlog_internal;
ALTER FUNCTION benchlog_check_format SET SCHEMA benchlog_internal;

DO $$
DECLARE
    moved record;
BEGIN
    FOR moved IN
        SELECT format('TABLE %s RENAME CONSTRAINT %I', conrelid::regclass, conname) AS what, conname AS name
        FROM pg_constraint WHERE connamespace = 'benchlog_internal'::regnamespace AND contype = 'c'
        UNION ALL
        SELECT format('TABLE %s RENAME', oid::regclass), relname
        FROM pg_class WHERE relnamespace = 'benchlog_internal'::regnamespace
        UNION ALL
        SELECT format('FUNCTION %s RENAME', oid::regprocedure), proname
        FROM pg_proc WHERE pronamespace = 'benchlog_internal'::regnamespace
    LOOP
        CONTINUE WHEN moved.name !~ '^benchlog_';
        EXECUTE format('ALTER %s TO %I', moved.what, regexp_replace(moved.name, '^benchlog_', ''));
    END LOOP;
END $$;

-- History was in order of time, so each run's place starts as its time.
ALTER TABLE benchlog_internal.change RENAME "time" TO place;
ALTER TABLE benchlog_internal.decision RENAME "time" TO place;
ALTER TABLE benchlog_internal.last_run RENAME "time" TO place;
ALTER INDEX benchlog_internal.change_series_id_branch_time_run_id_idx RENAME TO change_in_order;
DROP INDEX benchlog_internal.change_time_idx, benchlog_run_in_order, benchlog_part_source_id_idx, benchlog_series_identity,
    benchlog_source_identity, benchlog_source_in_order;

-- A column with a default could not be added to a table whose row type a function uses.
ALTER TABLE benchlog_run DROP CONSTRAINT benchlog_run_suite_testbed_branch_key_key, ALTER key DROP NOT NULL,
    ADD place timestamptz, ADD anchor timestamptz, ADD committed_at timestamptz;
UPDATE benchlog_run SET place = "time", anchor = "time", key = 'run ' || run;
ALTER TABLE benchlog_run ALTER place SET NOT NULL;

ALTER TABLE benchlog_series ADD exact boolean;
UPDATE benchlog_series SET exact = format = 'pimsim';
ALTER TABLE benchlog_series ALTER exact SET NOT NULL, ALTER exact SET DEFAULT false;

ALTER TABLE benchlog_part RENAME pauses_before TO passage;
ALTER TABLE benchlog_part ADD moment timestamptz, ADD written_at timestamptz, ADD variant text;
UPDATE benchlog_part SET moment = "time", written_at = "time";
ALTER TABLE benchlog_part ALTER moment SET NOT NULL, ALTER written_at SET NOT NULL;

ALTER TABLE benchlog_internal.file ADD is_archive boolean;
ALTER TABLE benchlog_source ADD path_pattern text;
DROP TRIGGER moved ON benchlog_run;

ALTER TABLE benchlog_user_format ADD definition text;

-- Two tables become views. What users have built on them is written down here, and built on the views by after.sql.
-- A materialized view cannot be replaced, so it is made anew, and what is built on it is written down too.
CREATE TEMPORARY TABLE replaced AS
WITH RECURSIVE replaced (id) AS (
    VALUES ('benchlog_result'::regclass::oid), ('benchlog_internal.last_run'::regclass)
    UNION
    SELECT c.oid FROM replaced JOIN pg_depend ON (refclassid, refobjid) = ('pg_class'::regclass, id)
        JOIN pg_rewrite AS r ON (r.tableoid, r.oid) = (classid, objid) JOIN pg_class AS c ON c.oid = ev_class
    WHERE relkind = 'm'
)
TABLE replaced;

CREATE TEMPORARY TABLE dependant AS
WITH used AS (
    SELECT DISTINCT classid, objid FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid IN (TABLE pg_temp.replaced)
)
SELECT name, definition FROM (
    SELECT c.tableoid, c.oid, format('VIEW %s', c.oid::regclass), format(
        'CREATE OR REPLACE VIEW %s %s AS %s', c.oid::regclass, 'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(c.oid))
    FROM used JOIN pg_rewrite AS r ON (r.tableoid, r.oid) = (classid, objid) JOIN pg_class AS c ON c.oid = ev_class WHERE relkind = 'v'
    UNION ALL
    SELECT p.tableoid, p.oid, format('ROUTINE %s', p.oid::regprocedure), pg_get_functiondef(p.oid)
    FROM used JOIN pg_proc AS p ON (p.tableoid, p.oid) = (classid, objid)
) AS object (class, id, name, definition)
WHERE NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (class, id, 'e'));

-- It is filled last, and by REFRESH, which runs its query as its owner.
CREATE TEMPORARY TABLE materialized AS
SELECT id, name, relispopulated AS was_filled, ARRAY[
        format('ALTER MATERIALIZED VIEW %s RENAME TO %I', name, 'benchlog_1_0_' || id),
        format('CREATE MATERIALIZED VIEW %s %s %s AS %s WITH NO DATA', name, 'WITH (' || array_to_string(reloptions, ', ') || ')',
               (SELECT format('TABLESPACE %I', spcname) FROM pg_tablespace WHERE oid = reltablespace), rtrim(pg_get_viewdef(id), ';')),
        format('ALTER MATERIALIZED VIEW %s OWNER TO %s', name, relowner::regrole)
    ] || ARRAY(
        SELECT format('GRANT %s %s ON %s TO %s %s', privilege_type, columns, name,
            coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'), CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
        FROM (SELECT NULL, relacl UNION ALL SELECT format('(%I)', attname), attacl FROM pg_attribute WHERE attrelid = id) AS rights (columns, acl),
            aclexplode(acl)
    ) || ARRAY(
        SELECT format('COMMENT ON %s IS %L', coalesce('COLUMN ' || name || '.' || quote_ident(attname), 'MATERIALIZED VIEW ' || name), description)
        FROM pg_description LEFT JOIN pg_attribute ON (attrelid, attnum) = (id, objsubid) WHERE (classoid, objoid) = (c.tableoid, id)
    ) || format('ALTER EXTENSION benchlog DROP MATERIALIZED VIEW %s', name) AS definition,
    ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = id AND indisvalid) AS indexes
FROM pg_temp.replaced JOIN pg_class AS c ON c.oid = id, format('%s.%I', relnamespace::regnamespace, relname) AS name
WHERE relkind = 'm';
DROP TABLE pg_temp.replaced;

ALTER TABLE benchlog_result RENAME TO benchlog_result_1_0;
ALTER TABLE benchlog_internal.last_run RENAME TO last_run_1_0;
