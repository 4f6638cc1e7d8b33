-- The hosts and ranks that stand before a log's lines.
CREATE FUNCTION mixed(log text, VARIADIC hosts text[]) RETURNS text
RETURN (SELECT string_agg(host || ': ' || line || E'\n', '' ORDER BY n, host)
        FROM string_to_table(rtrim(log, E'\n'), E'\n') WITH ORDINALITY AS l (line, n), unnest(hosts) AS host);

CREATE TABLE logs AS
SELECT format || '/' || file AS name, pg_read_file(concat_ws('/', :'fixtures', format, file)) AS log
FROM unnest('{stream, osu, hpl, gpu_burn, perftest, fio_text, fio_json, sysbench, nccl_tests, nvbandwidth_text, mdtest}'::text[]) AS format,
    pg_ls_dir(:'fixtures' || '/' || format) AS file;

SELECT is(ARRAY(SELECT (benchmark, params, metric, value, status)::text FROM benchlog_parse(mixed(log, 'rig1', 'rig2', 'rig3')) ORDER BY 1),
          ARRAY(SELECT (benchmark, params, metric, value, status)::text FROM benchlog_parse(log), generate_series(1, 3) ORDER BY 1),
          name || ' from three hosts, line by line in turn, gives the figures of each')
FROM logs;

SELECT log AS stream FROM logs WHERE name LIKE 'stream/%' ORDER BY name LIMIT 1 \gset
SELECT is(shown($$SELECT context -> 'hosts' ->> 0, run_in_file, line, status FROM benchlog_parse($1)
                  WHERE benchmark = 'Copy' AND metric = 'rate'$$,
                regexp_replace(mixed(:'stream', 'rig1', 'rig2'), 'rig1: (Triad|Solution)[^\n]*\n', '', 'g')),
    'rig1|1|21|incomplete / rig2|2|22|ok', 'each host has its own run, status and true line numbers');
SELECT is(shown($$SELECT DISTINCT context -> 'hosts' FROM benchlog_parse($1, source_file => 'node07.log')$$, mixed(:'stream', 'rig1')),
    '["rig1"]', 'a lone host is kept, and wins over the name of the file');
SELECT is(shown($$SELECT DISTINCT context -> 'hosts' FROM benchlog_parse($1, 'stream')$$,
                E'+ pdsh -w rig[1-2] stream\n' || mixed(:'stream', 'rig1', 'rig2') || E'pdsh@head: rig3: ssh exited with exit code 255\n'),
    '["rig1"] / ["rig2"]', 'pdsh''s own lines do no harm, and the format may be named');

SELECT pg_read_file(:'fixtures' || '/megatron/pretrain.log') AS megatron \gset
SELECT is(shown('SELECT params, metric, step, context, status FROM benchlog_parse($1)',
                regexp_replace(regexp_replace(:'megatron', '^', 'worker-0: ', 'gn'), '^worker-0(:.* elapsed time per iteration)', 'worker-1\1', 'gn')),
    shown('SELECT params, metric, step, context, status FROM benchlog_parse($1)', :'megatron'), 'the hosts of one job are read together');

SELECT is(shown($$SELECT context, run_in_file FROM benchlog_parse($1) WHERE metric = 'seconds' AND step = 1$$,
                mixed(lines('completed step: 0, seconds: 1.000, loss: 9.000', 'completed step: 1, seconds: 1.000, loss: 9.000'), VARIADIC writers)),
    expected, 'MaxText''s steps say who wrote them: ' || writers::text)
FROM (VALUES ('{0,1}'::text[], '{}|1 / {"rank": 1}|1'),
             ('{tpu0,tpu1}', '{"hosts": ["tpu0"]}|1 / {"hosts": ["tpu1"]}|1')) AS cases (writers, expected);

SELECT benchlog_define_format('copy', definition => lines('signature copied at', 'metric rate in GB/s, higher',
    'line copied at (?<rate>[\d.]+)', 'line (?<size>\d+): moved at (?<rate>[\d.]+)')) \gset
SELECT is(shown($$SELECT context ->> 'rank' FROM benchlog_parse($1)$$, lines(a || 'copied at 1', b || 'copied at 2')), expected,
    'a rank is read from ' || a)
FROM (VALUES (' 0: ', '12: ', 'null / 12'), ('[1,0]<stdout>:', '[1,5]<stdout>:', 'null / 5'), ('[rank2]:', '[rank3]:', '2 / 3'),
             ('0: [default1]:', '1: [default1]:', '0/1 / 1/1')) AS cases (a, b, expected);
SELECT is(shown($$SELECT context FROM benchlog_parse($1, 'copy')$$, lines('64: moved at 1', '128: moved at 2')), '{} / {}',
    'a number that the format reads is no rank');
SELECT is(shown($$SELECT context, status FROM benchlog_parse($1)$$, lines('0: copied at 1', '1: copied at 2', 'Segmentation fault')),
    '{}|ok / {"rank": 1}|ok / {}|failed', 'a job''s death is not laid on the rank that wrote last');
