-- The verdicts of benchlog_compare.
\i test/lib/history.sql

SELECT is(verdicts(), '', 'an empty store has nothing to compare');

CALL put('slower', levels(100, 30));
CALL put('slower', '{110}', 31, on_branch => 'pr');
CALL put('faster', levels(100, 30));
CALL put('faster', '{90}', 31, on_branch => 'pr');
CALL put('same', levels(100, 30));
CALL put('same', '{100}', 31, on_branch => 'pr');
CALL put('young', '{100}', 30);
CALL put('young', '{150}', 31, on_branch => 'pr');
CALL put('dropped', levels(100, 30));
CALL put('retired', levels(100, 29));
CALL put('added', '{100}', 31, on_branch => 'pr');
SELECT is(shown($$SELECT benchmark, verdict, baseline_runs, contender_runs
                  FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}')$$),
          'slower|regression|30|1 / dropped|missing|30|0 / faster|improvement|30|1 / young|too few samples|1|1 / '
          'added|new|0|1 / same|unchanged|30|1', 'every verdict, the worst first');
SELECT ok(abs(change - 0.1) < 0.02 AND low BETWEEN 0.07 AND change AND high BETWEEN change AND 0.13 AND p_value < 1e-4
          AND abs(baseline - 100) < 1 AND abs(contender - 110) < 2, 'a regression has its size, interval and p-value')
FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}') WHERE benchmark = 'slower';

-- Size and significance

CALL empty_store();
CALL put('noisy', levels(100, 30), scatter => 0.1);
CALL put('noisy', '{110}', 31, 0, 'pr');
CALL put('quiet', levels(100, 30));
CALL put('quiet', '{110}', 31, 0, 'pr');
CALL put('slight', levels(100, 30), scatter => 0.0001);
CALL put('slight', '{101}', 31, 0, 'pr');
SELECT is(verdicts(), 'noisy unchanged / quiet regression / slight unchanged',
          'one value is judged by the baseline''s noise, and must be large too');
SELECT is(verdicts(min_size => 0.005), 'noisy unchanged / quiet regression / slight regression', 'a smaller minimum size');
SELECT FROM benchlog_set_min_size(0.15, 'quiet');
SELECT is(verdicts(min_size => 0.005), 'noisy unchanged / quiet unchanged / slight regression',
          'a benchmark''s own size comes before the argument');

CALL empty_store();
CALL put('rate', levels(100, 30), best => 'higher');
CALL put('rate', '{90}', 31, on_branch => 'pr', best => 'higher');
CALL put('undirected', levels(100, 30), best => NULL);
CALL put('undirected', '{90}', 31, on_branch => 'pr', best => NULL);
SELECT is(shown($$SELECT benchmark, verdict, significant FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}')$$),
          'rate|regression|true / undirected|unchanged|true', 'the direction is the metric''s');

-- The current level

CALL empty_store();
CALL put('moved', levels(100, 40, 120, 10));
CALL put('moved', '{120}', 51, on_branch => 'pr');
CALL put('reverted', levels(120, 40, 100, 10));
CALL put('reverted', '{120}', 51, on_branch => 'pr');
CALL put('inherited', levels(100, 49, 120, 1));
CALL put('inherited', '{120}', 51, on_branch => 'pr');
CALL put('spiked', levels(100, 49, 70, 1));
CALL put('spiked', '{100}', 51, on_branch => 'pr');
SELECT is(verdicts(), 'inherited unchanged / moved unchanged / reverted suspect / spiked unchanged',
          'the baseline is its current level');

CALL empty_store();
CALL put('a', levels(100, 30));
CALL put('a', levels(100, 8, 120, 1), 31, on_branch => 'pr');
SELECT is(verdicts(), 'a regression', 'a branch is judged by its newest commit');
SELECT FROM generate_series(31, 39) AS n, benchlog_relabel(run_of(n, 'pr'), '{"commit": "rerun"}');
SELECT is(verdicts(contender => '{"commit": "rerun"}'), 'a unchanged', 'one slow run among the reruns of a commit is a spike');

-- Steps, repeats and exact metrics

CALL empty_store();
INSERT INTO benchlog_import ("time", branch, benchmark, metric, value, unit, better, step)
SELECT night(1), branch, name, 'time', level + noise(concat(branch, i)), 's', 'lower', CASE name WHEN 'steps' THEN i END
FROM (VALUES ('main', 100), ('pr', 110)) AS sides (branch, level), unnest('{steps,repeats}'::text[]) AS name,
    generate_series(1, 200) AS i;
INSERT INTO benchlog_import ("time", branch, benchmark, metric, value, unit, better, samples)
SELECT night(1), branch, 'samples', 'time', level, 's', 'lower', ARRAY(SELECT level + 5 * noise(branch || i) FROM generate_series(1, 1000) AS i)
FROM (VALUES ('main', 100), ('pr', 103)) AS sides (branch, level);
SELECT is(verdicts(), 'repeats regression / samples unchanged / steps too few samples',
          'steps are not repeats, and a thousand repeats are not a thousand runs');

