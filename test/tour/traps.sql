-- Gives each function, operator and type of PostgreSQL's, and each relation of benchlog's, a twin that
-- fails when it is used, and puts the twins first on the search path.
CREATE SCHEMA trap;
SET check_function_bodies = off;
DO $$
DECLARE
    definition text;
BEGIN
    FOR definition IN
        SELECT format('CREATE FUNCTION trap.%I(%s) RETURNS boolean LANGUAGE plpgsql AS %L', proname,
            pg_get_function_identity_arguments(oid), format('BEGIN RAISE %L; END', 'trapped by ' || proname))
        FROM pg_proc
        WHERE pronamespace = 'pg_catalog'::regnamespace AND prokind = 'f' AND proallargtypes IS NULL
            AND NOT EXISTS (SELECT FROM pg_type
                            WHERE oid = ANY (proargtypes) AND (typtype = 'p' AND typname !~ '^any.' OR typname = '_cstring'))
        UNION ALL
        SELECT format('CREATE OPERATOR trap.%s (LEFTARG = %s, RIGHTARG = %s, FUNCTION = trap.%I)',
            oprname, oprleft::regtype, oprright::regtype, proname)
        FROM pg_operator JOIN pg_proc ON pg_proc.oid = oprcode
        WHERE oprnamespace = 'pg_catalog'::regnamespace AND oprkind = 'b' AND oprleft <> 'record'::regtype
            AND proallargtypes IS NULL
        UNION ALL
        SELECT format('CREATE DOMAIN trap.%I AS point', typname)
        FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype = 'b' AND typname !~ '^_'
        UNION ALL
        SELECT format('CREATE TEMPORARY TABLE %I ()', relname)
        FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v', 'c')
    LOOP
        EXECUTE definition;
    END LOOP;
END $$;
RESET check_function_bodies;
SET search_path = pg_temp, trap, pg_catalog;
