SELECT pg_read_file(:'fixtures' || '/megatron/pretrain.log') AS log \gset

SELECT is(tap.shown(
    $$SELECT step, metric, value::float4, summary, scored FROM benchlog_parse($1)
      WHERE better IS NOT NULL$$,
    :'log'),
    '1|iteration_time|2.5|median|true / 1|throughput_per_gpu|2e+13|median|false / '
    '2|iteration_time|0.5|median|true / 2|throughput_per_gpu|1e+14|median|false / '
    '2|lm_loss|9.5|last|false / 3|iteration_time|0.4|median|true / '
    '3|throughput_per_gpu|1.25e+14|median|false / 3|lm_loss|8.25|last|false / '
    '3|validation_loss|8.5|last|false',
    'a skipped iteration has no loss, and timers are no figures');

SELECT is(tap.shown(
    $$SELECT DISTINCT params FROM benchlog_parse($1) ORDER BY 1$$,
    :'log'),
    '{"bf16": true, "world_size": 4, "global_batch_size": 16, "tensor_model_parallel_size": 2}',
    'parameters come from the dump alone');

SELECT is(tap.shown(
    $$SELECT metric, value::float4, unit FROM benchlog_parse($1)$$,
    tap.lines(
        ' iteration 9/ 9 | elapsed time per iteration (s): 2.50 | lm-loss: 3.0E+00 | samples per second: 4.0 | tokens per gpu per second (tgs): 8.0 | TFLOPs: 2.0 |')),
    'iteration_time|2.5|s / lm_loss|3|null / samples_per_second|4|samples/s / '
    'tokens_per_gpu_per_second|8|tokens/s / throughput_per_gpu|2e+12|FLOP/s',
    'the fields of forks');

SELECT is(tap.shown(
    $$SELECT step, status FROM benchlog_parse($1)
      WHERE metric = 'iteration_time'$$,
    replace(:'log', '8.250000E+00', 'NAN')),
    '1|ok / 2|ok / 3|failed',
    'a loss that is no number');

SELECT is(tap.shown(
    $$SELECT run_in_file, step, params FROM benchlog_parse($1)
      WHERE scored AND status = 'ok'$$,
    tap.lines(
        ' iteration 6/ 9 | elapsed time per iteration (ms): 2.0 | global batch size: 8 |',
        ' iteration 5/ 9 | elapsed time per iteration (ms): 2.0 | global batch size: 4 |')),
    '1|6|{"global_batch_size": 8} / 2|5|{"global_batch_size": 4}',
    'a restart with another batch size is a new run');

SELECT is(tap.shown(
    $$SELECT metric, value FROM benchlog_parse($1)$$,
    tap.lines(' iteration 9/ 9 | elapsed time per iteration (ms): 1500.0/1600.0 | compute per GPU (TFLOP/s/GPU): 2.0 (avg 3.0) |')),
    'iteration_time|1.5 / throughput_per_gpu|2000000000000',
    'a figure followed by its running mean');

-- In a script, 3/9 stands for an iteration, and a word in braces for a dump with that argument.
CREATE FUNCTION training(script text) RETURNS text
RETURN (SELECT string_agg(CASE
            WHEN word ~ '^\d+/' THEN format(' iteration %s | elapsed time per iteration (ms): 5.0 | lm loss: 2.0 |', word)
            WHEN word ~ '^\{' THEN concat_ws(E'\n', '-------- arguments --------',
                regexp_replace(btrim(word, '{}'), '(\w+)=(\S+) ?', E'  \\1 .......... \\2\n', 'g'), '-- end of arguments --')
            ELSE word END || E'\n', '')
        FROM string_to_table(script, ';') AS word);

SELECT is(tap.shown($$SELECT run_in_file || ':' || coalesce(step::text, status) || coalesce('r' || (context ->> 'restarts'), '')
                      FROM benchlog_parse($1, 'megatron') WHERE scored$$, training(script)), expected, name)
FROM (VALUES
    ('1/9;2/9', '1:1 / 1:2 / 1:incomplete', 'a job that stops short of its iterations is incomplete'),
    ('1/9;2/9;Killed', '1:1 / 1:2 / 1:failed', 'one that dies has failed, and its steps stand'),
    ('10/25;20/25', '1:10 / 1:20', 'the iterations after the last logging interval are not missed'),
    ('10/25;20/25;Killed', '1:10 / 1:20 / 1:failed', 'a job can still die in them'),
    ('1/2;2/2;Killed', '1:1 / 1:2', 'a sign after the last iteration means nothing'),
    ('1/9;[exiting program at iteration 1] datetime', '1:1', 'a planned exit is no failure'),
    ('{train_iters=9};Killed', '1:failed', 'a job dies before its first iteration'),
    ('{train_iters=9}', '1:incomplete', 'a job hangs before its first iteration'),
    ('using world size: 8, data-parallel size: 8;Killed', '1:failed', 'a job dies while it checks its arguments'),
    ('1/2;2/2;10/10', '1:1 / 1:2 / 2:10', 'a longer job that follows is another run'),
    ('{num_layers=2}', '', 'a program that does not train announces nothing'),
    ('1/3;2/3;Killed;2/3;3/3', '1:1 / 1:2 / 1:2r1 / 1:3r1', 'a job that resumes is one run, and counts its restarts'),
    ('{num_layers=2};1/2;Killed;{num_layers=2};2/2', '1:1 / 1:2r1', 'its arguments may be listed again'),
    ('{num_layers=2};1/2;Killed;{num_layers=4};2/2', '1:1 / 1:failed / 2:2', 'other arguments make another run'),
    ('1/3;2/3;Killed;1/3;2/3;3/3', '1:1 / 1:2 / 1:failed / 2:1 / 2:2 / 2:3', 'a start from the first iteration makes another run'),
    ('2/3;3/3;2/3;3/3', '1:2 / 1:3 / 2:2 / 2:3', 'any start after the job has finished makes another run')
) AS t (script, expected, name);

SELECT is(tap.shown('SELECT DISTINCT params FROM benchlog_parse($1)', training(dump || ';1/1')), expected, name)
FROM (VALUES
    ('{num_layers=2 context_parallel_size=1 moe_router_topk=2 fp8_recipe=mxfp8 attention_backend=AttnBackend.auto}',
     '{"num_layers": 2}', 'defaults, and the settings of features that are off, are no parameters'),
    ('{num_experts=8 moe_router_topk=2}', '{"num_experts": 8, "moe_router_topk": 2}', 'a mixture of experts has its settings')
) AS t (dump, expected, name);

SELECT is(tap.shown($$SELECT status FROM benchlog_parse($1) WHERE scored$$, tap.lines(
    ' iteration 1/ 9 | elapsed time per iteration (ms): 5.0 | grad norm: nan | number of skipped iterations: 1 |',
    ' iteration 2/ 9 | elapsed time per iteration (ms): 5.0 | lm loss: 2.0 | number of skipped iterations: 0 |',
    ' iteration 3/ 9 | elapsed time per iteration (ms): 4.0 | grad norm: nan | number of skipped iterations: 0 |')),
    'ok / ok / failed', 'a loss that is left out of an iteration that was not skipped was no number');

SELECT is(tap.shown($$SELECT observed_at = '2026-03-04 05:06:03.25Z' FROM benchlog_parse($1) WHERE status = 'failed'$$,
                    replace(:'log', '/       3', '/       9') || E'Killed\n'),
          'true', 'a death has the time of the last iteration');
