-- Granting the store to roles

CREATE FUNCTION benchlog_internal.grant_relations(privileges text, kinds "char"[], role regrole, withheld name[] DEFAULT '{}')
RETURNS void LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relation regclass;
    home regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'benchlog');
BEGIN
    -- An update passes on what PUBLIC had, which is role 0.
    IF role <> 0 AND NOT has_schema_privilege(role, home, 'USAGE') THEN
        EXECUTE format('GRANT USAGE ON SCHEMA %s TO %s', home, role);
    END IF;
    FOR relation IN
        SELECT c.oid
        FROM pg_class AS c
            JOIN pg_depend AS d ON (d.classid, d.objid, d.deptype) = ('pg_class'::regclass, c.oid, 'e')
            JOIN pg_extension AS e ON e.oid = d.refobjid
        WHERE e.extname = 'benchlog' AND c.relkind = ANY (kinds)
            AND c.relname <> ALL (withheld)
            -- The views that take rows are those with triggers.
            AND (privileges = 'SELECT' OR c.relkind <> 'v' OR c.relhastriggers)
    LOOP
        EXECUTE format('GRANT %s ON %s TO %s', privileges, relation, CASE role WHEN 0 THEN 'PUBLIC' ELSE role::text END);
    END LOOP;
END $$;
COMMENT ON FUNCTION benchlog_internal.grant_relations IS 'grants privileges on benchlog''s relations of some kinds';

CREATE FUNCTION benchlog_grant_read(role regrole) RETURNS void LANGUAGE sql STRICT
RETURN benchlog_internal.grant_relations('SELECT', '{r,v,m}', role);
COMMENT ON FUNCTION benchlog_grant_read IS 'lets a role read the store';

CREATE FUNCTION benchlog_grant_load(role regrole) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM @extschema@.benchlog_grant_read(role);
    -- A format decides how everyone's files are read, and which of them are stored.
    PERFORM benchlog_internal.grant_relations('INSERT, UPDATE, DELETE', '{r}', role, '{benchlog_user_format,pusher}');
    PERFORM benchlog_internal.grant_relations('USAGE', '{S}', role);
    PERFORM benchlog_internal.grant_relations('INSERT', '{v}', role);
END $$;
COMMENT ON FUNCTION benchlog_grant_load IS 'lets a role read the store, load into it and edit it, but read no files';

CREATE FUNCTION benchlog_grant_push(role regrole, suites text[] DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF has_table_privilege(role, '@extschema@.benchlog_part', 'INSERT, UPDATE, DELETE') THEN
        RAISE WARNING 'role % can still edit and delete history', role
            USING HINT = 'Take its other rights away first, as with DROP OWNED BY.';
    END IF;
    INSERT INTO benchlog_internal.pusher VALUES (pg_get_userbyid(role), array_remove(suites, NULL))
    ON CONFLICT ON CONSTRAINT pusher_pkey DO UPDATE SET suites = excluded.suites;
    PERFORM benchlog_internal.grant_relations('SELECT', '{r,v,m}', role, '{benchlog_chunk}');
    PERFORM benchlog_internal.grant_relations('INSERT', '{v}', role);
END $$;
COMMENT ON FUNCTION benchlog_grant_push IS 'lets a role add results, to these suites or to any, and check them; it cannot edit, or read stored logs';
