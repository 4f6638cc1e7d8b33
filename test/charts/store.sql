-- nights() stores 40 nights of a time in seconds, which is a quarter longer from the 31st on.
CREATE FUNCTION nights(suite text, testbed text, branch text, benchmark text, metric text DEFAULT 'time',
                       unit text DEFAULT 's', params jsonb DEFAULT '{}')
RETURNS void LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO benchlog_import (suite, testbed, branch, benchmark, metric, unit, params, better, "time", commit, value)
    SELECT suite, testbed, branch, benchmark, metric, unit, params, 'lower',
        timestamptz '2024-01-01 00:00+00' + night * interval '24 hours', 'c' || night,
        CASE WHEN night < 30 THEN 0.2 ELSE 0.25 END + (night * 7 % 5 - 2) * 0.0002
    FROM generate_series(0, 39) AS night;
END;

-- result() is a TorchBench result file in which every test takes the same time.
CREATE FUNCTION result(version text, seconds float8, devices text[] DEFAULT '{cpu,cuda}') RETURNS text
RETURN (SELECT json_build_object('machine_info', json_build_object('pytorch_version', version), 'benchmarks',
            json_agg(json_build_object('name', format('test_%s[alexnet-%s-eager]', test, device),
                                       'stats', json_build_object('mean', seconds, 'median', seconds))))
        FROM unnest('{train,eval}'::text[]) AS test, unnest(devices) AS device)::text;
