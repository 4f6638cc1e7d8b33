-- What other programs, and a cut at any byte, do to each of the core formats.
CREATE TABLE logs AS
SELECT file, substring(file, '^maxtext_training|^gpu_perf|^[a-z]+') AS format,
    pg_read_file(:'fixtures' || '/core/' || file) AS log
FROM pg_ls_dir(:'fixtures' || '/core') AS file;

CREATE FUNCTION parsed(format text, log text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    result jsonb;
BEGIN
    EXECUTE format($q$SELECT jsonb_agg(jsonb_strip_nulls(to_jsonb(r)) - '{line,rank,raw_output}'::text[])
                      FROM parse_%s($1) AS r$q$, format) INTO result USING log;
    RETURN coalesce(result, '[]');
END $$;

SELECT isnt(parsed(format, log), '[]', file || ' has rows') FROM logs;

CREATE VIEW changed AS
SELECT file, format, log, name, regexp_replace(log, '^(?=.)', prefix, 'gn') AS new_log
FROM logs, (VALUES
    ('GitHub Actions', '2026-01-02T03:04:05.1234567Z '),
    ('gh run view', E'bench\tRun it\t2026-01-02T03:04:05.1234567Z '),
    ('Slurm', ' 3: '),
    ('MPI', '[1,0]<stdout>:'),
    ('kubectl', '[pod/bench-0/main] 2026-01-02T03:04:05.123456789Z '),
    ('absl', 'I0102 03:04:05.123456    4242 logger.py:12] '),
    ('Airflow', '[2026-01-02, 03:04:05 UTC] {subprocess.py:93} INFO - '),
    ('logging', '2026-01-02 03:04:05,123 - bench - INFO - '),
    ('Docker', '#12 3.456 '),
    ('Cloud Build', 'Step #1 - "bench": '),
    ('Ray', '(Worker pid=123) '),
    ('syslog', 'Jan  2 03:04:05 host bench[12]: '),
    ('an unknown tag', '[x] '),
    ('colour', E'\x1b[1;32m')
) AS p (name, prefix)
UNION ALL
SELECT file, format, log, 'CRLF', replace(log, E'\n', E'\r\n') FROM logs
UNION ALL
SELECT file, format, log, 'the line ' || noise,
    noise || E'\n' || CASE WHEN file LIKE '%.json' THEN log || noise ELSE replace(log, E'\n', E'\n' || noise || E'\n') END
FROM logs, unnest(ARRAY['done', ' 50%|##  | 1/2', '{"level": "info"}', '[{"a": 1}]', '{', '{"a": 1,',
    '{"dimensions": {"a": "b"}, "metrics": {"c": 1}}', 'latency: 12 ms', 'INFO - throughput: 3 samples/s',
    'Iteration 3, loss = 0.5', '>>> import torch', 'Traceback (most recent call last):']) AS noise
UNION ALL
SELECT file, format, log, 'progress bars', regexp_replace(log, '^(?=.)', E' 50%|##  |\r', 'gn')
FROM logs WHERE file NOT LIKE '%.json';

SELECT is(array_agg(file) FILTER (WHERE parsed(format, new_log) <> parsed(format, log)), NULL,
          'the same rows with ' || name)
FROM changed GROUP BY name;

-- JSON that is cut off is an error, which input.sql tests.
SELECT is(array_agg(bytes) FILTER (WHERE NOT whole @> cut), NULL, 'no cut of ' || file || ' invents a value')
FROM logs, parsed(format, log) AS whole, generate_series(0, length(log)) AS bytes,
    LATERAL (SELECT coalesce(jsonb_agg(r - 'status'), '[]') AS cut
             FROM jsonb_array_elements(parsed(format, left(log, bytes))) AS r) AS c
WHERE file NOT LIKE '%.json'
GROUP BY file;
