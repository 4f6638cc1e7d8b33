
-- Removes what 1.1 no longer has, and migrates the rows.

-- An extension's script may replace only its own objects.
DO $$
DECLARE
    dependant record;
    statement text;
BEGIN
    FOR statement IN SELECT unnest(definition) FROM pg_temp.materialized ORDER BY id LOOP
        EXECUTE statement;
    END LOOP;
    FOR dependant IN TABLE pg_temp.dependant LOOP
        EXECUTE format('ALTER EXTENSION benchlog ADD %s', dependant.name);
        EXECUTE dependant.definition;
        EXECUTE format('ALTER EXTENSION benchlog DROP %s', dependant.name);
    END LOOP;
END $$;
DROP TABLE pg_temp.dependant;

-- A user's view may call a function whose signature has changed. It is then the user's to keep.
DO $$
DECLARE
    old record;
BEGIN
    FOR old IN
        SELECT oid::regprocedure AS signature, proname, proargnames, proargmodes, pronargs,
            pg_get_function_arguments(oid) AS arguments, pg_get_function_result(oid) AS result
        FROM pg_proc WHERE proname ~ '^benchlog_.*_1_0$'
            AND pronamespace = (SELECT extnamespace FROM pg_extension WHERE extname = 'benchlog')
    LOOP
        BEGIN
            EXECUTE format('DROP FUNCTION %s', old.signature);
        EXCEPTION WHEN dependent_objects_still_exist THEN
            EXECUTE format(
                'CREATE OR REPLACE FUNCTION %I(%s) RETURNS %s LANGUAGE sql BEGIN ATOMIC SELECT %s FROM %I(%s); END',
                old.proname, old.arguments, old.result,
                coalesce((SELECT string_agg(quote_ident(name), ', ') FROM unnest(old.proargnames[old.pronargs + 1:]) AS name), '*'),
                left(old.proname, -4), (SELECT string_agg('$' || n, ', ') FROM generate_series(1, old.pronargs) AS n));
            EXECUTE format('ALTER EXTENSION benchlog DROP FUNCTION %s', old.signature);
            EXECUTE format('COMMENT ON FUNCTION %s IS %L', old.signature, 'calls benchlog for a view from version 1.0');
        END;
    END LOOP;
END $$;

-- 1.0's helpers, in one statement since they depend on each other.
DO $$
BEGIN
    EXECUTE (
        SELECT 'DROP FUNCTION ' || string_agg(p.oid::regprocedure::text, ', ')
        FROM pg_proc AS p
            JOIN pg_depend AS d ON (d.classid, d.objid, d.deptype) = ('pg_proc'::regclass, p.oid, 'e')
            JOIN pg_extension AS e ON (e.oid, e.extnamespace) = (d.refobjid, p.pronamespace)
        WHERE e.extname = 'benchlog' AND (obj_description(p.oid, 'pg_proc') ~ '^(internal:|part of )' OR proname IN (
            'aio_rank', 'benchlog_list_formats', 'benchlog_rows_support', 'torchbench_checked_times',
            'torchbench_score_times', 'torchbench_score_v1', 'torchbench_score_v2', 'torchbench_usable',
            'torchbench_weights')));
END $$;
DROP TYPE benchlog_outcome;

-- The packed results have no statistics yet.
SET LOCAL enable_seqscan = off;
SET LOCAL jit = off;
INSERT INTO benchlog_internal.result_inbox SELECT * FROM benchlog_result_1_0 ORDER BY part_id, ordinal;
SELECT benchlog_internal.mark_stale(ARRAY(SELECT part_id FROM benchlog_part));
SELECT benchlog_internal.refresh_last_runs();
DELETE FROM benchlog_internal.stale;

-- Each part of a log becomes a passage. Until here, the column "passage" has counted the log's pauses.
-- A deleted part has no line, but it has a clock or follows a pause.
WITH parts AS (
    SELECT part_id, source_id, passage AS pauses, source.labels,
        row_number() OVER (PARTITION BY source_id ORDER BY part_id)::integer AS number,
        CASE WHEN observed_at <> date_trunc('day', observed_at, 'UTC')
            THEN (extract(epoch FROM observed_at - '2000-01-01Z') * 1000000)::bigint END AS clock,
        own.line, coalesce(own.format, source.format) AS format,
        (SELECT last_line FROM benchlog_pause WHERE source_id = part.source_id AND passage > 0
         ORDER BY last_line OFFSET greatest(passage - 1, 0) LIMIT 1) AS paused_after,
        coalesce((SELECT modified_at FROM benchlog_pause WHERE source_id = part.source_id ORDER BY last_line OFFSET passage LIMIT 1),
                 modified_at, loaded_at) AS written_at
    FROM benchlog_part AS part JOIN benchlog_source AS source USING (source_id) LEFT JOIN LATERAL (
        SELECT line, format FROM benchlog_result_1_0 JOIN benchlog_series USING (series_id)
        WHERE part_id = part.part_id ORDER BY ordinal LIMIT 1
    ) AS own ON true
    WHERE status <> 'imported'
), placed AS (
    SELECT *, coalesce(line, paused_after + 1, CASE WHEN clock IS NULL THEN 1 ELSE 9223372036854775807 END) AS first_line FROM parts
), renumbered AS (
    UPDATE benchlog_part AS part SET passage = number FROM parts WHERE part.part_id = parts.part_id
)
INSERT INTO benchlog_internal.passage
    (source_id, passage, place_in_line, first_line, opening, settled, written_at, follows_pause, format, labels)
