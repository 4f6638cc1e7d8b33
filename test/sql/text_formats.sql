-- What holds for every text format, tried on each of its fixtures.
CREATE TABLE logs AS
SELECT format, format || '/' || file AS name, pg_read_file(concat_ws('/', :'fixtures', format, file)) AS log
FROM unnest('{osu, hpl, hpl_mxp, hpcg, nvbandwidth_text, perftest, gpu_burn, ior, mdtest, fio_text, iperf3_text,
              gromacs, wrk, ab, k6, redis_benchmark, gnu_time, perf_stat,
              nccl_tests, vllm_text, mlperf_summary, llama_bench_md, trtexec, megatron, pgbench,
              sysbench, stream, google_benchmark_console, go_bench, rust_libtest,
              rust_criterion,
              vllm_throughput, vllm_latency, genai_perf, trtllm_bench, torchtitan, nemo, hf_trainer,
              deepspeed, dynamo_csv}'::text[]) AS format,
     pg_ls_dir(:'fixtures' || '/' || format) AS file
WHERE file NOT LIKE '%.json';

CREATE FUNCTION figures(log text, format text DEFAULT NULL) RETURNS TABLE (figure text)
BEGIN ATOMIC
    SELECT (m.format, benchmark, params, metric, value, unit, step, detail, context, labels, status)::text
    FROM benchlog_parse(log, format) AS m;
END;
CREATE FUNCTION all_figures(log text) RETURNS text[] RETURN ARRAY(SELECT figure FROM figures(log));

SELECT is(ARRAY(SELECT DISTINCT m.format FROM benchlog_parse(log) AS m), ARRAY[format],
          name || ' is read as its own format alone')
FROM logs;

SELECT is(all_figures(regexp_replace(log, pattern, replacement, 'gn')), all_figures(log),
          name || ' with ' || change)
FROM logs, (VALUES
    ('CRLF', '\n', E'\r\n'),
    ('colour', '^(.+)$', E'\x1b[32m\\1\x1b[0m'),
    ('trailing blanks', '$', '  '),
    ('indentation', '^', '    '),
    ('timestamps', '^', '2026-01-02T03:04:05.6789012Z '),
    ('srun labels', '^', ' 0: '),
    ('torchrun tags', '^', '0: [default0]:'),
    ('mpirun tags', '^', '[1,0]<stdout>:'),
    ('container names', '^', 'bench-1  | '),
    ('other lines', '\n', E'\nwarning: 3 of 4 disks are slow\nEpoch: 7\n')
) AS changes (change, pattern, replacement);

SELECT is(ARRAY(SELECT (benchmark, params, metric, value, detail, context - 'hosts', labels, status, context ? 'hosts')::text
                FROM benchlog_parse(regexp_replace(log, '^', 'vm-07-14: ', 'gn'))),
          ARRAY(SELECT (benchmark, params, metric, value, detail, context - 'hosts', labels, status, true)::text FROM benchlog_parse(log)),
          name || ' from pdsh gains only a host')
FROM logs;

SELECT is(ARRAY(SELECT (metric, value)::text
                FROM generate_series(0, octet_length(log)) AS bytes,
                     benchlog_parse(substr(convert_to(log, 'UTF8'), 1, bytes), format)
                WHERE value IS NOT NULL
                EXCEPT SELECT (metric, value)::text FROM benchlog_parse(log)),
          '{}', name || ' gives no other value when cut at any byte')
FROM logs
WHERE name <> 'fio_text/clones.log'; -- gives the sum of the clones so far, as incomplete

SELECT is(ARRAY(SELECT figure FROM figures((SELECT string_agg(log, '' ORDER BY name) FROM logs))
                ORDER BY 1),
          ARRAY(SELECT figure FROM logs, figures(log) ORDER BY 1),
          'a log of all the tools gives the figures of each');

-- Long enough for memory to be recycled while rows are held.
SELECT is(ARRAY(SELECT (figure, count(*))::text FROM figures(repeat(log, 1500)) GROUP BY figure ORDER BY 1),
          ARRAY(SELECT (figure, 1500 * count(*))::text FROM figures(log) GROUP BY figure ORDER BY 1),
          name || ' many times in one log')
FROM logs;

SELECT is(tap.shown($$SELECT benchmark, count(*) > 0 FROM benchlog_parse($1) GROUP BY 1 ORDER BY 1$$,
                    string_agg(format(E'progress: %s.0 s, 5.0 tps, lat 1.000 ms\n', second), '')
                    || tap.lines('transaction type: long.sql', 'tps = 5.0 (without initial connection time)')),
          'long.sql|true / pgbench|true', 'rows past the limit are released before their summary')
FROM generate_series(1, 110000) AS second;
