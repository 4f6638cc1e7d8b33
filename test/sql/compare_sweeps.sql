-- benchlog_compare between two setups: sides by parameter and context, pairing, and the plain threshold.
\i test/lib/history.sql

CREATE PROCEDURE put_point(settings jsonb, speed float8, model text DEFAULT 'm', place jsonb DEFAULT '{}', machine text DEFAULT NULL,
                       figure text DEFAULT 'speed', n integer DEFAULT 1)
LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", run, testbed, benchmark, params, metric, value, unit, better, context)
    VALUES (night(n), 'r' || n, machine, model, settings, figure, speed, 'tokens/s', 'higher', place)
$$;
-- As in 'regression 0.5 / new {batch}'.
CREATE FUNCTION outcome(baseline jsonb, contender jsonb, ignore text[] DEFAULT '{}', threshold float8 DEFAULT NULL) RETURNS text
RETURN (SELECT string_agg(concat_ws(' ', verdict, ratio::float4, kept_apart_by), ' / ')
        FROM benchlog_compare(baseline, contender, ignore => ignore, threshold => threshold));

CALL put_point('{"gpus": 4, "batch": 1}', 100);
CALL put_point('{"gpus": 4, "batch": 2}', 100);
CALL put_point('{"gpus": 4, "batch": 4}', 100);
CALL put_point('{"gpus": 8, "batch": 1}', 1810);
CALL put_point('{"gpus": 8, "batch": 2}', 103);
CALL put_point('{"gpus": 8, "batch": 8}', 100);
CALL put_point('{"batch": 1}', 50);
SELECT is(outcome('{"gpus": 4}', '{"gpus": 8}'), 'missing {batch} / improvement 18.1 / new {batch} / unchanged 1.03',
    'a parameter chooses the sides, and one run of each is judged by a threshold');
SELECT is(outcome('{"gpus": "4.0", "batch": 2}', '{"gpus": "8"}', threshold => 0.02), 'improvement 1.03',
    'a parameter that one side names narrows both, and a number may be spelled as text');
SELECT is(outcome('{"gpus": null, "batch": 1}', '{"gpus": 4}'), 'improvement 2', 'null chooses the series without the parameter');
SELECT is(outcome('{"gpus": 4}', '{"gpus": 8}', '{batch}'), 'improvement 18.1 / unchanged 1.03 / unchanged 1',
    'an ignored parameter pairs what was left over');
SELECT is((SELECT round(benchlog_geomean(speedup)::numeric, 3) FROM benchlog_compare('{"gpus": 4}', '{"gpus": 8}')), 4.318,
    'the geometric mean covers what paired');
SELECT is(shown($$SELECT DISTINCT noise_from, threshold FROM benchlog_compare('{"gpus": 4, "batch": 1}', '{"gpus": 8}')$$),
    'threshold|0.05', 'a row says that a threshold judged it');
CALL put_point('{"gpus": 8, "batch": 16}', 100);
SELECT is(outcome('{"gpus": 4}', '{"gpus": 8}', '{batch}'),
    'missing {batch} / improvement 18.1 / new {batch} / new {batch} / unchanged 1.03', 'where several series could pair, none does');

SELECT throws_ok($$SELECT outcome('{"gpus": 4}', '{"gpus": 3}')$$, 'P0002', 'the contender {"gpus": 3} matches no results');
SELECT throws_ok($$SELECT outcome('{"branch": "mian"}', '{"gpus": 4}')$$, 'P0002', 'the baseline {"branch": "mian"} matches no results');
SELECT is(benchlog_why_no_match(side::jsonb), reason, 'why nothing matches ' || side) FROM (VALUES
    ('{"gpus": 3}', 'The store has no gpus=3, but has 4, 8.'),
    ('{"gpus": 4, "batch": 8}', 'With batch=8, the store has no gpus=4, but has 8.'),
    ('{"run": "r9"}', 'The store has no run=r9, but has r1.'),
    ('{"gpu": 4}', 'The store has no label, parameter or context "gpu", but has batch, benchmark, format, gpus, metric, run, run_id, suite, time.'),
    ('{"gpus": 4}', NULL)) AS cases (side, reason);
SELECT throws_ok($$SELECT outcome('{"gpus": 4}', '{"gpus": 8}', threshold => -1)$$, '22023', 'threshold must be zero or more, but is -1');

-- Hosts and machines

