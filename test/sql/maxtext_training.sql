-- MaxText's training steps.
SELECT is(shown($$SELECT step, seconds, tflops_per_second_per_device, tokens_per_second_per_device, loss, extra
                  FROM parse_maxtext_training($1)$$, log), expected, log)
FROM (VALUES
    ('completed step: 2, seconds: 1.500, TFLOP/s/device: 90.250, Tokens/s/device: 800.125, total_weights: 64, loss: 7.125',
     '2|1.5|90.25|800.125|7.125|{"total_weights": 64}'),
    ('completed step: 2, seconds: 1.500, TFLOP/s: 90.250, loss 7.125', '2|1.5|90.25|null|7.125|{}'),
    ('completed step: 2, seconds: 1.500, live slice count: 2, loss: 7.125, lm_loss: 6.000, mtp_loss: 1.125',
     '2|1.5|null|null|7.125|{"lm_loss": 6.000, "mtp_loss": 1.125, "live slice count": 2}'),
    ('[Rampup Batch Size Phase]: completed step: 2, seconds: 1.500, loss: nan', '2|1.5|null|null|NaN|{}'),
    ('completed profiler activation/deactivation step: 2, loss: 7.125', '2|null|null|null|7.125|{}'),
    ('completed step: 2, seconds: 1.500, loss: 7.125"', '2|1.5|null|null|7.125|{}'),
    ('completed step: 2, ...', '2|null|null|null|null|{}'),
    ('completed step: 2, seconds: 1.500, loss: 7.1', '2|1.5|null|null|null|{}'),
    ('eval metrics after step: 2, loss=7.125, total_weights=64.0', ''),
    ('Completed eval step: 2, seconds: 1.500, running loss=7.125', ''),
    ('Train step 2 training loss: 0.500000  - training perplexity: 1.648721', '')
) AS t (log, expected);

-- In a script, a number stands for a step's line, "!" for an abort and "=" for a model's name.
SELECT is(shown($$SELECT run_in_file || ':' || step || coalesce('@' || rank, '') FROM parse_maxtext_training($1)$$,
                (SELECT string_agg(regexp_replace(replace(replace(word, '!', 'Aborting training due to NaN loss.'),
                                                          '=', 'Config param model_name: '),
                                                  '(\d+)$', 'completed step: \1, loss: 1.000') || E'\n', '')
                 FROM string_to_table(script, ';') AS word)), expected, name)
FROM (VALUES
    ('0;1;0;1', '1:0 / 1:1 / 2:0 / 2:1', 'steps that start again'),
    ('5;6;9;7', '1:5 / 1:6 / 1:9 / 1:7', 'a job that restores a checkpoint is one run'),
    ('5;6;9;Killed;5', '1:5 / 1:6 / 1:9 / 1:5', 'a job that dies and restores its first checkpoint is one run'),
    ('0;1;2;Killed;0', '1:0 / 1:1 / 1:2 / 2:0', 'a job that dies and starts from nothing is another run'),
    ('0;0;1;2;1;2', '1:0 / 1:0 / 1:1 / 1:2 / 1:1 / 1:2', 'hosts with no prefix'),
    ('0: 0;0: 1;0: 2;1: 0;1: 1;1: 2', '1:0@0 / 1:1@0 / 1:2@0 / 1:0@1 / 1:1@1 / 1:2@1', 'a rank that lags'),
    ('0: 0;0: 1;1: 0;0: 0;1: 1;1: 0', '1:0@0 / 1:1@0 / 1:0@1 / 2:0@0 / 1:1@1 / 2:0@1', 'ranks and two runs'),
    ('[1,3]<stdout>:4;[rank2]:4', '1:4@3 / 1:4@2', 'ranks of mpirun and torchrun'),
    ('[pod/a/c] 0;[pod/a/c] 5;[pod/b/c] 0', '1:0 / 1:5 / 1:0', 'pods'),
    ('[pod/a/c] 1;[pod/a/c] 1', '1:1 / 1:1', 'a pod with two processes'),
    ('0;!;1', '1:0 / 2:1', 'an abort ends a run'),
    ('0: 5;0: !;1: 5;1: !', '1:5@0 / 1:5@1', 'each rank aborts after its own last step'),
    ('=a;0;=a;1;=b;2', '1:0 / 1:1 / 2:2', 'another model')
) AS t (script, expected, name);

SELECT is(shown('SELECT run_in_file, status, count(*) FROM benchlog_parse($1) GROUP BY 1, 2 ORDER BY 1, 2',
                lines('0: completed step: 5, loss: nan', '0: Aborting training due to NaN loss.',
                      '1: completed step: 5, loss: nan', '1: Aborting training due to NaN loss.')),
          '1|failed|1 / 1|ok|2', 'an abort is one failure, and the steps before it stand');

CREATE FUNCTION training(script text) RETURNS text
RETURN (SELECT string_agg(regexp_replace(regexp_replace(word, '^(\d+)$', 'completed step: \1, TFLOP/s: 1.000'),
                                         '^(\w+)=', 'Config param \1: ') || E'\n', '')
        FROM string_to_table(script, ';') AS word);

SELECT is(shown($$SELECT run_in_file || ':' || coalesce(step::text, status) || coalesce('r' || (context ->> 'restarts'), '')
                  FROM benchlog_parse($1)$$, training(script)), expected, name)
FROM (VALUES
    ('steps=3;0;1', '1:0 / 1:1 / 1:incomplete', 'a job that stops short of its steps is incomplete'),
    ('steps=2;0;1;Killed', '1:0 / 1:1', 'a sign after the last step means nothing'),
    ('steps=9;0;Training stopped: Target loss is achieved.', '1:0', 'an early stop is no failure'),
    ('steps=9;0;Training stopped: Job is preempted.', '1:0 / 1:failed', 'a preemption is a failure'),
    ('steps=9;Per train step:;Killed', '1:failed', 'a job dies before its first step'),
    ('steps=4;0;1;2;Killed;steps=4;2;3', '1:0 / 1:1 / 1:2 / 1:2r1 / 1:3r1', 'a job that resumes counts its restarts'),
    ('steps=2;0;Killed;steps=2;0;1', '1:0 / 1:failed / 2:0 / 2:1', 'a job that starts afresh leaves a failed run'),
    ('steps=1;0;steps=1;Killed', '1:0 / 2:failed', 'the second of two equal jobs dies'),
    ('model_name=a;steps=1;Killed;model_name=b;steps=1;0', '1:failed / 2:0', 'the first of two jobs dies')
) AS t (script, expected, name);

SELECT is(shown('SELECT params, labels FROM benchlog_parse($1)', training(script)), expected, name)
FROM (VALUES
    ('quantization=int8;0;quantization=;0', '{"quantization": "int8"}|{} / {}|{}', 'a setting that goes back to its default is gone'),
    ('ici_fsdp_parallelism=-1;ici_tensor_parallelism=1;quantization=QuantizationType.NONE;remat_policy=full;0', '{}|{}',
     'defaults are no parameters, however they are spelled'),
    ('ici_fsdp_parallelism=1;ici_tensor_parallelism=4;0', '{"ici_fsdp_parallelism": 1, "ici_tensor_parallelism": 4}|{}',
     'sharding tells experiments apart'),
    ('TFRT TPU v6 lite;0', '{}|{"testbed": "TPU v6 lite"}', 'the TPU is the testbed')
) AS t (script, expected, name);
