-- History in the order of commits, branches that inherit, and the default branch.
\i test/lib/history.sql

-- Commit m5 has the parent m4. They share one second, as after a rebase.
CREATE PROCEDURE chain(name text, first integer, last integer, parent text DEFAULT NULL, at timestamptz DEFAULT '2019-01-01') LANGUAGE sql AS $$
    INSERT INTO benchlog_commit_inbox
    SELECT name || n, array_remove(ARRAY[CASE n WHEN first THEN parent ELSE name || n - 1 END], NULL), at FROM generate_series(first, last) AS n
$$;
CREATE SEQUENCE clock;
CREATE PROCEDURE measure(on_branch text, name text, first integer, last integer, level float8) LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", branch, commit, benchmark, value, unit, better)
    SELECT night(0) + nextval('clock') * interval '1 hour', on_branch, name || n, 'a',
        level * (1 + 0.005 * noise(name || n || currval('clock'))), 's', 'lower'
    FROM generate_series(first, last, CASE WHEN first > last THEN -1 ELSE 1 END) AS n
$$;
CREATE FUNCTION blamed() RETURNS text
RETURN shown($$SELECT branch, last_good_commit || '..' || first_bad_commit FROM benchlog_regressions ORDER BY 1, 2$$);

CALL measure('main', 'm', 30, 21, 200);
CALL measure('main', 'm', 16, 1, 100);
SELECT is(blamed(), '', 'without ancestry, a backfill from newest to oldest looks like an improvement');
CALL chain('m', 11, 40, 'm10');
CALL chain('m', 1, 10);
SELECT is(blamed(), 'main|m16..m21', 'commits that come later, and in any order, put it right');
SELECT is(shown('SELECT commit, committed_at::date, time < night(1) FROM benchlog_latest'), 'm30|2019-01-01|true',
    'the latest value is the last commit''s, and keeps its time of measurement');
