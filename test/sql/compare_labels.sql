-- Which runs and series benchlog_compare takes for two sets of labels.
\i test/lib/history.sql

CALL put('a', levels(100, 30, 120, 1));
SELECT is(verdicts(contender => '{"commit": "c31"}'), 'a regression', 'a commit against the rest of its branch');
SELECT is(verdicts('{"commit": "c30"}', '{"commit": "c31"}'), 'a regression', 'two commits borrow their branch''s noise');
SELECT is(verdicts('{"commit": "c29"}', '{"commit": "c30"}'), 'a unchanged', 'which explains a small difference');
SELECT is(verdicts('{"commit": "c5"}', '{"branch": "main"}'), 'a regression', 'a branch against one of its commits');
SELECT is(verdicts(jsonb_build_object('run_id', run_of(31)), jsonb_build_object('run_id', run_of(30))), 'a improvement', 'two runs');
SELECT is(verdicts('{"commit": "c30"}', '{"commit": "c30"}'), 'a unchanged', 'a commit against itself');
SELECT is(verdicts('{"branch": "mian"}', '{"commit": "c31"}'), 'a new', 'a baseline that may match nothing makes all series new');
SELECT is(verdicts(contender => '{"commit": "c99"}'), '', 'a contender that may match nothing gives no rows');
SELECT FROM benchlog_exclude(run_of(31));
SELECT is(verdicts(contender => '{"commit": "c31"}'), '', 'an excluded run matches nothing');

-- Abbreviated commits

SELECT count(benchlog_relabel(run_of(n), jsonb_build_object('commit', commit))) AS relabelled
FROM (VALUES (27, '100010'), (28, 'abcd123'), (29, 'abcdef0123456789'), (30, 'fedc9876543210')) AS names (n, commit) \gset
SELECT is(verdicts(contender => jsonb_build_object('commit', commit)), wanted, description)
FROM (VALUES ('FEDC987', 'a unchanged', 'a commit may be abbreviated'), ('abcd1234567', 'a unchanged', 'or stored so'),
    ('10001', '', 'a revision number may not')) AS cases (commit, wanted, description);
SELECT throws_ok($$SELECT verdicts(contender => '{"commit": "abcd"}')$$, '42P08', 'commit "abcd" is ambiguous',
                 'an ambiguous abbreviation is refused');

-- Testbeds

CALL empty_store();
CALL put('a', levels(100, 20), on_testbed => 'x');
CALL put('a', levels(200, 20), on_testbed => 'y');
CALL put('only x', levels(100, 20), on_testbed => 'x');
CALL put('a', levels(100, 3), 21, on_branch => 'pr', on_testbed => 'y');
SELECT is(shown($$SELECT testbed, benchmark, verdict FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}')$$),
          'y|a|improvement', 'series are paired within the contender''s testbeds');
SELECT is(verdicts('{"testbed": "x"}', '{"testbed": "y"}'), 'a regression / only x missing',
          'two testbeds are compared on their main branches');
SELECT is(verdicts('{"testbed": "x"}', '{"testbed": "y", "branch": "pr"}'), 'a unchanged / only x missing',
          'unless a side names another');
SELECT is(verdicts('{}', '{"branch": "pr"}'), 'a improvement', 'no labels mean the main branch');

-- Labels of the user's own

CALL empty_store();
CREATE PROCEDURE put_labelled(label jsonb, params jsonb, level float8) LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", run, labels, benchmark, params, metric, value, better)
    SELECT night(n), label::text || n, label, 'a', params, 'time', level, 'lower' FROM generate_series(1, 3) AS n
$$;
CALL put_labelled('{"batch": 32}', '{"batch": 32}', 10);
CALL put_labelled('{"batch": 64}', '{"batch": 64}', 20);
SELECT is(verdicts('{"batch": "32"}', '{"batch": 64}'), 'a regression', 'a label that is a parameter too');

CALL put_labelled('{"device": "old"}', '{"device": "cpu"}', 100);
CALL put_labelled('{"device": "old"}', '{"device": "cuda"}', 10);
CALL put_labelled('{"device": "new"}', '{"device": "cpu"}', 100);
CALL put_labelled('{"device": "new"}', '{"device": "cuda"}', 10);
SELECT is(verdicts('{"device": "old"}', '{"device": "new"}'), 'a unchanged / a unchanged',
          'a label that only shares a parameter''s name');
