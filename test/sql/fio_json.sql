CREATE TABLE m AS
SELECT substring(source_file FROM '(\w+)\.json') AS file, * FROM benchlog_read(:'fixtures' || '/fio_json');
SELECT pg_read_file(:'fixtures' || '/fio_json/mixed.json') AS log,
       pg_read_file(:'fixtures' || '/fio_json/status_interval.json') AS interim \gset
CREATE TABLE job AS SELECT :'log'::jsonb -> 'jobs' -> 0 AS j;

SELECT results_eq(
    $$SELECT params ->> 'direction', string_agg(metric, ' ' ORDER BY metric) FROM m WHERE file = 'mixed' GROUP BY 1 ORDER BY 1$$,
    $$VALUES ('read', 'bandwidth completion_latency iops latency p99_completion_latency'),
             ('sync', 'latency p99_latency'),
             ('write', 'bandwidth completion_latency iops latency p99_completion_latency'),
             (NULL, 'sys_cpu usr_cpu')$$,
    'unused directions and latencies that were not measured give no rows');
SELECT results_eq(
    $$SELECT value, unit, better, scored FROM m WHERE file = 'mixed' AND params ->> 'direction' = 'read'
      AND metric IN ('iops', 'bandwidth', 'completion_latency')$$,
    $$SELECT v.* FROM job, LATERAL (VALUES ((j #> '{read,iops}')::float8, 'ops/s', 'higher', true),
          ((j #> '{read,bw_bytes}')::float8, 'B/s', 'higher', false),
          (((j #> '{read,clat_ns,mean}')::numeric * 1e-9)::float8, 's', 'lower', false)) v$$,
    'values in base units');
SELECT is((detail -> 'p99.9')::float8, (j #> '{read,clat_ns,percentile,99.900000}')::float8 / 1e9, 'percentiles')
FROM m, job WHERE file = 'mixed' AND params ->> 'direction' = 'read' AND metric = 'completion_latency';
SELECT results_eq(
    $$SELECT benchmark, params - 'filename', scored FROM m WHERE file = 'client' AND metric = 'iops' LIMIT 3$$,
    $$VALUES ('a', '{"rw": "read", "bs": "8k", "size": "1m", "direction": "read"}'::jsonb, true),
             ('b', '{"rw": "write", "bs": "16k", "size": "1m", "direction": "write"}', true),
             ('All clients', '{"bs": "8k", "size": "1m", "direction": "read"}', false)$$,
    'client mode, where a job''s options override the global ones');
SELECT results_eq(
    $$SELECT metric, count(*), max(value::float4) FILTER (WHERE scored) FROM m
      WHERE file = 'numjobs' AND metric IN ('iops', 'p99_latency') GROUP BY 1 ORDER BY 1$$,
    $$VALUES ('iops', 1::bigint, 13333.333333::float4), ('p99_latency', 2, NULL)$$,
    'clones'' rates add up, and their latencies are repeats with percentiles under lat_ns');
SELECT is(params ->> 'direction', 'mixed', 'unified reporting') FROM m WHERE file = 'unified' AND scored;
SELECT results_eq($$SELECT metric, value, status FROM m WHERE file = 'error'$$,
                  $$VALUES ('iops', NULL::float8, 'failed')$$, 'a job that failed at once still shows');
SELECT results_eq(
    format('SELECT run_in_file, value::float4 FROM benchlog_parse(%L) WHERE scored', :'interim' || :'interim'),
    $$VALUES (1, (250 / 2.501)::float4), (2, (250 / 2.501)::float4)$$, 'only a run''s last status counts');

CREATE FUNCTION statuses(log text) RETURNS text[] RETURN ARRAY(SELECT DISTINCT status FROM benchlog_parse(log));
SELECT is(statuses(replace(:'log', '"error" : 0', '"error" : 5')), '{failed}', 'an error with figures');
SELECT is(statuses(E'fio: terminating on signal 2\n' || :'log'), '{incomplete}', 'an interrupted run');
SELECT results_eq(
    format('SELECT params ->> ''filename'' FROM unnest(%L::text[]) path, benchlog_parse(replace(%L, ''"data"'', to_json(path)::text)) WHERE metric = ''usr_cpu''',
           '{/dev/nvme1n1,/tmp/x81/data}', :'log'),
    $$VALUES ('/dev/nvme1n1'), (NULL)$$, 'a device is a parameter, and a temporary file is not');
SELECT results_eq(
    $$SELECT metric, value, detail FROM benchlog_parse('{"fio version": "fio-2.1.4", "jobs": [{"jobname": "old",
        "write": {"io_bytes": 64, "bw": 8, "iops": 2, "clat": {"mean": 500, "percentile": {"50.000000": 250, "0.00": 0}}}}]}')$$,
    $$VALUES ('iops', 2::float8, NULL::jsonb), ('bandwidth', 8192, NULL), ('completion_latency', 0.0005, '{"p50": 0.00025}')$$,
    'fio 2 has KiB/s and microseconds');
SELECT tap.survives_rewriting(:'log');
SELECT is(array_agg(DISTINCT metric), '{bandwidth}', 'a rate that is missing is not zero')
FROM benchlog_parse(regexp_replace(:'log', '("iops" ?:) ?[\d.]+', '\1 null', 'g')) WHERE better = 'higher';
