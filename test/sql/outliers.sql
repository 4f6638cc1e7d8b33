-- benchlog_outliers and benchlog_host_pairs. Each case has a suite of its own.
SELECT setseed(0.5) \gset
CREATE FUNCTION noise() RETURNS float8 RETURN 1 + 0.02 * (random() - 0.5);
CREATE FUNCTION host(number integer) RETURNS text RETURN 'n' || to_char(number, 'FM00');
CREATE SEQUENCE jobs;

-- A test of nccl-tests on some hosts. With no speed, it hangs after its first, small size.
CREATE FUNCTION nccl(hosts integer[], speed float8, collective text DEFAULT 'all_reduce', gpu text DEFAULT 'Acme X1') RETURNS text
RETURN lines('# Collective test starting: ' || collective || '_perf',
        '# nThread 1 nGpus 1 minBytes 1024 maxBytes 1073741824 step: 32(factor) warmup iters: 5 iters: 20')
    || (SELECT string_agg(format(E'#  Rank %s Group 0 Pid 1 on %s device 0 [0x07] %s\n', n - 1, host(number), gpu), '')
        FROM unnest(hosts) WITH ORDINALITY AS h (number, n))
    || lines('#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong')
    || (SELECT string_agg(format(E'%s %s float sum -1 %3$s %4$s %4$s 0 %3$s %4$s %4$s 0\n', size, size / 4,
                                 round(time::numeric, 2), round((size / time / 1e3)::numeric, 2)), '')
        FROM unnest('{1024, 32768, 1048576, 33554432, 1073741824}'::integer[]) AS size,
            LATERAL (SELECT (20 + size / 2e4 / coalesce(speed, 1)) * noise() AS time OFFSET 0) AS t
        WHERE speed IS NOT NULL OR size = 1024)
    || CASE WHEN speed IS NULL THEN '' ELSE lines('# Out of bounds values : 0 OK') END;

CREATE FUNCTION put(suite text, log text, file text DEFAULT NULL, day integer DEFAULT 1, labels jsonb DEFAULT '{}') RETURNS void
BEGIN ATOMIC
    INSERT INTO benchlog_inbox (source_file, content, labels)
    VALUES (coalesce(file, 'job' || nextval('jobs') || '.log'), convert_to(log, 'UTF8'),
            labels || jsonb_build_object('suite', suite, 'time', timestamptz '2026-03-01 12:00Z' + day * interval '1 day'));
END;
CREATE FUNCTION named(suite text) RETURNS text
RETURN shown($$SELECT concat_ws(' ', kind, host, peer, device, round(ratio::numeric, 1), 'failed ' || nullif(failures, 0) || '/' || tests)
               FROM benchlog_outliers(jsonb_build_object('suite', $1))$$, suite);
CREATE VIEW pairs AS SELECT ARRAY[a, b] AS hosts FROM generate_series(1, 8) AS a, generate_series(a + 1, 8) AS b;
CREATE VIEW ring AS SELECT ARRAY[a, a % 12 + 1] AS hosts FROM generate_series(1, 12) AS a;

SELECT is_empty('SELECT * FROM benchlog_outliers()', 'an empty store has no outliers');

-- Nodes and links
SELECT count(put('healthy', nccl(hosts, 1))) FROM pairs \gset
SELECT is(named('healthy'), '', 'a healthy fleet has none');

SELECT count(put('both', nccl(hosts, CASE WHEN 3 = ANY (hosts) THEN 0.7 WHEN hosts = '{5,6}' THEN 0.4 ELSE 1 END),
                 format('pairs/%s_%s.log', host(hosts[1]), host(hosts[2])))) FROM pairs \gset
SELECT is(named('both'), 'link n05 n06 0.4 / host n03 0.7', 'all pairs tell a node from a link, worst first, whatever the files are called');
SELECT is(shown($$SELECT benchmark, metric, unit, round((expected / value)::numeric, 1), tests, source_file
                  FROM benchlog_outliers('{"suite": "both"}') LIMIT 1$$),
    'all_reduce|time|s|0.4|1|pairs/n05_n06.log', 'a row points to a result that shows it');
