-- Reading several stores as one

-- Ids recur between servers, but a suite lives on only one, so the relations that name their rows' suite can be joined.
CREATE FUNCTION benchlog_join_servers(new_schema text, servers text[], remote_schema text DEFAULT 'public') RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    relations text[] := ARRAY(
        SELECT relname
        FROM pg_class AS c
            JOIN pg_depend AS d ON (d.classid, d.objid, d.deptype) = ('pg_class'::regclass, c.oid, 'e')
            JOIN pg_extension AS e ON (e.oid, e.extnamespace) = (d.refobjid, c.relnamespace)
        WHERE extname = 'benchlog' AND relkind IN ('r', 'v') AND NOT (relkind = 'v' AND relhastriggers)
            AND (relname = 'benchlog_problems' OR EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (c.oid, 'suite'))));
    relation text;
BEGIN
    IF cardinality(servers) = 0 THEN
        RAISE 'servers must name at least one foreign server' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    EXECUTE format('CREATE SCHEMA %I', new_schema);
    FOR number IN 1..cardinality(servers) LOOP
        EXECUTE format('IMPORT FOREIGN SCHEMA %I LIMIT TO (%s) FROM SERVER %I INTO %I',
                       remote_schema, array_to_string(relations, ', '), servers[number], new_schema);
        FOREACH relation IN ARRAY relations LOOP
            IF to_regclass(format('%I.%I', new_schema, relation)) IS NULL THEN
                RAISE 'server "%" has no % in its schema "%"', servers[number], relation, remote_schema
                    USING ERRCODE = 'undefined_table', HINT = 'All servers need the same version of benchlog, in the schema remote_schema.';
            END IF;
            EXECUTE format('ALTER FOREIGN TABLE %I.%I RENAME TO %I', new_schema, relation, relation || '_' || number);
        END LOOP;
    END LOOP;
    FOREACH relation IN ARRAY relations LOOP
        EXECUTE format('CREATE VIEW %I.%I AS %s', new_schema, relation, (
            SELECT string_agg(format('TABLE %I.%I', new_schema, relation || '_' || number), ' UNION ALL ' ORDER BY number)
            FROM generate_series(1, cardinality(servers)) AS number));
    END LOOP;
END $$;
COMMENT ON FUNCTION benchlog_join_servers IS 'makes a schema whose views show the stores of several foreign servers as one';
