-- Reads the views of the databases "test" and "second" as one, in the schema "everywhere".
CREATE EXTENSION postgres_fdw;
CREATE SCHEMA everywhere;
SELECT format('CREATE SERVER %I FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, dbname %1$L)', name, :'HOST'),
    format('CREATE USER MAPPING FOR CURRENT_USER SERVER %I', name),
    format('CREATE SCHEMA %I', name),
    format('IMPORT FOREIGN SCHEMA public FROM SERVER %I INTO %1$I', name)
FROM unnest('{test,second}'::text[]) AS name \gexec
SELECT format('CREATE VIEW everywhere.%I AS TABLE test.%1$I UNION ALL TABLE second.%1$I', relname)
FROM pg_class WHERE relnamespace = 'public'::regnamespace AND (relkind = 'v' OR relname = 'benchlog_run') \gexec