SELECT is(shown($$SELECT count(*), round(min(ratio)::numeric, 1), round(max(ratio)::numeric, 1), count(*) FILTER (WHERE ratio < 0.5)
                  FROM benchlog_host_pairs('{"suite": "both"}')$$), '56|0.4|1.0|2', 'each pair has its ratio, both ways round');
SELECT is(shown($$SELECT DISTINCT metric, params ->> 'size' FROM benchlog_outliers('{"suite": "both", "metric": "busbw", "size": 33554432}')$$),
    'busbw|33554432', 'a metric and a parameter can be chosen');

SELECT count(put('ring', nccl(hosts, CASE WHEN hosts && '{2,4}' THEN 0.7 WHEN hosts = '{8,9}' THEN 0.8 ELSE 1 END))) FROM ring \gset
SELECT is(shown($$SELECT host, peer FROM benchlog_outliers('{"suite": "ring"}') ORDER BY 1$$), 'n02|null / n04|null / n08|n09',
    'the healthy node between two slow ones in a ring is not blamed');

SELECT count(put('once', nccl(ARRAY[a, a + 1], CASE a WHEN 3 THEN 0.5 ELSE 1 END))) FROM generate_series(1, 11, 2) AS a \gset
SELECT is(named('once'), 'link n03 n04 0.5', 'a slow pair that has no other partners is a link');
SELECT put('once', nccl('{1,4}', 0.5), day => 2), put('once', nccl('{2,3}', 1), day => 2) \gset
SELECT is(named('once'), 'host n04 0.5', 'a second round with other partners finds its node');

SELECT count(put('star', nccl(ARRAY[1, b], CASE b WHEN 4 THEN 0.5 ELSE 1 END))) FROM generate_series(2, 8) AS b \gset
SELECT is(named('star'), 'host n04 0.5', 'the server that every host is tested against is not blamed');

SELECT count(put('groups', nccl(ARRAY(SELECT generate_series(4 * i + 1, 4 * i + 4)), CASE i WHEN 1 THEN 0.6 ELSE 1 END)))
FROM generate_series(0, 3) AS i \gset
SELECT is(named('groups'), 'group n05,n06,n07,n08 0.6', 'a slow group that was tested once is named as a group');
SELECT count(put('groups', nccl(ARRAY(SELECT generate_series(i, 16, 4)), CASE i WHEN 3 THEN 0.6 ELSE 1 END))) FROM generate_series(1, 4) AS i \gset
SELECT is(named('groups'), 'host n07 0.6', 'groups that cross find the node');

-- Equal work
SELECT count(put('unequal', nccl(ARRAY[a], CASE WHEN a > 6 THEN 0.5 ELSE 1 END, gpu => CASE WHEN a > 6 THEN 'Acme X0' ELSE 'Acme X1' END))),
    count(put('unequal', nccl(ARRAY[a], 0.5), format('debug/n%s.log', a), labels => '{"commit": "abc"}')) FILTER (WHERE a = 1)
FROM generate_series(1, 8) AS a \gset
SELECT is(named('unequal'), '', 'other hardware and other commits are not peers');
SELECT count(put('variants', nccl(ARRAY[a], CASE WHEN build = 'tcp' THEN 0.3 WHEN a = 2 THEN 0.8 ELSE 1 END), format('%s/%s.log', build, host(a))))
FROM generate_series(1, 6) AS a, unnest('{tcp,rdma}'::text[]) AS build WHERE a <= 3 OR build = 'rdma' \gset
SELECT is(named('variants'), 'host n02 0.8', 'a variant that hosts share is a setting');

-- Failures
SELECT count(put('hangs', nccl(hosts, CASE WHEN hosts[2] = 8 AND hosts[1] <= 3 THEN NULL ELSE 1 END))) FROM pairs \gset
SELECT is(named('hangs'), 'host n08 failed 3/7', 'a node that hangs with some partners is named, and they are not');
SELECT is(shown($$SELECT failures, tests FROM benchlog_host_pairs('{"suite": "hangs"}') WHERE (host, peer) = ('n08', 'n01')$$), '1|1',
    'a pair counts its hangs');
