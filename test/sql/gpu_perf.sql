-- GPU performance logs.
\set iteration '''Iteration 0, 10.00 images/s in 1.000s.'''

SELECT is(shown('SELECT * FROM parse_gpu_perf($1, ''logs/x1.txt.gz'') WHERE line = 9',
                pg_read_file(:'fixtures' || '/core/gpu_perf.txt')),
    'x1|Acme X1 24GB|PyTorch==2.4.1 CUDA==12.2|ResNet50|resnet50|float32|false|0|1|1280|1.5|'
    '{"model": "resnet50", "train": false, "device": 0, "precision": "float32"}|logs/x1.txt.gz|9|2',
    'every column');

SELECT is(shown('SELECT model, device, params FROM parse_gpu_perf($1)', lines('>>> A', arguments, :iteration)),
          expected, arguments)
FROM (VALUES
    ($$Namespace(gpus=[0, 1], model='m')$$, 'm|null|{"gpus": [0, 1], "model": "m"}'),
    ($$Namespace(model='a,b')$$, 'a,b|null|{"model": "a,b"}'),
    ($$Namespace(model='m', note='x, model=y')$$, 'm|null|{"note": "x, model=y", "model": "m"}'),
    ($$Namespace(device=device(type='cuda', index=0))$$,
     $$null|device(type='cuda', index=0)|{"device": "device(type='cuda', index=0)"}$$),
    ($$Namespace(batch_size=64, model='m')$$, 'm|null|{"model": "m", "batch_size": 64}'),
    ('Namespace()', 'null|null|{}'),
    ('no arguments', 'null|null|null'),
    ($$Namespace(model="it's")$$, $$it's|null|{"model": "it's"}$$),
    ($$Namespace(a='\x41\u00e9\U0001f600\t\\\'')$$, $$null|null|{"a": "Aé😀\t\\'"}$$),
    ('Namespace(a=None, b=True, c=1e-05, d=123456789012345678901234)',
     'null|null|{"a": null, "b": true, "c": 0.00001, "d": 123456789012345678901234}'),
    ($$Namespace(a=(1,), b={'k': [2, {3: 4}]}, c={5})$$,
     'null|null|{"a": [1], "b": {"k": [2, {"3": 4}]}, "c": [5]}'),
    ($$Namespace(a=<Mode.FAST: 1>, **{'odd-key': 1})$$, 'null|null|{"a": "<Mode.FAST: 1>", "odd-key": 1}'),
    ($$Namespace(model='m', a=[1$$, 'null|null|null'),
    ('Namespace(a=' || repeat('[', 101) || repeat(']', 101) || ')', 'null|null|null')
) AS t (arguments, expected);

SELECT is(shown('SELECT benchmark, framework, hardware_model FROM parse_gpu_perf($1)', lines(head, :iteration)),
          expected, name)
FROM (VALUES
    ('Namespace()', 'null|null|null', 'no title'),
    (U&'\FEFF>>> A', 'A|null|null', 'a byte-order mark before the title'),
    (E'>>> A\n>>> import torch\n# >>> conda initialize >>>', 'A|null|null', 'prompts are not titles'),
    ('PyTorch==2.3.0 CUDA==12.01', 'null|PyTorch==2.3.0 CUDA==12.01|null', 'a framework with no lead-in'),
    ('使用PyTorch=1.9.0在不同GPU(单卡)上实测', 'null|PyTorch=1.9.0|null', 'a framework within a sentence'),
    (E'使用PyTorch=1.9.0在GPU上实测\nPyTorch==2.3.0', 'null|PyTorch==2.3.0|null', 'a later framework replaces it'),
    ('使用PyTorch==2.9.0.dev1+cu128 预览版', 'null|PyTorch==2.9.0.dev1+cu128 预览版|null', 'a preview version'),
    ('GPU 具体型号为: X', 'null|null|X', 'an ASCII colon')
) AS t (head, expected, name);

SELECT is(shown('SELECT run_in_file, model, iteration, images_per_second FROM parse_gpu_perf($1)', log),
          expected, name)
FROM (VALUES
    ('2026-01-02 03:04:05 ' || :iteration, '1|null|0|10', 'a timestamp before the iteration'),
    (lines($$Namespace(model='m')$$, :iteration, $$[x] Namespace(model='n')$$, :iteration),
     '1|m|0|10 / 2|n|0|10', 'a prefix before the second run'),
    (lines($$Namespace(model='m')$$, :iteration, '>>> B', :iteration),
     '1|m|0|10 / 2|null|0|10', 'a title clears the arguments'),
    (lines($$Namespace(model='m')$$, :iteration, $$Namespace(model='n$$, :iteration),
     '1|m|0|10 / 2|null|0|10', 'a broken Namespace line clears the arguments'),
    (lines($$Namespace(model='m', train=False)$$, :iteration, $$Namespace(port=80)$$, $$Namespace(model='llm')$$,
           'Iteration 1, 20.00 images/s in 0.500s.', 'Iteration 2, 30.00 images/s in 0.333s.'),
     '1|m|0|10 / 1|m|1|20 / 1|m|2|30', 'other programs'' Namespace lines between iterations change nothing'),
    (lines($$Namespace(model='m')$$, :iteration, $$Namespace(model='n')$$, 'Iteration 1, 20.00 images/s in 0.500s.'),
     '1|m|0|10 / 2|n|1|20', 'new values of the same arguments start a run even if the count goes on'),
    (lines($$Namespace(model='m')$$, :iteration, $$Namespace(port=80)$$, '>>> B', 'Iteration 1, 20.00 images/s in 0.500s.'),
     '1|m|0|10 / 2|null|1|20', 'a title starts a run even if the count goes on'),
    (lines(:iteration, :iteration), '1|null|0|10 / 2|null|0|10', 'a count that starts again is a new run'),
    ('Iteration 0, inf images/s in 0.000s.', '1|null|0|Infinity', 'an infinite rate'),
    ('Iteration 3, 6170.21 images/s ', '', 'a line that is cut off'),
    ('Iteration 99999999999, 1.00 images/s in 1.000s.', '', 'a count that does not fit')
) AS t (log, expected, name);

SELECT is(shown($$SELECT run_in_file, benchmark, params, step, status FROM benchlog_parse($1) WHERE metric = 'seconds' OR status <> 'ok'$$,
                lines($$Namespace(model='m', train=False)$$, :iteration, $$Namespace(model='llm')$$,
                      'Iteration 1, 20.00 images/s in 0.500s.')),
          '1|m|{"model": "m", "train": false}|0|ok / 1|m|{"model": "m", "train": false}|1|ok',
          'another program''s Namespace line does not move later iterations to another series');

SELECT is(count(*) FILTER (WHERE model = 'm' || run_in_file), 40000::bigint, 'a long log keeps the arguments of each interrupted run')
FROM parse_gpu_perf((SELECT string_agg(lines(format('Namespace(model=''m%s'')', n), :iteration, format('Namespace(port=%s)', n),
                                             'Iteration 1, 20.00 images/s in 0.500s.'), '' ORDER BY n)
                     FROM generate_series(1, 20000) AS n));

SELECT is(shown($$SELECT run_in_file, benchmark, status FROM benchlog_parse($1)$$,
                lines($$Namespace(model='a')$$, $$Namespace(model='b')$$, 'CUDA error: out of memory',
                      $$Namespace(model='c')$$, 'Iteration 0, 10.00 images/s in 1.000s.')),
          '1|a|incomplete / 2|b|failed / 3|c|ok / 3|c|ok', 'a model that gives no iteration is marked');

SELECT is(shown($$SELECT params, context FROM benchlog_parse($1) WHERE scored$$,
                lines($$Namespace(data='/data/set1', out='/tmp/tmp.Xk3q9Z/log', master_port=29517)$$,
                      'Iteration 0, 10.00 images/s in 1.000s.')),
          '{"out": "/tmp/*/log", "data": "/data/set1"}|{"out": "/tmp/tmp.Xk3q9Z/log", "master_port": 29517}',
          'arguments that change by themselves are context');
