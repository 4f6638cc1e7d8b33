-- Loads the store's results afresh, with :'suffix' after every name. With :'keep_main' off, the branch main has no name.
-- A comma ends a host's name. The tools' views know some benchmarks by name, so those stay.
SET client_min_messages = warning;
CREATE TEMP TABLE example AS
SELECT m.*, suite, testbed, branch, commit FROM benchlog_measurements AS m JOIN benchlog_run USING (run_id);
DROP EXTENSION benchlog CASCADE;
CREATE EXTENSION benchlog;

INSERT INTO benchlog_import ("time", suite, testbed, branch, commit, format, benchmark, params, metric, value, unit, better,
                             status, source_file, step, context)
SELECT "time", suite || suffix, testbed || suffix, CASE WHEN :'keep_main' OR branch NOT LIKE 'main%' THEN branch || suffix END,
    commit || suffix, format, benchmark || CASE WHEN format IN ('aio', 'torchbench') THEN '' ELSE suffix END,
    params || jsonb_build_object(suffix, suffix), metric, value, unit, better, status, source_file, step,
    jsonb_strip_nulls(jsonb_build_object('hosts', (SELECT jsonb_agg(host || split_part(suffix, ',', 1)) FROM jsonb_array_elements_text(context -> 'hosts') AS host)))
FROM example, concat(:'suffix') AS suffix;
DROP TABLE example;