SELECT count(put('one hang', nccl(hosts, CASE WHEN hosts = '{2,5}' THEN NULL ELSE 1 END) || nccl(hosts, NULL, 'sendrecv'))) FROM pairs \gset
SELECT is(named('one hang'), 'link n02 n05 failed 1/2', 'a test that hangs for everyone counts against nobody');
SELECT put('one hang', nccl('{2,5}', 1), day => 2) \gset
SELECT is(named('one hang'), '', 'a pass on a later day clears a hang');
SELECT count(put('flaky', nccl(ARRAY[a], CASE WHEN a = 3 AND day % 2 = 1 THEN NULL ELSE 1 END), day => day))
FROM generate_series(1, 6) AS a, generate_series(1, 6) AS day \gset
SELECT is(named('flaky'), 'host n03 failed 3/6', 'one pass does not clear a node that hangs every other night');

-- Repairs
SELECT put('both', nccl('{5,6}', 1), day => 2), put('both', nccl('{1,3}', 0.7), day => 2) \gset
SELECT is(named('both'), 'host n03 0.7', 'a link that was mended is no longer named, and a node that was not still is');
SELECT put('both', nccl('{3,4}', 1), day => 3) \gset
SELECT is(named('both'), '', 'one good test clears a mended node, and its old results are not laid on its links');
SELECT count(put('healthy', nccl(ARRAY[2, b], 0.6), day => b)) FROM generate_series(3, 5) AS b \gset
SELECT is(named('healthy'), 'host n02 0.6', 'a node that has turned slow is judged by its latest tests');

-- Where hosts are named
CREATE FUNCTION stream(speed float8) RETURNS text
RETURN lines('STREAM version $Revision: 5.10 $', 'Function    Best Rate MB/s  Avg time     Min time     Max time',
    format('Triad: %s 0.010500 0.010000 0.011000', round((24000 * speed * noise())::numeric, 1)), 'Solution Validates: avg error less than 1e-13');
CREATE VIEW singles AS SELECT a, stream(CASE a WHEN 2 THEN 0.8 ELSE 1 END) AS log FROM generate_series(1, 6) AS a;
SELECT count(put('label', log, labels => jsonb_build_object('host', 'box-' || chr(96 + a)), day => a)),
    count(put('folder', log, format('host=%s/stream.log', chr(96 + a)))),
    count(put('path', log, format('fleet/gpu-0%s/stream.log', a))),
    count(put('stem', log, format('stream_node%s.log', a))),
    count(put('testbed', log, labels => jsonb_build_object('testbed', 'rig' || a))),
    count(put('settings', log, format('sweep/threads%s.log', a)))
FROM singles \gset
SELECT put('pdsh', string_agg(format(E'cn%s: %s\n', a, line), '' ORDER BY n, a))
FROM singles, string_to_table(log, E'\n') WITH ORDINALITY AS l (line, n) \gset
SELECT is(named(suite), expected, 'hosts are found in: ' || suite)
FROM (VALUES ('label', 'host box-b 0.8'), ('folder', 'host b 0.8'), ('path', 'host gpu-02 0.8'), ('stem', 'host node2 0.8'),
             ('testbed', 'host rig2 0.8'), ('pdsh', 'host cn2 0.8')) AS cases (suite, expected);
SELECT is(named('settings'), '', 'the points of a sweep are not taken for hosts');

SELECT count(put('peer', stream(CASE WHEN hosts = '{2,3}' THEN 0.5 ELSE 1 END), format('peer=%s/node%s.log', 'node' || hosts[2], hosts[1])))
FROM pairs \gset
SELECT is(named('peer'), 'link node2 node3 0.5', 'a log may name one end of a link, and a label the other');

-- Devices
INSERT INTO benchlog_import (suite, source_file, benchmark, params, metric, better, value, context)
SELECT suite, host(a), 'gemm', jsonb_build_object(key, i), 'flops', 'higher',
    noise() * CASE WHEN (a, i) = (2, 3) THEN 0.8 WHEN a = 4 THEN 0.7 WHEN i = 0 THEN 0.9 ELSE 1 END, jsonb_build_object('hosts', ARRAY[host(a)])
