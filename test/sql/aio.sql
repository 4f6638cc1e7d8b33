-- DeepNVMe sweeps.
SELECT set_config('test.dir', :'dir', false) AS unused \gset
\set settings 'operation, buffer, single_submit, overlap_events, num_threads, num_processes, queue_depth, block_size'

SELECT is(shown('SELECT * FROM parse_aio($1)', pg_read_file(:'fixtures' || '/core/aio.txt')),
    'ok|read|cpu|false|false|4|2|16|262144|419430400|1|null|3.125|0.25|4|0.1953125|null|null|7|1', 'every column');

SELECT is(shown(format('SELECT %s FROM parse_aio($1, %L)', :'settings', file), log), expected, name)
FROM (VALUES
    ('read_single_overlap_t4_p2_d32_bs1M.txt', '', 'read|cpu|true|true|2|4|32|1048576', 'generation 1'),
    ('write_400MB_block_sequential_t4_p2_d8_bs128K.txt', '', 'write|cpu|false|false|2|4|8|131072', 'its writes'),
    ('write_block_overlap_t1_p8_d32_bs256K.txt.gz', 'E2E Write Speed = 2 GB/sec', 'write|cpu|false|true|8|1|32|262144', 'generation 2'),
    ('read_block_overlap_ftd2_d32_bs1G_p8.txt', '', 'read|cpu|false|true|8|2|32|1073741824', 'generation 3'),
    ('read_gds_block_overlap_t8_p2_d32_bs4096.txt', '', 'read|gds|false|true|8|1|32|4096', 'generation 4'),
    ('write_block_overlap_t8_p2_d32_bs1M.txt',
     $$args = Namespace(read=False, multi_process=2, io_parallel=8, block_size='1M', queue_depth=32, single_submit=False, sequential_requests=False)$$,
     'write|cpu|false|true|8|2|32|1048576', 'its writes, by their args line'),
    ('write_block_overlap_t8_p2_d32_bs1M.txt', 'Testing deepspeed_aio python frontend',
     'write|cpu|false|true|null|null|32|1048576', 'a write that stops before its args line could be either'),
    ('write_block_overlap_t8_p2_d32_bs1M.txt', lines('Configuring 2 process to folder mapping', 'E2E Write Speed = 2 GB/sec'),
     'write|cpu|false|true|8|2|32|1048576', 'a later line shows generation 4'),
    ('aio_perf_sweep/write_block_overlap_t8_p2_d32_bs1M.txt', 'tid 0: Write file /mnt/ds_aio_write_400MB.pt.0',
     'write|cpu|false|true|2|8|32|1048576', 'a later line shows generation 2'),
    ('read_block_overlap_ftd1_d1_bs1M_p1.txt',
     $$args = Namespace(read=True, io_parallel=None, block_size='1M', queue_depth=32, single_submit=False)$$,
     'read|cpu|false|true|1|1|32|1048576', 'a depth that was not swept'),
    ('out.txt',
     $$args = Namespace(read_file='/a', write_file=None, threads=4, io_parallel=2, block_size='2M', queue_depth=4, single_submit=True, overlap_events=False)$$,
     'read|cpu|true|false|2|4|4|2097152', 'the old args line'),
    ('notes.txt', 'to do', '', 'a stray file')
) AS t (file, log, expected, name);

SELECT is(shown($$SELECT status, speed FROM parse_aio($1, 'read_block_overlap_ftd1_d32_bs1M_p8.txt')$$, log),
          expected, name)
FROM (VALUES
    (lines('E2E Read Speed = 9.5e-05 GB/sec', 'real 0m1.0s'), 'ok|9.5e-05', 'an exponent'),
    ('E2E Read Speed = 0 GB/sec', 'incomplete|null', 'a speed of 0'),
    ('E2E Read Speed = 3.5', 'incomplete|null', 'a number without its unit'),
    ('Traceback (most recent call last):', 'failed|null', 'a traceback'),
    ('test_ds_aio.py: error: unrecognized arguments', 'failed|null', 'a usage error'),
    ('Found 1 validation errors', 'failed|null', 'a validation error'),
    (lines('E2E Read Speed = 1.5 GB/sec', 'E2E Read Speed = 2.5 GB/sec'), 'ok|1.5 / ok|2.5', 'two results')
) AS t (log, expected, name);

-- Writes a sweep from 'file speed' pairs. In a name, A and C stand for two combinations of settings.
CREATE FUNCTION sweep(logs text) RETURNS text LANGUAGE sql AS $$
    SELECT dir FROM concat(current_setting('test.dir'), '/', md5(logs)) AS dir,
        string_to_table(logs, ', ') AS log, split_part(log, '_', 1) AS operation
    WHERE write_file(
        format('%s/_aio_bench_%s_logs/%s.txt', dir, operation,
               replace(replace(split_part(log, ' ', 1), 'A', 'block_overlap_ftd1_d32_bs1M_p8'),
                       'C', 'single_sequential_ftd1_d128_bs8M_p1')),
        format('E2E %s Speed = %s GB/sec', initcap(operation), split_part(log, ' ', 2))) IS NOT NULL
    GROUP BY dir
