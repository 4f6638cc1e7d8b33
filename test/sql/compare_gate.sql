-- benchlog_compare as a gate: second runs, coarse timers, and what runners do to a suite.
\i test/lib/history.sql

-- A run of the commit "head" on a branch, at an hour after night 100.
CREATE PROCEDURE rerun(name text, level float8, hour integer, of_commit text DEFAULT 'head', in_run text DEFAULT NULL)
LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", branch, commit, run, benchmark, metric, value, unit, better)
    VALUES (night(100) + hour * interval '1 hour', 'pr', of_commit, coalesce(in_run, 'job ' || hour), name, 'time',
            level * (1 + noise(name || hour) / 1000), 's', 'lower')
$$;

-- The verdict on "a" after these runs, in a suite whose other benchmark has had a spike.
CREATE FUNCTION after_runs(history float8[], runs float8[], commits text[] DEFAULT '{}', job text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL empty_store();
    CALL put('a', history);
    CALL put('spiky', (levels(100, 10, 150, 1, 100, cardinality(history) - 11))[:cardinality(history)]);
    FOR n IN 1..cardinality(runs) LOOP
        CALL rerun('a', runs[n], n, coalesce(commits[n], 'head'), job);
        CALL rerun('spiky', 100, n, coalesce(commits[n], 'head'), job);
    END LOOP;
    RETURN (SELECT verdict FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}') WHERE benchmark = 'a');
END $$;

SELECT is(after_runs(levels(100, 30), runs, commits), wanted, description)
FROM (VALUES
    ('{130}'::float8[], '{}'::text[], 'suspect', 'where runs have had spikes, one slow run is suspect'),
    ('{130,130}', '{}', 'regression', 'a second slow run makes it a regression'),
    ('{130,400}', '{}', 'regression', 'two slow runs need not be equally slow'),
    ('{130,100}', '{}', 'unchanged', 'a second run at the old level clears it'),
    ('{100,130}', '{}', 'unchanged', 'the order of a commit''s runs does not matter'),
    ('{130,100,100}', '{}', 'unchanged', 'one slow run of three is a spike'),
    ('{70}', '{}', 'improvement', 'an improvement needs no second run'),
    ('{100,130}', '{old,head}', 'suspect', 'an earlier commit does not clear the newest one'),
    ('{100,100,100,130}', '{c,b,a,head}', 'suspect', 'three earlier commits do not clear it either'),
    ('{130,130}', '{old,head}', 'regression', 'an earlier commit that is as slow confirms the newest one'),
    ('{130,130,100}', '{old,old,head}', 'unchanged', 'a branch whose newest commit is the fix passes')
) AS cases (runs, commits, wanted, description);
SELECT is(after_runs('{100}', '{100,100,130}', '{old,old,head}') || ' / ' || after_runs('{100}', '{130,130,100}', '{old,old,head}'),
          'too few samples / too few samples', 'while the noise is unknown, earlier commits do not stand in for one that differs');
SELECT is(after_runs(levels(100, 30), '{130,130,130}', job => 'one job'), 'suspect', 'three results of one job are one run');

SELECT is(after_runs(history, runs), wanted, description)
FROM (VALUES
    (levels(100, 15, 5000, 1, 100, 14), '{120,120}'::float8[], 'regression', 'one freak run does not blind a series'),
    (ARRAY(SELECT 100 + 40 * (n % 5 = 2)::integer FROM generate_series(1, 30) AS n), '{140,140}', 'unchanged',
     'a value that a series often has is no regression'),
    (levels(100, 6, 140, 4, 100, 7, 140, 5, 100, 8), '{140,140}', 'unchanged', 'a level that it keeps flipping to is none'),
    (levels(140, 20, 100, 10), '{140,140}', 'regression', 'undoing an improvement is a regression'),
    (ARRAY(SELECT 100 * 1.6 ^ (n % 3 - 1) FROM generate_series(2, 31) AS n), '{220}', 'suspect',
     'a doubling is suspect even in a very noisy series')
) AS cases (history, runs, wanted, description);

CALL empty_store();
INSERT INTO benchlog_import ("time", branch, benchmark, metric, value, better)
SELECT night(n), CASE n WHEN 4 THEN 'pr' ELSE 'main' END, b, 'time',
    CASE WHEN n < 4 THEN 98 + n WHEN b = 1 THEN 125 WHEN b = 2 THEN 250 ELSE 100 END, 'lower'
FROM generate_series(1, 4) AS n, generate_series(1, 1000) AS b;
SELECT is(shown($$SELECT benchmark, verdict FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}') WHERE verdict <> 'unchanged'$$),
          '2|suspect / 1|too few samples', 'a slowdown that a short history cannot prove is not called unchanged');

-- Coarse timers

CREATE FUNCTION ticks(before float8[], after float8[], tick float8) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    history constant float8[] := ARRAY(SELECT tick * unnest(before));
    runs constant float8[] := ARRAY(SELECT tick * unnest(after));
BEGIN
    CALL empty_store();
    CALL put('a', history, 1, 0);
    CALL put('a', runs, 101, 0, 'pr');
    RETURN substr(verdicts(), 3);
END $$;
SELECT is(ticks(before, after, tick), wanted, description)
FROM (VALUES
    (levels(12, 9), '{13}'::float8[], 1e-9::float8, 'unchanged', 'one nanosecond more is one tick'),
    (levels(1, 9), '{2,2}', 1e-9, 'unchanged', 'one tick shows nothing even if it doubles the time'),
    (levels(8, 9), levels(9, 6), 1e-3, 'unchanged', 'one tick shows nothing in many runs'),
    (levels(12, 9), '{15,15}', 1e-9, 'regression', 'three ticks are a regression'),
    (levels(4, 20, 5, 1, 4, 20), '{5,5}', 1 / 64.0, 'unchanged', 'a tick that is no round number is learnt from the history'),
    (levels(1000, 9), '{2000}', 1e-9, 'regression', 'a doubling of a round number is no tick'),
    (levels(100, 9), '{110}', 1e-9, 'regression', 'a tenth of a round number is no tick')
) AS cases (before, after, tick, wanted, description);

-- Runners

-- Twenty benchmarks with 0.5% of noise. A runner's speed moves them all, and one of kind 1 slows the odd ones.
CREATE PROCEDURE run_suite(n integer, on_branch text, speed float8, kind integer, slowed integer DEFAULT 0,
                           factor float8 DEFAULT 1, on_testbed text DEFAULT NULL)
LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", branch, testbed, commit, run, benchmark, metric, value, unit, better)
    SELECT night(n), on_branch, on_testbed, CASE on_branch WHEN 'main' THEN 'c' || n ELSE on_branch END, n, b, metric,
        CASE unit WHEN 's' THEN cost WHEN 'ops/s' THEN 1 / cost ELSE 4096 END, unit, better
    FROM generate_series(1, 20) AS b,
        LATERAL (SELECT b * speed * (1 + 0.3 * kind * (b % 2)) * (1 + noise(concat(b, ' ', n, on_branch)) / 200)
                     * CASE WHEN b <= slowed THEN factor ELSE 1 END AS cost) AS costs,
        LATERAL (VALUES ('speed', CASE b WHEN 2 THEN 'ops/s' ELSE 's' END, CASE b WHEN 2 THEN 'higher' ELSE 'lower' END),
                        ('size', 'B', 'lower')) AS metrics (metric, unit, better)
$$;
CREATE FUNCTION compared(on_branch text) RETURNS TABLE (b integer, metric text, verdict text, baseline float8,
    contender float8, change float8, runner_change float8, suite_change float8) LANGUAGE sql AS $$
    SELECT benchmark::integer, metric, verdict, baseline, contender, change, runner_change, suite_change
    FROM benchlog_compare('{"branch": "main"}', jsonb_build_object('branch', on_branch))
$$;
CREATE FUNCTION alarms(on_branch text) RETURNS integer[]
RETURN ARRAY(SELECT b FROM compared(on_branch) WHERE verdict IN ('regression', 'suspect') ORDER BY b);

CALL empty_store();
DO $$
BEGIN
    FOR n IN 1..50 LOOP
        CALL run_suite(n, 'main', 1 + noise('speed' || n) / 20, (noise('kind' || n) > 0.4)::integer);
    END LOOP;
END $$;
CALL run_suite(51, 'slow runner', 1.05, 1);
CALL run_suite(52, 'two', 0.98, 1, slowed => 2, factor => 1.15);
CALL run_suite(53, 'two', 1.04, 0, slowed => 2, factor => 1.15);
CALL run_suite(54, 'all', 1, 0, slowed => 20, factor => 1.5);
CALL run_suite(55, 'most', 1, 0, slowed => 14, factor => 1.5);
CALL run_suite(56, 'most faster', 1, 0, slowed => 14, factor => 0.5);

SELECT is(alarms('slow runner'), '{}', 'a slow runner of another kind raises no alarm');
SELECT ok(runner_change > 0.25 AND abs(change) < 0.03 AND abs(contender / baseline - (1 + change) * (1 + runner_change)) < 1e-9,
          'the measured ratio is split into the runner''s change and the series'' own')
FROM compared('slow runner') WHERE (b, metric) = (1, 'speed');
SELECT is(count(runner_change), 0::bigint, 'nothing is taken out of sizes') FROM compared('slow runner') WHERE metric = 'size';
SELECT is(alarms('two'), '{1,2}', 'a time and a rate that are worse by less than runners vary are found');
SELECT ok(abs(change - 0.15) < 0.03, 'their change is without the runner''s') FROM compared('two') WHERE (b, metric) = (1, 'speed');

SELECT is(shown($$SELECT verdict, count(*), bool_and(abs(suite_change - 0.5) < 0.1 AND abs(change - 0.5) < 0.1)
                  FROM compared('all') WHERE metric = 'speed' AND b <> 2 GROUP BY 1$$),
          'suspect|19|true', 'a slowdown of the whole suite is not put down to the runner');
SELECT ok(verdict = 'suspect' AND abs(suite_change + 1 / 3.0) < 0.05, 'the suite''s change is a fall for a rate')
FROM compared('all') WHERE (b, metric) = (2, 'speed');
CALL run_suite(57, 'all', 0.97, 1, slowed => 20, factor => 1.5);
SELECT is(count(*), 20::bigint, 'a second run makes it a regression') FROM compared('all') WHERE verdict = 'regression';
SELECT is(alarms('most'), ARRAY(SELECT generate_series(1, 14)), 'where most of a suite is slower, only those are blamed');
SELECT is(alarms('most faster'), '{}', 'where most of it is faster, the others are no regressions');

DO $$
BEGIN
    FOR n IN 61..65 LOOP
        CALL run_suite(n, 'main', 0.5 + noise('speed' || n) / 40, 0);
    END LOOP;
END $$;
CALL run_suite(66, 'after', 0.5, 0);
CALL run_suite(67, 'undone', 1, 0);
SELECT ok(verdict = 'unchanged' AND abs(baseline - 2) < 0.2 AND abs(runner_change) < 0.1,
          'once the whole suite has become faster, that is the baseline')
FROM compared('after') WHERE (b, metric) = (4, 'speed');
SELECT is(cardinality(alarms('undone')), 20, 'its old speed is then no slow runner');

CALL run_suite(70, 'main', 1, 0, on_testbed => 'other');
SELECT is(count(runner_change) + count(suite_change), 0::bigint, 'between testbeds, the machine is what is compared')
FROM benchlog_compare('{"testbed": null}', '{"testbed": "other"}');

-- The order of runs

CALL empty_store();
CALL put('a', levels(120, 10, 100, 10));
CALL put('a', '{120}', 21, on_branch => 'pr');
UPDATE benchlog_run SET place = place + interval '1 year' WHERE branch = 'main' AND "time" <= night(10);
SELECT is(verdicts(), 'a unchanged', 'the baseline''s level is that of the runs whose place is last');