FROM generate_series(1, 8) AS a, generate_series(0, 3) AS i, (VALUES ('gpus', 'gpu'), ('ranks', 'rank')) AS kinds (suite, key);
SELECT is(named('gpus'), 'host n04 0.7 / gpu n02 gpu 3 0.8',
    'one slow GPU is named, a host with all slow is one row, and a slot that is slower everywhere is none');
SELECT is(named('ranks'), 'host n04 0.7 / rank n02 rank 3 0.8', 'ranks are compared like GPUs');

INSERT INTO benchlog_import (suite, source_file, benchmark, params, metric, better, value, context)
SELECT 'two hosts', host(a), 'copy', jsonb_build_object('gpu', i), 'rate', 'higher',
    noise() * CASE WHEN i < 2 THEN 0.3 WHEN (a, i) = (2, 5) THEN 0.8 ELSE 1 END, jsonb_build_object('hosts', ARRAY[host(a)])
FROM generate_series(1, 2) AS a, generate_series(0, 7) AS i;
SELECT is(named('two hosts'), 'gpu n02 gpu 5 0.8', 'two hosts are enough to show that a slot is slow by design');

INSERT INTO benchlog_import (suite, benchmark, params, metric, better, value)
SELECT 'no host', 'burn', jsonb_build_object('gpu', i), 'time', 'lower', noise() / CASE i WHEN 5 THEN 0.8 ELSE 1 END FROM generate_series(0, 7) AS i;
SELECT is(named('no host'), 'gpu gpu 5 0.8', 'GPUs are compared where the host is unknown, and a longer time is a lower ratio');

INSERT INTO benchlog_import (suite, format, benchmark, params, metric, better, value, context)
SELECT 'matrix', 'nvbandwidth_text', 'device_to_device_memcpy_read_ce', jsonb_build_object('row', a, 'column', b), 'bandwidth', 'higher',
    noise() * CASE WHEN 6 IN (a, b) THEN 0.5 WHEN (a, b) = (1, 2) THEN 0.7 ELSE 1 END, '{"hosts": ["dgx1"]}'
FROM generate_series(0, 7) AS a, generate_series(0, 7) AS b WHERE a <> b;
SELECT is(named('matrix'), 'gpu dgx1 gpu 6 0.5 / link dgx1 dgx1 gpu 1, gpu 2 0.7', 'a matrix of GPUs tells a GPU from a link');

INSERT INTO benchlog_import (suite, source_file, benchmark, metric, better, value, context)
SELECT 'odd', host(a::integer), 'odd', 'rate', 'higher', value, jsonb_build_object('hosts', ARRAY[host(a::integer)])
FROM unnest('{1e300, 1.01e300, 0.99e300, 1e300, 0, NaN, Infinity, -1}'::float8[]) WITH ORDINALITY AS v (value, a);
SELECT is(named('odd'), 'host n05 0.0', 'a rate of 0 is the slowest, and other values that are no speeds are left out');

-- Many hosts or ranks in one log
INSERT INTO benchlog_import (suite, benchmark, metric, better, value, context)
SELECT 'one statement', 'copy', 'rate', 'higher', noise() * CASE a WHEN 3 THEN 0.5 ELSE 1 END, jsonb_build_object('hosts', ARRAY[host(a)])
FROM generate_series(1, 6) AS a;
SELECT is(named('one statement'), 'host n03 0.5', 'the figures of different hosts are not merged as repeats');

SELECT FROM benchlog_ingest(write_file(:'dir' || '/copy.csv', lines('host,bandwidth (GB/s)', 'a,100.1', 'b,99.2', 'c,70.3', 'd,100.4')),
                            '{"suite": "csv"}', 'table');
SELECT is(named('csv'), 'host c 0.7', 'a table may have a row for each host');

SELECT put('straggler', string_agg(format(E'%s: completed step: %s, seconds: 1.000, TFLOP/s/device: %s, loss: 2.000\n', rank, step,
    round((200 * noise() * CASE rank WHEN 0 THEN 0.8 ELSE 1 END)::numeric, 3)), '' ORDER BY step, rank))
FROM generate_series(0, 9) AS step, generate_series(0, 7) AS rank \gset
SELECT is(named('straggler'), 'rank rank 0 0.8', 'a rank that lags in its steps is named, even the first');