CALL empty_store();
CALL put_point('{}', 100, place => '{"hosts": ["n1", "n2"]}');
CALL put_point('{}', 5, place => '{"host": "n3"}');
CALL put_point('{}', 200, place => '{"host": "n4"}', machine => 'newer');
SELECT is(outcome('{"host": "n2"}', '{"host": "n3"}'), 'regression 0.05', 'the context chooses the sides within one run');
SELECT is(outcome('{"host": "n1"}', '{"host": "n4"}'), 'improvement 2', 'two hosts are compared though their testbeds differ');

CREATE FUNCTION pairs_models(old_names text[], new_names text[]) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    CALL empty_store();
    FOREACH name IN ARRAY old_names LOOP
        CALL put_point(jsonb_build_object('tokenizer', name), 100, name, machine => 'a');
    END LOOP;
    FOREACH name IN ARRAY new_names LOOP
        CALL put_point(jsonb_build_object('tokenizer', name), 100, name, machine => 'b');
    END LOOP;
    RETURN (SELECT count(ratio) FROM benchlog_compare('{"testbed": "a"}', '{"testbed": "b"}'));
END $$;
SELECT is(pairs_models(old_names::text[], new_names::text[]), pairs::bigint, description) FROM (VALUES
    ('{/data/Owl-7B,/data/Owl-70B}', '{/mnt/models/Owl-7B/,~/Owl-70B}', 2, 'paths pair by their last part'),
    ('{acme/Owl-7B}', '{/hub/models--acme--Owl-7B/snapshots/0a1b2c}', 1, 'a model''s name pairs with its folder in the cache'),
    ('{Sort/small}', '{Scan/small}', 0, 'names that are no paths must be equal'),
    ('{/a/one/final,/a/two/final}', '{/b/one/final}', 0, 'an ending that several paths share pairs none')
) AS cases (old_names, new_names, pairs, description);

-- What did not pair

CALL empty_store();
CALL put_point('{"rate": 1, "length": 80}', 100, machine => 'a');
CALL put_point('{"rate": 2, "length": 96}', 100, machine => 'a', n => 2);
CALL put_point('{"rate": 3, "length": 80}', 100, machine => 'a', n => 3);
CALL put_point('{"rate": 1, "length": 96}', 100, machine => 'b');
CALL put_point('{"rate": 2, "length": 96}', 100, machine => 'b');
CALL put_point('{"rate": 3, "length": 80}', 100, machine => 'b');
CALL put_point('{"rate": 3, "length": 80}', 100, machine => 'b', figure => 'goodput');
CALL put_point('{"rate": 3, "length": 80}', 100, 'other', machine => 'b');
SELECT is(outcome('{"testbed": "a"}', '{"testbed": "b"}'),
    'missing {length} / new {length} / new {metric} / new {benchmark} / unchanged 1 / unchanged 1',
    'each series without a partner says what kept it apart, though each point was a run of its own');
SELECT is(outcome('{"testbed": "b", "benchmark": "m"}', '{"testbed": "b", "benchmark": "other", "rate": 3, "metric": "speed"}'),
    'unchanged 1', 'the benchmark and the metric choose series too');

CALL empty_store();
INSERT INTO benchlog_import (benchmark, params, metric, value, better, status)
SELECT 'm', jsonb_build_object('gpus', gpus, 'batch', batch), 'speed', CASE status WHEN 'ok' THEN 1 END, 'higher', status
FROM (VALUES (4, 1, 'ok'), (8, 1, 'failed'), (4, 2, 'failed'), (8, 2, 'ok'), (4, 3, 'failed'), (8, 3, 'failed'), (8, 4, 'failed'))
    AS t (gpus, batch, status);
SELECT is(outcome('{"gpus": 4}', '{"gpus": 8}'), 'missing / new', 'no parameter is blamed for a point that failed on one side');

-- The gate, and the order of rows

CALL empty_store();
CALL put('latency', '{100}', scatter => 0);
CALL put('latency', '{200}', 2, 0, 'pr');
CALL put('throughput', '{100}', scatter => 0, best => 'higher');
CALL put('throughput', '{5}', 2, 0, 'pr', best => 'higher');
SELECT is(outcome('{"branch": "main"}', '{"branch": "pr"}'), 'too few samples 0.05 / too few samples 2', 'a gate has no threshold');
SELECT is(outcome('{"branch": "main"}', '{"branch": "pr"}', threshold => 0.5), 'regression 0.05 / regression 2',
    'a gate may be given a threshold, and a fall to a twentieth outranks a doubling');
