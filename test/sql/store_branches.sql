-- Branches end, and can then be pruned.
\i test/lib/store.sql

SELECT send(branch || '.log', go_log(branch), day, jsonb_build_object('branch', nullif(branch, 'none')))
FROM (VALUES ('main', date '2026-01-01'), ('none', '2026-01-01'), ('merged', '2026-01-02'), ('release-1', '2026-01-03'),
             ('chosen', '2026-01-04'), ('later', '2026-02-01'), ('open', '2026-03-01'), ('newest', '2026-03-10')) AS logs (branch, day) \g /dev/null
SELECT benchlog_set_baseline(run_id) FROM benchlog_run WHERE branch = 'chosen' \g /dev/null

SELECT is(shown('SELECT branch FROM benchlog_branches WHERE in_use ORDER BY 1'), 'main / newest / open',
    'the default branch is in use, and those that ran within 14 days of the latest run');
SELECT is_empty('SELECT benchlog_prune_branches(NULL)', 'without a time, nothing is pruned');
SELECT is(shown($$SELECT branch, runs_deleted FROM benchlog_prune_branches('2026-01-15', keep => '^release-')$$), 'merged|1',
    'pruning spares later branches, those to keep, a chosen baseline, and runs without a branch');
SELECT is(shown($$SELECT branch FROM benchlog_prune_branches('infinity')$$), 'later / release-1', 'and never takes a branch that is in use');
SELECT is((SELECT count(*) FROM benchlog_chunk), 5::bigint, 'their logs go too');
SELECT send('merged.log', go_log('merged'), '2026-01-02', '{"branch": "merged"}') \g /dev/null
SELECT is(sent(), 'unchanged|0', 'and do not load again');
SELECT is_empty('TABLE loose_ends', 'nothing is left over');

INSERT INTO benchlog_commit_inbox VALUES ('a', '{}', '2026-01-01'), ('b', '{a}', '2026-01-02'), ('c', '{b}', '2026-03-01');
INSERT INTO benchlog_import ("time", suite, branch, commit, benchmark, value)
VALUES ('2026-01-01', 'stack', 'main', 'a', 'x', 1), ('2026-01-02', 'stack', 'base', 'b', 'x', 1), ('2026-03-01', 'stack', 'top', 'c', 'x', 1);
SELECT is_empty($$SELECT benchlog_prune_branches('infinity')$$, 'a branch stays while one that is in use inherits from it');
