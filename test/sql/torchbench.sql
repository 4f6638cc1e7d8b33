-- TorchBench's results and scores.
SELECT is(shown($$SELECT model, test, device, mode, mean, median, rounds, build_date, run_at AT TIME ZONE 'UTC', line
                  FROM read_torchbench($1)$$, :'fixtures' || '/core/torchbench.json'),
    'resnet18|eval|cuda|jit|0.25|0.125|3|2023-03-04|2023-05-06T07:08:09.5|5 / '
    'resnet18|train|cpu|eager|4|4|1|2023-03-04|2023-05-06T07:08:09.5|10', 'a result file');

CREATE FUNCTION result(tests text[], seconds float8, version text DEFAULT '2.0.0') RETURNS text
RETURN (SELECT json_build_object('machine_info', json_build_object('pytorch_version', version), 'benchmarks',
            json_agg(json_build_object('name', test, 'stats', json_build_object('mean', seconds, 'median', seconds))))
        FROM unnest(tests) AS test)::text;
CREATE FUNCTION tests(matching text DEFAULT '', model text DEFAULT 'alexnet') RETURNS text[]
RETURN ARRAY(SELECT name FROM unnest('{train,eval}'::text[]) AS test, unnest('{cpu,cuda}'::text[]) AS device,
                 unnest('{jit,eager}'::text[]) AS mode, format('test_%s[%s-%s-%s]', test, model, device, mode) AS name
             WHERE name ~ matching);
CREATE FUNCTION score(wanted text, result text, reference text, version text DEFAULT 'v1') RETURNS text
RETURN (SELECT format('%s|%s|%s|%s', round(score::numeric, 1), round(normalized_score::numeric, 1), tests, tests_missing)
        FROM torchbench_score(result, reference, version) WHERE name = wanted);

SELECT is(shown('SELECT build_date FROM parse_torchbench($1)', result('{x}', 1, version)), expected, version)
FROM (VALUES ('1.10.0.dev20210612', '2021-06-12'), ('1.11.0.dev20211130', '2021-11-30'),
             ('1.11.0.dev20211205', '2021-12-05'), ('1.10.0.dev20210605+cu111', '2021-06-05'),
             ('1.5.1', 'null'), ('2.4.0a0+git91ead3e', 'null'), ('2.0.dev20211399', 'null')) AS t (version, expected);

SELECT is(shown('SELECT model, device, mode FROM parse_torchbench($1)', result(ARRAY[name], 1)), expected, name)
FROM (VALUES
    ('test_eval[vgg16-mps]', 'vgg16|mps|eager'),
    ('test_eval[vgg16-freeze-cpu-jit]', 'vgg16|cpu|jit'),
    ('test_eval[attention_is_all_you_nee...-cpu-jit]', 'attention_is_all_you_need_pytorch|cpu|jit'),
    ('test_eval[pytorch_CycleGAN_and_pix...-cpu-jit]', 'pytorch_CycleGAN_and_pix2pix|cpu|jit'),
    ('test_worker_noop', 'null|null|null')
) AS t (name, expected);

