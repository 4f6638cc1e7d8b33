-- Everything that writes, once. :"home" is benchlog's schema, and :'history' a folder of example nights.
-- The tour names no operator, function or type of PostgreSQL's, so it means the same under any search_path.
SELECT :"home".benchlog_define_format('own', '{"^took (?<seconds>[0-9.]+) s"}', '{"seconds": {"unit": "s"}}');
SELECT :"home".benchlog_define_format('dropped', '{"^lost (?<value>[0-9]+)"}');
SELECT :"home".benchlog_drop_format('dropped');

SELECT status, results FROM :"home".benchlog_ingest(:'history');
SELECT status FROM :"home".benchlog_ingest(:'history');
INSERT INTO :"home".benchlog_inbox (source_file, log, modified_at) VALUES ('own.log', 'took 1.5 s', '2026-01-02');
INSERT INTO :"home".benchlog_import ("time", suite, benchmark, metric, value, unit, better)
VALUES ('2026-01-02', 'imported', 'a', 'time', 2, 'ms', 'lower');
SELECT status, results FROM :"home".benchlog_reparse('{1, 2}');

SELECT :"home".benchlog_relabel(1, '{"owner": "us"}');
SELECT :"home".benchlog_exclude(2);
SELECT :"home".benchlog_delete_run(3);
SELECT :"home".benchlog_forget('{40}');
SELECT :"home".benchlog_prune('2026-06-01');
SELECT :"home".benchlog_set_baseline(20);
SELECT :"home".benchlog_set_weight('{1}', 2);
SELECT :"home".benchlog_set_direction('{2}', 'lower');
SELECT :"home".benchlog_set_min_size(0.03);
SELECT :"home".benchlog_accept(change_id), :"home".benchlog_reopen(change_id), :"home".benchlog_mute(change_id)
FROM (SELECT change_id FROM :"home".benchlog_regressions ORDER BY series_id LIMIT 1) AS first;
SELECT :"home".benchlog_mute_series('{1, 2}'), :"home".benchlog_unmute_series('{1}');
SELECT :"home".benchlog_grant_read('pg_monitor'), :"home".benchlog_grant_load('pg_monitor');

CREATE SERVER logs FOREIGN DATA WRAPPER benchlog_fdw;
IMPORT FOREIGN SCHEMA benchlog FROM SERVER logs INTO public OPTIONS (path :'logs', prefix 'logs_');
