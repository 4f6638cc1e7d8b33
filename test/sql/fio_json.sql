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
SELECT is(shown($$SELECT params ->> 'filename', context ->> 'filename' FROM benchlog_parse($1) WHERE metric = 'usr_cpu'$$,
                replace(:'log', '"data"', to_json(path)::text)),
          format('%s|%s', coalesce(kept, 'null'), path), format('of %s, the parameter keeps %s', path, coalesce(kept, 'nothing')))
FROM (VALUES ('/dev/nvme1n1', '/dev/nvme1n1'), ('/tmp/x81/data', NULL), ('/mnt/raid5array/', '/mnt/raid5array/'),
             ('/mnt/nvme0n1p2/NVMe0/ssd-970/100G', '/mnt/nvme0n1p2/NVMe0/ssd-970/100G'),
             ('/mnt/ssd/fio.Xk3q9Z/data', '/mnt/ssd/fio/data'), ('/mnt/hdd/tmpk3j_x9a2/data', '/mnt/hdd'),
             ('/scratch/job-812/fio_8812/731/f', '/scratch/fio/f'), ('/pods/fio-x7k2p/f', '/pods/fio/f'),
             ('/v/0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f/2026-01-02/f', '/v/f')) AS t (path, kept);
SELECT results_eq(
    $$SELECT metric, value, detail FROM benchlog_parse('{"fio version": "fio-2.1.4", "jobs": [{"jobname": "old",
        "write": {"io_bytes": 64, "bw": 8, "iops": 2, "clat": {"mean": 500, "percentile": {"50.000000": 250, "0.00": 0}}}}]}')$$,
    $$VALUES ('iops', 2::float8, NULL::jsonb), ('bandwidth', 8192, NULL), ('completion_latency', 0.0005, '{"p50": 0.00025}')$$,
    'fio 2 has KiB/s and microseconds');
SELECT tap.survives_rewriting(:'log');
SELECT is(array_agg(DISTINCT metric), '{bandwidth}', 'a rate that is missing is not zero')
FROM benchlog_parse(regexp_replace(:'log', '("iops" ?:) ?[\d.]+', '\1 null', 'g')) WHERE better = 'higher';

SELECT is(statuses(substring(:'interim' FROM format('^(?:.*?\n}\n){%s}?', reports))), ARRAY[expected],
          format('a run that is cut after %s of its 3 reports is %s', reports, expected))
FROM (VALUES (1, 'incomplete'), (2, 'incomplete'), (3, 'ok')) AS t (reports, expected);
SELECT is(statuses(format('{"fio version": "3", "jobs": [{"jobname": "a", "eta": %s, "job options": {%s},
              "read": {"io_bytes": 4096, "io_kbytes": 4, "bw": 4, "iops": 1, "runtime": 1000}}]}', eta, options)),
          ARRAY[expected], what)
FROM (VALUES (40, '', 'incomplete', 'a report that expects more time is interim'),
             (2147483647, '"time_based": "", "runtime": "1m", "size": "4k"', 'incomplete', 'a report with time left is interim'),
             (2147483647, '"runtime": "1m", "size": "4k"', 'ok', 'a short job that moved its size is over'),
             (2147483647, '"size": "1g", "number_ios": "1"', 'ok', 'a job that has met a limit of another kind is over')
) AS t (eta, options, expected, what);

SELECT is(shown($$SELECT params, context -> 'hosts' FROM benchlog_parse($1) WHERE scored$$,
    '{"fio version": "3", "global options": [{"hostname": "n1", "port": 1, "bs": "4k"}, {"hostname": "n2", "bs": "8k"}],
      "client_stats": [
        {"jobname": "a", "hostname": "n1", "read": {"io_bytes": 1, "bw": 1, "iops": 1}},
        {"jobname": "a", "hostname": "n2", "job options": {"thread": ""}, "read": {"io_bytes": 1, "bw": 1, "iops": 1}}]}'),
    '{"bs": "4k", "thread": 1, "direction": "read"}|["n1"] / {"bs": "8k", "thread": 1, "direction": "read"}|["n2"]',
    'clients share a job''s options, and each has its own global options and host');