SELECT result(tests(), 1) AS reference \gset
SELECT is(score(subscore, result, coalesce(reference, result)), expected, name)
FROM (VALUES
    ('total', result(tests(), 0.5), :'reference', '2000.0|2000.0|8|0', 'twice as fast'),
    ('subscore-cpu-eval', result(tests(), 0.5), :'reference', '4000.0|2000.0|2|0', 'a subscore, as published and normalized'),
    ('total', result(tests() || '{test_eval[vgg16-cpu-jit],test_worker_noop}', 0.5), :'reference',
     '2000.0|2000.0|8|0', 'extra tests are ignored'),
    ('total', result(tests('cuda'), 0.5), :'reference', '|2000.0|4|4', 'missing tests leave only the normalized score'),
    ('total', result(tests('eager'), 1), NULL, '1000.0|1000.0|4|0', 'no jit tests'),
    ('jit-speedup', result(tests('eager'), 1), NULL, '||0|0', 'no jit tests give no jit speedup'),
    ('jit-speedup', result(tests('jit'), 0.5) || result(tests('eager'), 1), :'reference', '2.0|2.0|4|0', 'the jit speedup'),
    ('total', result(tests('jit|cuda'), 1), NULL, '1000.0|1000.0|6|0', 'a jit test without its twin'),
    ('jit-speedup', result(tests('jit|cuda'), 1), NULL, '1.0|1.0|2|0', 'is left out of the speedup'),
    ('subscore-cpu-train', result(tests('cuda'), 1), NULL, '||0|0', 'no cpu tests'),
    ('total', result('{test_eval[alexnet-cpu]}', 0.5), result('{test_eval[alexnet-cpu-eager]}', 1),
     '2000.0|2000.0|1|0', 'no mode means eager'),
    ('total', result(tests(), 1) || result(tests('eval.*cpu-jit'), 0), :'reference', '|1000.0|7|1', 'a mean of 0'),
    ('total', result(tests(), 1) || result(tests('train.*cpu'), 2 ^ -7.0), :'reference',
     '2000.0|2000.0|8|0', 'training on a cpu weighs half')
) AS t (subscore, result, reference, expected, name);

SELECT is(score(subscore, result(tests(), seconds), :'reference', 'v2'), expected, name)
FROM (VALUES
    ('total', 0.5, '2000.0|2000.0|8|0', 'v2'),
    ('total', 1.06, '1000.0|1000.0|8|0', 'v2 ignores a move within 7%'),
    ('delta', 0.5, '400.0|400.0|8|0', 'its delta'),
    ('cuda-eval-classification', 0.5, '2000.0|2000.0|2|0', 'a domain'),
    ('cuda-eval-nlp', 0.5, '||0|0', 'a domain with no tests')
) AS t (subscore, seconds, expected, name);

-- Only the new model is faster, 16 times. It has half the weight in a category of its own, then a quarter.
SELECT result(tests() || tests('', 'vgg16') || tests('', 'resnet18'), 1) AS known \gset
PREPARE with_new_model AS SELECT score('total', :'known' || result(tests('', 'mine'), 0.0625),
                                       :'known' || result(tests('', 'mine'), 1));
SELECT results_eq('with_new_model', ARRAY['4000.0|4000.0|32|0'], 'an unknown model counts under OTHER');
INSERT INTO torchbench_extra_models VALUES ('mine', 'computer_vision', 'classification');
SELECT results_eq('with_new_model', ARRAY['2000.0|2000.0|32|0'], 'users can add to the model table');

SELECT throws_ok(format($$SELECT torchbench_score(%1$L, %1$L, 'v3')$$, :'reference'), '22023', NULL, 'an unknown version');
SELECT throws_ok(format('SELECT torchbench_score(%L, %L)', :'reference', result('{x}', 1)), '22023', NULL,
                 'a reference with no models');

SELECT count(write_file(:'dir' || file, result(tests(), seconds, version))) AS unused
FROM (VALUES ('/a100/1.json', 0.25, '2.0.dev20230102'), ('/a100/2.json', 1, '2.0.dev20230101'),
             ('/a100/3.json', 0.5, '2.0.dev20230102'), ('/t4/1.json', 2, '2.0.0')) AS t (file, seconds, version) \gset
SELECT is(shown($$SELECT series, build_date, round(score) FROM torchbench_sweep(ARRAY[$1 || '/t4', $1 || '/a100/'],
                  $1 || '/a100/2.json') WHERE name = 'total'$$, :'dir'),
    'a100|2023-01-01|1000 / a100|2023-01-02|4000 / a100|2023-01-02|2000 / t4|null|500',
    'a sweep keeps the last file, both files of one date, a file with no date, and its folder''s name');
SELECT throws_ok(format('SELECT torchbench_sweep(%1$L, %1$L)', :'dir'), '22023', NULL, 'a reference of several files');
