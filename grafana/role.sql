-- Creates the role that Grafana connects as. Run it with psql, as a superuser, in each database that has benchlog.
\set ON_ERROR_STOP on

SELECT 'CREATE ROLE benchlog_grafana LOGIN' WHERE to_regrole('benchlog_grafana') IS NULL \gexec
SELECT extnamespace::regnamespace AS schema FROM pg_extension WHERE extname = 'benchlog' \gset

-- Grafana forwards any SQL, so these grants are what keeps it from writing.
SELECT :schema.benchlog_grant_read('benchlog_grafana') AS granted \gset

ALTER ROLE benchlog_grafana IN DATABASE :"DBNAME" SET search_path = :schema;
ALTER ROLE benchlog_grafana IN DATABASE :"DBNAME" SET default_transaction_read_only = on;
ALTER ROLE benchlog_grafana IN DATABASE :"DBNAME" SET statement_timeout = '30s';
-- Compiling a panel's query takes longer than running it.
ALTER ROLE benchlog_grafana IN DATABASE :"DBNAME" SET jit = off;