$$;

SELECT is(config, '{"aio": {"block_size": 1048576, "queue_depth": 32, "intra_op_parallelism": 8, "thread_count": 8,
                            "single_submit": false, "overlap_events": true}}', 'a config that DeepSpeed accepts')
FROM aio_best_param(sweep('read_A 3, write_A 2'));

SELECT is(shown('SELECT buffer, num_threads, num_processes, read_speed, write_speed FROM aio_ranking($1)', sweep(logs)),
          expected, name)
FROM (VALUES
    ('read_A 3, write_A 2, read_C 1, write_C 5', 'cpu|1|1|1|5 / cpu|8|1|3|2', 'the sum decides'),
    ('read_block_overlap_t1_p8_d32_bs256K 3, write_block_overlap_t1_p8_d32_bs256K 2', 'cpu|8|1|3|2', 'generation 2'),
    ('read_block_overlap_t4_p1_d32_bs1M 3, write_400MB_block_overlap_t4_p1_d32_bs1M 2', 'cpu|1|4|3|2', 'generation 1'),
    ('read_cpu_block_overlap_t1_p1_d32_bs1M 3, read_gpu_block_overlap_t1_p1_d32_bs1M 9, write_block_overlap_t1_p1_d32_bs1M 2',
     'cpu|1|1|3|2 / gpu|1|1|9|null', 'buffers are kept apart'),
    ('read_A 3, write_A 2, read_C none, write_C 9', 'cpu|8|1|3|2', 'a read without a result'),
    ('read_A 3, write_A 2, read_C 9, write_C none', 'cpu|8|1|3|2', 'a write without a result'),
    ('read_A 3, write_A 2, read_C 6', 'cpu|8|1|3|2', 'a read without its write'),
    ('read_A 3, read_C 6', 'cpu|1|1|6|null / cpu|8|1|3|null', 'a sweep of reads alone'),
    ('read_A 3, write_A 2, read_C 2, write_C 3', 'cpu|8|1|3|2 / cpu|1|1|2|3', 'a tie goes to the faster read'),
    ('read_A 3, write_A 2, read_C 3, write_C 2', 'cpu|1|1|3|2 / cpu|8|1|3|2', 'a tie in both speeds goes to fewer threads'),
    ('read_A 3, write_A 2, read_notes 9', 'cpu|8|1|3|2', 'a stray file'),
    ('read_A 3, write_A 2, read_block_overlap_ftd1_d32_bs1024K_p8 1, write_block_overlap_ftd1_d32_bs1024K_p8 1',
     'cpu|8|1|3|2', 'of repeats, the fastest counts'),
    ('read_A 3, write_A 2, read_block_overlap_ftd2_d32_bs1M_p8 4, write_block_overlap_ftd2_d32_bs1M_p8 3',
     'cpu|8|2|4|3 / cpu|8|1|3|2', 'process counts are shown'),
    ('read_A 0, write_A 0', '', 'all speeds 0')
) AS t (logs, expected, name);

SELECT is(shown('SELECT read_speed, write_speed FROM aio_best_param($1, ' || quote_literal(sweep('read_A 9, write_A 7')) || ')',
                sweep('read_A 3, write_A 2')), '3|7', 'reads from one folder and writes from another');
SELECT is(shown('SELECT speed FROM read_aio($1)', write_file(:'dir' || '/read_block_overlap_ftd1_d32_bs1M_p8.txt',
                '\xff0a'::bytea || 'E2E Read Speed = 3.0 GB/sec')), '3', 'a byte that is not text');

SELECT write_file(:'dir' || '/aio_perf_sweep/write_block_overlap_t8_p2_d32_bs1M.txt', 'E2E Write Speed = 2 GB/sec') AS unclear \gset
SELECT is(shown('SELECT * FROM aio_ranking($1)', :'unclear'), '', 'threads that may be processes are not ranked');
SELECT is(shown($$SELECT params->>'parallelism' FROM benchlog_read($1)$$, :'unclear'), 't8_p2', 'threads that may be processes stay a series of their own');

SELECT is(shown($$SELECT params -> 'engine', params -> 'slow_bounce_buffer' FROM benchlog_parse($1)$$,
                lines(format('args = Namespace(queue_depth=8, single_submit=False, %s)', arguments), 'E2E Read Speed = 1.0 GB/sec')),
          expected, name)
FROM (VALUES
    ($$engine='aio_handle', slow_bounce_buffer=False$$, 'null|null', 'the default engine is no parameter'),
    ('handle=True', 'null|null', 'a version that names no engine has no engine parameter'),
    ('handle=False', 'aio_basic|null', 'their other engine has its later name'),
    ($$engine='torch_io', slow_bounce_buffer=True$$, 'torch_io|true', 'other engines and options tell experiments apart')
) AS t (arguments, expected, name);
