-- Results are packed into blocks, and read back as they were given, whatever series each run has.
\i test/lib/store.sql

-- Each night has other series, some twice, with and without samples, details, steps, lines and values.
CREATE TABLE given AS
SELECT timestamptz '2026-01-01' + night * interval '1 day' AS "time", 'b' || s AS benchmark, again + 1 AS run_in_file,
    CASE WHEN pick % 11 > 0 THEN pick / 7.0::float8 END AS value, CASE WHEN pick % 11 > 0 THEN 'ok' ELSE 'failed' END AS status,
    CASE WHEN pick % 3 = 0 THEN pick::bigint END AS line, CASE WHEN pick % 5 = 0 THEN pick::bigint END AS step,
    CASE WHEN pick % 4 = 0 THEN array_fill(pick::float8, ARRAY[CASE WHEN pick % 100 = 0 THEN 2000 ELSE 3 END]) END AS samples,
    CASE WHEN pick % 7 = 0 THEN jsonb_build_object('low', pick) END AS detail
FROM generate_series(1, 12) AS night, generate_series(1, 100 + 10 * night) AS s, generate_series(0, 1) AS again,
    abs(hashtext(concat(night, ' ', s, ' ', again)) % 100000) AS pick
WHERE (again = 0 OR s % 9 = 0) AND hashtext(concat(s, ' ', night)) % 4 <> 0;

CREATE PROCEDURE import(first_day integer, last_day integer) LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", benchmark, run_in_file, value, status, line, step, samples, detail)
    SELECT * FROM given WHERE extract(day FROM "time") BETWEEN first_day AND last_day ORDER BY md5(given::text);
$$;
CREATE VIEW stored AS SELECT "time", benchmark, run_in_file, value, status, line, step, samples, detail FROM benchlog_measurements;

CALL import(1, 6);
CALL import(7, 7);
CALL import(5, 13);
SELECT bag_eq('TABLE stored', 'TABLE given', 'results of all shapes, in any order, read back as they were given');
SELECT bag_eq('SELECT run_id, v.* FROM benchlog_run, benchlog_internal.values_of(run_id) AS v',
    'SELECT run_id, series_id, value FROM benchlog_run_values', 'a run''s values are the same by band as by row');
SELECT bag_eq('SELECT run_id, series_id, value FROM benchlog_latest',
    'SELECT DISTINCT ON (series_id) run_id, series_id, value FROM benchlog_run_values JOIN benchlog_run USING (run_id) ORDER BY series_id, place DESC',
    'each series has the value of its own latest run');
SELECT is_empty($$SELECT FROM benchlog_result WHERE status = 'ok' AND first_step IS NULL AND samples IS NULL GROUP BY series_id, part_id
    HAVING array_agg(value ORDER BY ordinal) <> benchlog_internal.repeats(series_id, ARRAY[part_id])
        AND count(*) = cardinality(benchlog_internal.repeats(series_id, ARRAY[part_id]))$$, 'repeats keep their order, whatever that of their blocks');

SELECT benchlog_rename('b9', 'b18'), benchlog_rename('b70', 'new') \g /dev/null
UPDATE given SET benchmark = CASE benchmark WHEN 'b9' THEN 'b18' ELSE 'new' END WHERE benchmark IN ('b9', 'b70');
SELECT bag_eq('TABLE stored', 'TABLE given', 'renaming a series leaves the others of its blocks as they were');
SELECT benchlog_relabel(run_of('2026-01-13'), '{"branch": "other"}'), benchlog_relabel(run_of('2026-01-12'), '{"testbed": "other"}') \g /dev/null
SELECT bag_eq('TABLE stored', 'TABLE given', 'and so does moving runs to another branch or testbed');

SELECT is((SELECT results_pruned FROM benchlog_prune('2026-01-08')), (SELECT count(samples) FROM given WHERE "time" < '2026-01-08'),
    'pruning counts results, not blocks');
UPDATE given SET samples = NULL WHERE "time" < '2026-01-08';
SELECT bag_eq('TABLE stored', 'TABLE given', 'and keeps the details beside the samples that it drops');
SELECT is_empty('TABLE loose_ends', 'nothing is left over');

CALL empty_store();
INSERT INTO benchlog_import ("time", benchmark, value) SELECT '2026-01-01', s, s FROM generate_series(1, 130) AS s;
INSERT INTO benchlog_import ("time", benchmark, value) SELECT date '2026-01-01' + s, s, -s FROM generate_series(1, 130) AS s;
SELECT is((SELECT count(*) FROM benchlog_latest WHERE value = -benchmark::integer), 130::bigint, 'a result can be alone in any slot');

CALL empty_store();
SELECT send(night || '.log', (SELECT string_agg(format(E'BenchmarkCase%s-8 100 %s.%s ns/op\n', s, 1000 * night + s, night), '')
                              FROM generate_series(1, 3 * night) AS s), date '2026-01-01' + night)
FROM generate_series(1, 20) AS night \g /dev/null
SELECT is((SELECT count(*) FROM benchlog_internal.block), 20::bigint, 'series that are added over time join the block of the others');

CALL empty_store();
CREATE PROCEDURE import_days(branch text, first_day integer, last_day integer, level float8) LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", branch, benchmark, value)
    SELECT date '2025-12-31' + day, branch, 'a', level + day % 3 / 10.0 FROM generate_series(first_day, last_day) AS day;
$$;
CALL import_days('other', 1, 2, 100);
CALL import_days('main', 11, 18, 100);
CALL import_days('main', 19, 24, 200);
SELECT benchlog_delete_run(run_of(date '2025-12-31' + day)) FROM generate_series(11, 23) AS day \g /dev/null
SELECT benchlog_relabel(run_of('2026-01-01'), '{"branch": "main"}'), benchlog_relabel(run_of('2026-01-02'), '{"branch": "main"}') \g /dev/null
CALL import_days('main', 30, 30, 100);
SELECT is((SELECT level_runs FROM benchlog_series_noise), 4, 'older runs that joined a branch while it was too short to search count once it is longer');

BEGIN;
CREATE ROLE blocks_guest;
GRANT SELECT ON benchlog_result, benchlog_latest, benchlog_series_noise TO blocks_guest;
SET LOCAL ROLE blocks_guest;
SELECT (SELECT count(value) FROM benchlog_result) AS results, value, level_runs
FROM benchlog_latest JOIN benchlog_series_noise USING (series_id) \gset
ROLLBACK;
SELECT is(:'results' || ' ' || :'value' || ' ' || :'level_runs', '4 100 4', 'the right to read a view of the blocks is enough to read it');
