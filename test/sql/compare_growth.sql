-- A comparison's work grows with its series, not with the store. It is counted in rows, which no busy machine changes.
\i test/lib/history.sql

CREATE FUNCTION rows_read() RETURNS bigint
RETURN (SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace IN ('public'::regnamespace, 'benchlog_internal'::regnamespace));

CREATE FUNCTION rows_to_compare(baseline jsonb, contender jsonb) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    before bigint := rows_read();
BEGIN
    PERFORM FROM benchlog_compare(baseline, contender);
    RETURN rows_read() - before;
END $$;

-- A branch named NULL stands for a new one each night.
CREATE PROCEDURE put_nights(of_suite text, on_branch text, first_night integer, last_night integer, series integer) LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", suite, branch, commit, benchmark, metric, value, better)
    SELECT night(n), of_suite, coalesce(on_branch, 'topic' || n), md5(of_suite || n), 'b' || s, 'time', 100 + noise(s || ' ' || n), 'lower'
    FROM generate_series(first_night, last_night) AS n, generate_series(1, series) AS s
$$;

CALL put_nights('deep', 'main', 3001, 3500, 1);
CALL put_nights('deep', 'pr', 3501, 3501, 1);
CREATE TABLE small AS
SELECT *, rows_to_compare(baseline, contender) AS work FROM (VALUES
    ('a commit with main', '{"branch": "main"}'::jsonb, jsonb_build_object('commit', left(md5('deep3501'), 8))),
    ('a branch with main', '{"branch": "main"}', '{"branch": "pr"}'),
    ('a commit with the default branch', '{}', jsonb_build_object('commit', md5('deep3501'))),
    ('two commits', jsonb_build_object('commit', md5('deep3250')), jsonb_build_object('commit', md5('deep3501')))
) AS cases (name, baseline, contender);

CALL put_nights('deep', 'main', 1, 2000, 1);
CALL put_nights('deep', NULL, 2001, 3000, 1);
SELECT cmp_ok(rows_to_compare(baseline, contender), '<', work + 200, '2,000 more runs and 1,000 branches add no work to comparing ' || name)
FROM small;
ANALYZE;
SELECT cmp_ok(rows_to_compare(baseline, contender), '<', work + 200, 'statistics on the tables add no work to comparing ' || name) FROM small;

CALL put_nights('narrow', 'main', 1, 11, 100);
CALL put_nights('wide', 'main', 1, 11, 1000);
SELECT cmp_ok(rows_to_compare('{"branch": "main"}', jsonb_build_object('commit', md5('wide11'))), '<',
    11 * rows_to_compare('{"branch": "main"}', jsonb_build_object('commit', md5('narrow11'))), 'ten times the series take ten times the rows');
