-- The work of a load grows with what it brings, not with what is stored. It is counted in rows, which no busy machine changes.
\i test/lib/store.sql
SELECT define_plain() \g /dev/null
SELECT format('ALTER TABLE %s SET (autovacuum_enabled = off)', oid::regclass) FROM pg_class
WHERE relkind = 'r' AND relnamespace IN ('public'::regnamespace, 'benchlog_internal'::regnamespace) \gexec

CREATE FUNCTION rows_read() RETURNS bigint
RETURN (SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace IN ('public'::regnamespace, 'benchlog_internal'::regnamespace));

CREATE FUNCTION rows_to_load(suite text, first_night integer, last_night integer, has_commits boolean) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    before bigint := rows_read();
BEGIN
    INSERT INTO benchlog_inbox (source_file, log, modified_at, labels)
    SELECT format('%s/night%s.log', suite, night), lines('rate a ' || 1000 + night % 7, suite),
        timestamptz '2020-01-01' + night * interval '1 day',
        jsonb_build_object('suite', suite, 'commit', CASE WHEN has_commits THEN 'c' || night END)
    FROM generate_series(first_night, last_night) AS night;
    RETURN rows_read() - before;
END $$;

SELECT cmp_ok(rows_to_load('with commits', 1, 1000, true), '<', 200 * 1000::bigint, 'a first load reads a few rows for each run');
SELECT cmp_ok(rows_to_load('without', 1, 1000, false), '<', 200 * 1000::bigint, 'also without commits');
SELECT is((SELECT count(*) FROM benchlog_run), 2000::bigint, 'and stores each run');

CREATE FUNCTION rows_to_run(statement text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    before bigint := rows_read();
BEGIN
    EXECUTE statement;
    RETURN rows_read() - before;
END $$;

CREATE FUNCTION import(suite text, branch text, first_hour integer, last_hour integer, series integer) RETURNS text
RETURN format($$INSERT INTO benchlog_import ("time", suite, branch, commit, benchmark, value, better)
    SELECT timestamptz '2021-01-01' + n * interval '1 hour', %L, replace(%L, '#', n::text), 'c' || n, s, 100 + hashint4(n * s) %% 3, 'lower'
    FROM generate_series(%s, %s) AS n, generate_series(1, %s) AS s$$, suite, branch, first_hour, last_hour, series);

SELECT cmp_ok(rows_to_run(import('wide', 'main', 1, 100, 630)), '<', 63000::bigint, 'many series are stored and searched by the block, not by the result');
SELECT cmp_ok(rows_to_run(import('wide', 'main', 101, 101, 630)), '<', 30 * 630::bigint, 'and so is one more run of them');
SELECT cmp_ok(rows_to_run(import('branches', 'pr#', 1, 2000, 20)), '<', 200 * 2000::bigint, 'a first load reads a few rows for each branch');
SELECT rows_to_run(import('long', 'main', 1, 10000, 2)) \g /dev/null

CREATE FUNCTION noise_of(condition text) RETURNS text RETURN 'SELECT sum(noise) FROM benchlog_series_noise WHERE ' || condition;

CREATE FUNCTION check_growth(state text, hour integer) RETURNS SETOF text LANGUAGE sql AS $$
    SELECT cmp_ok(rows_to_run(import('branches', 'pr1', hour, hour, 20)), '<', 1000::bigint, 'a push to one of 2,000 branches reads no other, ' || state)
    UNION ALL
    SELECT cmp_ok(rows_to_run(import('long', 'main', hour, hour, 2)), '<', 2500::bigint, 'a run after 10,000 reads the last 400 alone, ' || state)
    UNION ALL
    SELECT cmp_ok(rows_to_run(noise_of('series_id = ' || min(series_id))), '<', 10000::bigint, 'the noise of a series needs its band alone, ' || state)
    FROM benchlog_series WHERE suite = 'wide'
    UNION ALL
    SELECT cmp_ok(rows_to_run(noise_of('suite = ''wide''')), '<', 2 * 63000::bigint, 'the noise of a suite is found by the block, ' || state)
$$;
-- The rows that the large loads have deleted would count once, until an index has marked them as dead.
SELECT rows_to_run(import('long', 'main', 19999, 19999, 2)) \g /dev/null
SELECT check_growth('before ANALYZE', 20000);
ANALYZE;
SELECT check_growth('after ANALYZE', 20001);
SELECT cmp_ok(rows_to_run($$SELECT sum(value) FROM benchlog_latest WHERE (suite, branch) = ('branches', 'pr7')$$), '<', 4000::bigint,
    'the latest values of one branch do not need those of the others');
SELECT is((SELECT count(*) FROM benchlog_internal.window JOIN benchlog_series USING (series_id) WHERE suite = 'branches'), 0::bigint,
    'short branches store nothing for each series');

INSERT INTO benchlog_commit_inbox
SELECT 'c' || n, ARRAY['c' || CASE WHEN n <= 30100 THEN n - 1 ELSE 30100 - n % 50 END], timestamptz '2021-01-01' + n * interval '1 hour' FROM generate_series(30001, 31100) AS n;
SELECT rows_to_run(import('forks', 'main', 30001, 30100, 1)) \g /dev/null
SELECT cmp_ok(rows_to_run(import('forks', 'pr#', 30101, 31100, 1)), '<', 500 * 1000::bigint, 'finding where a branch forks reads no other branch');

CREATE FUNCTION short_logs(suite text, logs integer) RETURNS text
RETURN format($$INSERT INTO benchlog_inbox (source_file, log, modified_at, labels)
    SELECT %1$L || '/' || n || '.log', go_log(%1$L || n), timestamptz '2022-01-01' + n * interval '1 second', jsonb_build_object('suite', %1$L)
    FROM generate_series(1, %2$s) AS n$$, suite, logs);
SELECT cmp_ok(rows_to_run(short_logs('many', 8000)), '<', 5 * rows_to_run(short_logs('few', 2000)), 'four times the logs of one run take four times the work');
SELECT cmp_ok(rows_to_run($$INSERT INTO benchlog_inbox (source_file, log, modified_at, labels)
    SELECT 'same/' || n || '.log', 'rate a 5', timestamptz '2023-01-01 00:00:00.1' + n / 20 * interval '1 millisecond', '{"suite": "same"}'
    FROM generate_series(1, 2000) AS n$$), '<', 50 * 2000::bigint, 'equal files from within one second are not each compared with all the others');