SELECT source_id, number, row_number() OVER (PARTITION BY source_id, first_line ORDER BY number) - 1, first_line, clock, 0, written_at,
    pauses > 0 AND first_line = min(first_line) OVER (PARTITION BY source_id, pauses), format, labels
FROM placed;

INSERT INTO benchlog_internal.sighting (path_key, source_id, size, modified_at, last_line, setting, hash, labels)
SELECT benchlog_internal.path_key(name, labels), source_id, size, coalesce(modified_at, loaded_at), last_line,
    benchlog_internal.path_setting(coalesce(source_file, '')), hash, labels
FROM benchlog_source WHERE last_line > 0 AND hash IS NOT NULL
ORDER BY loaded_at, source_id;

INSERT INTO benchlog_internal.sighting (path_key, source_id, size, modified_at, last_line, setting, hash, labels)
SELECT 0, source_id, sighting.size, sighting.modified_at, sighting.last_line, setting,
    benchlog_internal.outline(name, sighting.size, sighting.labels), sighting.labels
FROM benchlog_internal.sighting JOIN benchlog_source USING (source_id)
WHERE NOT EXISTS (SELECT FROM benchlog_chunk WHERE source_id = sighting.source_id);

-- A table that a user's view needs is the user's to keep.
DO $$
DECLARE
    old regclass;
BEGIN
    FOREACH old IN ARRAY '{benchlog_pause,benchlog_writer,benchlog_stale,benchlog_window}'::regclass[] LOOP
        EXECUTE format('ALTER EXTENSION benchlog DROP TABLE %s', old);
        BEGIN
            EXECUTE format('DROP TABLE %s', old);
        EXCEPTION WHEN dependent_objects_still_exist THEN
            NULL;
        END;
    END LOOP;
END $$;

-- Whoever could read or edit results gets the same rights on what is new, which is all that is younger than the schema.
CREATE FUNCTION benchlog_internal.grant_new_relations(role regrole) RETURNS bigint LANGUAGE sql
BEGIN ATOMIC
    SELECT count(benchlog_internal.grant_relations(privileges, kinds, role, withheld || ARRAY(
        SELECT relname FROM pg_class WHERE oid < 'benchlog_internal'::regnamespace::oid AND relnamespace IN (
            'benchlog_internal'::regnamespace, (SELECT extnamespace FROM pg_extension WHERE extname = 'benchlog')))))
    FROM (VALUES ('SELECT', 'SELECT', '{r,v}'::"char"[], '{}'::name[]), ('INSERT', 'INSERT, UPDATE, DELETE', '{r}', '{pusher}'),
                 ('INSERT', 'USAGE', '{S}', '{}'), ('INSERT', 'INSERT', '{v}', '{}')) AS rights (had, privileges, kinds, withheld)
    WHERE EXISTS (SELECT FROM pg_class, aclexplode(relacl) WHERE oid = 'benchlog_result_1_0'::regclass AND (grantee, privilege_type) = (role, had));
END;
CREATE FUNCTION benchlog_internal.grant_as_user(regproc, regrole) RETURNS void
AS 'MODULE_PATHNAME', 'benchlog_grant_as_user' LANGUAGE C STRICT;
REVOKE ALL ON FUNCTION benchlog_internal.grant_as_user FROM PUBLIC;

SELECT benchlog_internal.grant_as_user('benchlog_internal.grant_new_relations', grantee)
FROM (SELECT DISTINCT grantee FROM pg_class, aclexplode(relacl)
      WHERE oid = 'benchlog_result_1_0'::regclass AND grantee <> relowner) AS roles;
DROP FUNCTION benchlog_internal.grant_as_user, benchlog_internal.grant_new_relations;

DO $$
DECLARE
    dependants text;
    old regclass;
BEGIN
    FOR old IN SELECT id FROM pg_temp.materialized ORDER BY id DESC LOOP
        EXECUTE format('DROP MATERIALIZED VIEW %s', old);
    END LOOP;
    DROP TABLE benchlog_result_1_0, benchlog_internal.last_run_1_0;
EXCEPTION WHEN dependent_objects_still_exist THEN
    GET STACKED DIAGNOSTICS dependants = PG_EXCEPTION_DETAIL;
    RAISE dependent_objects_still_exist USING MESSAGE = 'benchlog_result and benchlog_last_run become views, which some objects prevent',
        DETAIL = replace(dependants, '_1_0', ''), HINT = 'Drop those objects, run the update, and create them again.';
END $$;
