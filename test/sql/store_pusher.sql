-- A role from benchlog_grant_push can add and check, and nothing else.
\i test/lib/store.sql
CREATE ROLE regress_pusher;
CREATE ROLE regress_job IN ROLE regress_pusher;
CREATE ROLE regress_unlisted;
SELECT benchlog_grant_push('regress_pusher', '{ci,import}') \g /dev/null
GRANT INSERT ON benchlog_inbox TO regress_unlisted;
SELECT send('secret.log', go_log('1'), '2026-01-01', '{"suite": "ci", "branch": "main"}') \g /dev/null

SET ROLE regress_job;
SELECT send('a.log', go_log('2'), '2026-01-02', '{"suite": "ci", "branch": "pr", "commit": "c"}') \g /dev/null
SELECT is(sent(), 'loaded|3', 'a member of the role adds logs');
SELECT lives_ok($$INSERT INTO benchlog_import (benchmark, value) VALUES ('a', 1)$$, 'and values');
SELECT lives_ok($$INSERT INTO benchlog_commit_inbox VALUES ('c', '{}', now())$$, 'and commits');
SELECT is(current_user, 'regress_job', 'and is itself again afterwards');
SELECT is(count(*), 3::bigint, 'it can compare') FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}');
SELECT lives_ok('SELECT benchlog_report()', 'and report');

SELECT throws_ok($$SELECT send('b.log', go_log('3'))$$, '42501', 'permission denied for role "regress_job" to load into suite "go_bench"',
    'another suite is refused');
SELECT throws_ok(statement, '42501', NULL, 'it cannot ' || statement) FROM unnest(ARRAY[
    'SELECT benchlog_delete_run(1)', 'SELECT benchlog_exclude(1)', $$SELECT benchlog_relabel(1, '{"a": "b"}')$$, $$SELECT benchlog_forget('{1}')$$,
    'SELECT benchlog_prune(now())', 'SELECT benchlog_reparse()', $$SELECT benchlog_rename('a', 'b')$$, 'SELECT benchlog_set_min_size(9)',
    $$SELECT benchlog_set_default_branch('pr')$$, 'DELETE FROM benchlog_internal.block', 'SELECT benchlog_lines(1)',
    $$SELECT benchlog_grant_push('regress_job')$$]) AS statement;
SELECT send('secret.log', go_log('1'), '2026-01-01', '{"suite": "ci", "benchlog.path_pattern": "(?<testbed>secret)"}') \g /dev/null
SELECT is(sent(), 'unchanged|0', 'nor have a stored log read in another way');
INSERT INTO benchlog_import (suite, format, benchmark, params, metric, value, unit, better)
SELECT suite, format, benchmark, params, metric, 1, unit, 'higher' FROM benchlog_series WHERE suite = 'ci';
SELECT is(shown($$SELECT DISTINCT better FROM benchlog_series WHERE suite = 'ci'$$), 'lower', 'nor turn a series'' direction');

SET ROLE regress_unlisted;
SELECT throws_ok($$INSERT INTO benchlog_inbox (log) VALUES ('a')$$, '42501', 'permission denied for role "regress_unlisted" to load results',
    'a grant on the inbox alone lets nothing in');
RESET ROLE;

-- An altered table
SELECT ingest(put(:'dir' || '/c.log', go_log('4'))) \g /dev/null
ALTER TABLE benchlog_internal.file ALTER size TYPE numeric;
SELECT is(ingest(put(:'dir' || '/c.log', go_log('5'), '2026-01-02')), 'loaded', 'a column of another type is converted where it can be');
ALTER TABLE benchlog_internal.file ALTER options TYPE varchar;
SELECT throws_ok(format('SELECT ingest(%L)', :'dir'), '42804', NULL, 'and is otherwise an error, not a crash');

DROP OWNED BY regress_pusher, regress_job, regress_unlisted;
DROP ROLE regress_pusher, regress_job, regress_unlisted;