SELECT matches((SELECT report::jsonb #>> '{lines,0,runs,scores,-1}' FROM benchlog_suite_reports), '^(49|50)\d\.', 'the report''s latest score is the last commit''s too');

SELECT benchlog_accept(change_of('a')) \g /dev/null
CALL measure('main', 'm', 18, 18, 100);
CALL measure('main', 'm', 19, 19, 200);
SELECT is(changes('a'), 'm19 regression accepted', 'bisecting narrows the range, and keeps the decision');
SELECT benchlog_reopen(change_of('a')) \g /dev/null
CALL measure('main', 'm', 1, 8, 100);
SELECT is(blamed(), 'main|m18..m19', 'running old commits again fixes nothing');

-- Branches
CALL chain('early', 1, 1, 'm17', '2019-06-01');
CALL measure('pr', 'early', 1, 1, 100);
SELECT is(verdicts(), 'a unchanged', 'a branch is judged against where it forked, not against main''s tip');
CALL chain('slow', 1, 4, 'm17', '2019-06-01');
CALL measure('slow', 'slow', 1, 4, 200);
SELECT is(verdicts(contender => '{"commit": "slow4"}') ~ 'regression|suspect', true, 'so it cannot hide behind main''s own slowdown');
SELECT is(blamed(), 'main|m18..m19 / slow|m16..slow1', 'a branch inherits the level before its fork');
CALL measure('main', 'm', 17, 17, 100);
SELECT is(blamed(), 'main|m18..m19 / slow|m17..slow1', 'and what main measures there later');

CALL chain('rebased', 1, 3, 'm30', '2019-07-01');
CALL measure('slow', 'rebased', 1, 3, 200);
SELECT is(blamed(), 'main|m18..m19', 'after a rebase it starts anew, and does not repeat main''s regression');

CALL chain('release', 1, 3, 'm12', '2019-08-01');
CALL chain('fix', 1, 1, 'm12', '2019-08-02');
CALL measure('release', 'release', 1, 3, 50);
CALL measure('fix', 'fix', 1, 1, 100);
SELECT is(verdicts('{"branch": "release"}', '{"branch": "fix"}'), 'a unchanged', 'a baseline''s history includes what it inherits');

INSERT INTO benchlog_commit_inbox VALUES ('loop1', '{loop2}', now()), ('loop2', '{loop1}', now());
CALL measure('loop', 'loop', 1, 2, 200);
SELECT is(verdicts(contender => '{"branch": "loop"}'), 'a unchanged', 'commits that name each other as parents do no harm');
SELECT throws_ok($$INSERT INTO benchlog_commit_inbox (commit) VALUES ('x')$$, '22023', 'commit "x" needs a finite committed_at', 'a commit needs its time');

CALL empty_store();
INSERT INTO benchlog_commit_inbox VALUES (repeat('b', 40), '{}', '2019-01-01'), (repeat('a', 40), ARRAY[repeat('b', 40)], '2018-01-01');
INSERT INTO benchlog_import ("time", commit, benchmark, value) VALUES (night(1), 'aaaaaaa', 'a', 1), (night(2), 'bbbbbbb', 'a', 1);
SELECT is(shown('SELECT commit FROM benchlog_run ORDER BY place'), 'bbbbbbb / aaaaaaa', 'an abbreviated commit follows its parent even if its clock was wrong');

CALL empty_store();
INSERT INTO benchlog_inbox (log)
SELECT text 'window.BENCHMARK_DATA = ' || jsonb_build_object('lastUpdate', 1, 'entries', jsonb_build_object('Go', jsonb_agg(jsonb_build_object(
    'commit', jsonb_build_object('id', 'g' || n, 'timestamp', format('2019-01-0%sT10:00:00+01:00', n)), 'tool', 'go', 'date', 1700000001000 - n * 100000000,
    'benches', jsonb_build_array(jsonb_build_object('name', 'a', 'value', n, 'unit', 'ns/op'))))))
FROM generate_series(1, 3) AS n;
SELECT is(shown('SELECT commit FROM benchlog_run ORDER BY place'), 'g1 / g2 / g3', 'a data.js is in the order of its commits'' times');

-- The default branch
CALL empty_store();
CREATE FUNCTION default_branch() RETURNS text
RETURN shown('SELECT branch FROM benchlog_branches WHERE is_main UNION ALL SELECT branch FROM benchlog_scores WHERE run_id = baseline_run_id');
CALL put('a', levels(100, 9), on_branch => 'stray');
CALL put('a', levels(100, 2), 20);
CALL put('a', levels(100, 2), 30, on_branch => 'dev');
SELECT is(default_branch(), 'main / main', 'a branch that came first and has most runs is neither the default nor the baseline');
INSERT INTO benchlog_inbox (log, labels)
VALUES (E'Iteration 1, 2.00 images/s in 3.000s.\n', '{"suite": "import", "testbed": "gpu", "benchlog.default_branch": "dev"}');
SELECT benchlog_exclude(run_id) FROM benchlog_run WHERE testbed = 'gpu' \g /dev/null
SELECT is(default_branch(), 'dev / dev', 'a push can tell it');
SELECT benchlog_set_default_branch('stray') \g /dev/null
SELECT is(default_branch(), 'stray / stray', 'and a user''s choice goes before that');

INSERT INTO benchlog_import ("time", suite, commit, benchmark, value)
SELECT night(digits), 'short', left(repeat('ab', 20), digits), 'a', digits FROM unnest('{6,7,16,40}'::integer[]) AS digits;
INSERT INTO benchlog_commit_inbox VALUES (repeat('ab', 20), '{}', '2019-01-01');
SELECT is(shown($$SELECT length(commit) FROM benchlog_run WHERE suite = 'short' AND committed_at IS NOT NULL ORDER BY 1$$), '7 / 16 / 40',
    'a commit that comes later finds its runs under any abbreviation of seven digits or more');