CALL empty_store();
CALL put('size', '{1000}', 1, 0, in_unit => 'B');
CALL put('size', '{1030}', 2, 0, 'pr', in_unit => 'B');
CALL put('same size', '{1000}', 1, 0, in_unit => 'B');
CALL put('same size', '{1000}', 2, 0, 'pr', in_unit => 'B');
CALL put('cycles', levels(5000, 3), -1, 0, in_unit => 'cycles');
CALL put('cycles', '{4800}', 2, 0, 'pr', in_unit => 'cycles');
SELECT is(shown($$SELECT benchmark, verdict, p_value, noise_from FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}')$$),
          'size|regression|0|exact / cycles|improvement|0|exact / same size|unchanged|1|exact', 'exact metrics need one run');

CALL empty_store();
CALL put('just shrunk', levels(1000, 10, 800, 1), 1, 0, in_unit => 'B');
CALL put('just shrunk', '{1000}', 12, 0, 'pr', in_unit => 'B');
CALL put('varies', levels(1000, 11), 1, 0.1, in_unit => 'B');
CALL put('varies', '{1050}', 12, 0, 'pr', in_unit => 'B');
SELECT is(verdicts(), 'just shrunk regression / varies unchanged', 'a byte count has no spikes, unless it has shown noise');

CALL empty_store();
INSERT INTO benchlog_import ("time", branch, format, benchmark, metric, value, better)
SELECT night(n), CASE n WHEN 5 THEN 'pr' ELSE 'main' END, 'pimsim', 'tuned', 'latency', value, 'lower'
FROM unnest('{100, 130, 70, 90, 95}'::float8[]) WITH ORDINALITY AS runs (value, n);
SELECT is(verdicts(), 'tuned regression', 'what a simulator''s earlier commits did is no noise');

CALL empty_store();
INSERT INTO benchlog_inbox (source_file, log, labels)
SELECT 'sim.log', pg_read_file(:'fixtures' || '/core/pimsim.log'), jsonb_build_object('branch', branch)
FROM unnest('{main,pr}'::text[]) AS branch;
SELECT is(shown($$SELECT DISTINCT verdict, noise_from FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}')$$),
          'unchanged|exact', 'a simulator''s log needs one run');

-- Odd values

CALL empty_store();
CREATE FUNCTION judge(before float8[], after float8[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL empty_store();
    CALL put('a', before, 1, 0);
    CALL put('a', after, 101, 0, 'pr');
    RETURN shown($q$SELECT verdict, change::float4 FROM benchlog_compare('{"branch": "main"}', '{"branch": "pr"}', allow_empty => true)$q$);
END $$;
SELECT is(judge(before, after), wanted, format('%s against %s', after, before))
FROM (VALUES ('{5,5,5}'::float8[], '{NaN}'::float8[], 'missing|null'), ('{5,5,5}', '{Infinity}', 'missing|null'),
    ('{5,5,5}', '{NULL}', 'missing|null'), ('{NaN,NULL}', '{5}', 'new|null'), ('{5,NaN,5,5}', '{-Infinity,10}', 'regression|1'),
    ('{0,0,0}', '{0}', 'unchanged|0'), ('{0,0,0}', '{1}', 'regression|Infinity'), ('{1,1,1}', '{0}', 'improvement|-1'),
    ('{-10,-10,-10}', '{-5}', 'regression|0.5'), ('{-1,1,0,-1,1}', '{0.5}', 'unchanged|Infinity'),
    ('{-1.7e308,-1.7e308,-1.7e308}', '{8.5e307}', 'regression|1.5'), ('{1e-300,1e-300,1e-300}', '{1e300}', 'regression|Infinity'),
    ('{}', '{}', ''), ('{5}', '{}', ''), ('{}', '{5}', 'new|null'), ('{100}', '{200}', 'too few samples|1'),
    ('{99,101}', '{200}', 'too few samples|1'), ('{99,101,100}', '{200}', 'regression|1'),
    ('{99,101}', '{199,201}', 'regression|1'), ('{99,101,100,98,102}', '{101}', 'unchanged|0.01')
) AS cases (before, after, wanted);

CALL empty_store();
CALL put('a', levels(100, 5));
INSERT INTO benchlog_import ("time", branch, benchmark, metric, value, unit, better, status)
VALUES (night(6), 'pr', 'a', 'time', 1, 's', 'lower', 'failed');
SELECT is(verdicts(), 'a missing', 'a failed result is missing');
INSERT INTO benchlog_import ("time", branch, benchmark, metric, value, unit, better, status)
VALUES (night(6), 'main', 'a', 'time', 1, 's', 'lower', 'failed');
SELECT is(verdicts(), '', 'unless it fails in the baseline too');

SELECT throws_ok(format('SELECT benchlog_compare(%s)', arguments), code, NULL, arguments || ' is refused')
FROM (VALUES ($$NULL, '{}'$$, '22004'), ($$'{}', '[1]'$$, '22023'), ($$'{}', '{}', -1$$, '22023'),
    ($$'{}', '{}', NULL, 5$$, '22023'), ($$'{}', '{}', NULL, NULL$$, '22023')) AS cases (arguments, code);
