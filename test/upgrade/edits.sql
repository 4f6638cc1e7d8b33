-- All that users can do to a store of version 1.0, once its logs are loaded.
CREATE FUNCTION pg_temp.night(of_suite text, night integer) RETURNS bigint
RETURN (SELECT min(run_id) FROM benchlog_run WHERE suite = of_suite AND "time"::date = date '2025-12-31' + night);
CREATE FUNCTION pg_temp.series(suites text, benchmarks text DEFAULT '') RETURNS integer[]
RETURN ARRAY(SELECT series_id FROM benchlog_series WHERE suite ~ suites AND benchmark ~ benchmarks);

INSERT INTO benchlog_import (time, suite, benchmark, value, unit, better)
SELECT date '2025-12-31' + night, 'imported', 'copy', 800 + night % 3 - 200 * (night >= 11)::integer, 'Mbit/s', 'higher'
FROM generate_series(1, 18) AS night;
INSERT INTO benchlog_inbox (source_file, log) VALUES ('prod.env', 'DB=' || :'secret');
SELECT benchlog_ingest(:'logs' || '/suite=edited/2026-01-0[12].log', '{"suite": "twice"}');
SELECT benchlog_ingest(:'logs' || '/../copied');

SELECT benchlog_relabel(pg_temp.night(suite, 2), '{"branch": "trial", "owner": "ann"}'),
    benchlog_relabel(pg_temp.night(suite, 3), '{"testbed": "spare"}'),
    benchlog_exclude(pg_temp.night(suite, 4), note => 'the fan had failed'),
    benchlog_set_baseline(pg_temp.night(suite, 6))
FROM unnest('{edited,appended,rewritten,llama_kept,llama_pruned,archived}'::text[]) AS suite;
SELECT benchlog_delete_run(pg_temp.night(suite, 5))
FROM unnest('{edited,appended,appended_pruned,rewritten,llama_kept}'::text[]) AS suite;
SELECT benchlog_relabel(pg_temp.night('packed', 1), '{"time": "2025-12-25"}');

SELECT benchlog_set_weight(pg_temp.series('edited|llama|link|secret'), 2.5);
SELECT benchlog_set_direction(pg_temp.series('link'), 'higher');
SELECT benchlog_set_min_size(0.05, benchmark) FROM benchlog_series WHERE suite IN ('secret_kept', 'llama_kept');
SELECT benchlog_mute_series(pg_temp.series('secret|packed'), 'noisy');
SELECT benchlog_accept(change_id, 'as planned') FROM benchlog_changes WHERE suite !~ 'secret|packed' AND benchmark !~ 'Search';
SELECT benchlog_mute(change_id, 'known') FROM benchlog_changes WHERE suite = 'edited' AND benchmark ~ 'Search';

-- benchlog_prune cannot be kept to one suite.
SELECT benchlog_prune('2026-01-02');
DELETE FROM benchlog_chunk USING benchlog_source AS source
WHERE benchlog_chunk.source_id = source.source_id
    AND (source_file ~ '_pruned/' OR (source_file ~ '_kept/' AND modified_at < '2026-01-14'));

SELECT benchlog_grant_read('upgrade_reader'), benchlog_grant_load('upgrade_loader');
GRANT SELECT ON benchlog_latest TO upgrade_guest;

CREATE SCHEMA own;
SELECT format('CREATE VIEW own.%1$I AS SELECT * FROM %1$I', relname)
FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v') \gexec
CREATE FUNCTION own.results() RETURNS bigint RETURN (SELECT count(*) FROM benchlog_result);
CREATE VIEW own.read AS SELECT * FROM benchlog_read(:'logs' || '/suite=edited/2026-01-01.log');
CREATE VIEW own.parsed AS SELECT * FROM benchlog_parse('link a: 8 B/s');
CREATE VIEW own.parsed_bytes AS SELECT * FROM benchlog_parse('link a: 8 B/s'::bytea, format => 'link');
CREATE VIEW own.compared AS
SELECT * FROM benchlog_compare('{"suite": "edited", "branch": ""}', '{"suite": "edited", "branch": "trial"}');
CREATE SERVER own_logs FOREIGN DATA WRAPPER benchlog_fdw;
CREATE FOREIGN TABLE own.foreign_table (benchmark text, value float8) SERVER own_logs OPTIONS (path :'logs', format 'link');
