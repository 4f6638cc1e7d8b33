-- Finding the hosts, links and GPUs that are worse than their peers. src/fleet/ does the work.

CREATE TYPE benchlog_internal.fleet_result AS (
    series_id integer, part_id bigint, source_id bigint, run_in_file integer, "time" timestamptz, value float8,
    direction integer, has_failed boolean, suite text, testbed text, code text, format text, benchmark text,
    metric text, unit text, source_file text, params jsonb, labels jsonb, context jsonb
);
COMMENT ON TYPE benchlog_internal.fleet_result IS 'a result, with all that may name its hosts and its work';

CREATE TYPE benchlog_internal.finding AS (
    hosts text[], devices text[], is_link boolean, ratio float8, failures integer, tests integer,
    benchmark text, params jsonb, metric text, value float8, expected float8, unit text,
    "time" timestamptz, suite text, source_file text
);
COMMENT ON TYPE benchlog_internal.finding IS 'how some hosts or devices compare with their peers, and a result that shows it';

CREATE FUNCTION benchlog_internal.survey_step(internal, benchlog_internal.fleet_result) RETURNS internal
AS 'MODULE_PATHNAME', 'benchlog_survey_step' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.survey_step IS 'part of outliers_among and pairs_among';

CREATE FUNCTION benchlog_internal.survey_outliers(internal) RETURNS benchlog_internal.finding[]
AS 'MODULE_PATHNAME', 'benchlog_survey_outliers' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.survey_outliers IS 'part of outliers_among';

CREATE FUNCTION benchlog_internal.survey_pairs(internal) RETURNS benchlog_internal.finding[]
AS 'MODULE_PATHNAME', 'benchlog_survey_pairs' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.survey_pairs IS 'part of pairs_among';

CREATE AGGREGATE benchlog_internal.outliers_among(benchlog_internal.fleet_result) (
    STYPE = internal, SFUNC = benchlog_internal.survey_step,
    FINALFUNC = benchlog_internal.survey_outliers, FINALFUNC_MODIFY = READ_WRITE, PARALLEL = SAFE
);
COMMENT ON AGGREGATE benchlog_internal.outliers_among(benchlog_internal.fleet_result) IS 'what is slower than its peers, or fails more';

CREATE AGGREGATE benchlog_internal.pairs_among(benchlog_internal.fleet_result) (
    STYPE = internal, SFUNC = benchlog_internal.survey_step,
    FINALFUNC = benchlog_internal.survey_pairs, FINALFUNC_MODIFY = READ_WRITE, PARALLEL = SAFE
);
COMMENT ON AGGREGATE benchlog_internal.pairs_among(benchlog_internal.fleet_result) IS 'how each pair of hosts compares with the others';

-- A metric that does not count in scores mirrors another, or is no speed. It is compared only if it is asked for.
CREATE FUNCTION benchlog_internal.fleet_results(wanted jsonb) RETURNS SETOF benchlog_internal.fleet_result
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT series_id, part_id, source_id, run_in_file, "time", value,
        CASE WHEN scored OR wanted ? 'metric' THEN CASE r.better WHEN 'higher' THEN 1 WHEN 'lower' THEN -1 END END,
        status <> 'ok', r.suite, r.testbed, concat(branch, ' ', commit), r.format, r.benchmark,
        r.metric, r.unit, source_file, r.params, labels,
        -- Where a log's lines name ranks, those of rank 0 leave it out.
        CASE WHEN ranked.source_id IS NOT NULL AND value IS NOT NULL THEN '{"rank": 0}' || context ELSE context END
    FROM benchlog_results AS r JOIN benchlog_series USING (series_id)
        LEFT JOIN (SELECT DISTINCT source_id FROM benchlog_part WHERE context ? 'rank') AS ranked USING (source_id)
    WHERE NOT excluded AND (scored OR wanted ? 'metric' OR status <> 'ok')
        AND r.suite = coalesce(wanted ->> 'suite', r.suite) AND ((SELECT wanted - 'suite' = '{}') OR NOT EXISTS (
        SELECT FROM jsonb_each_text(wanted - 'suite') AS given (key, text)
        WHERE given.text IS DISTINCT FROM CASE key
            WHEN 'testbed' THEN r.testbed WHEN 'branch' THEN branch WHEN 'commit' THEN commit
            WHEN 'format' THEN r.format WHEN 'benchmark' THEN r.benchmark
            -- A run that hangs has no metric or size to be chosen by.
            WHEN 'metric' THEN CASE WHEN value IS NULL THEN given.text ELSE r.metric END
            WHEN 'size' THEN coalesce(r.params ->> key, labels ->> key, CASE WHEN value IS NULL THEN given.text END)
            ELSE coalesce(r.params ->> key, labels ->> key, context ->> key) END));
END;
COMMENT ON FUNCTION benchlog_internal.fleet_results IS 'the speeds and failures that have these labels, parameters or context';

CREATE FUNCTION benchlog_outliers(labels jsonb DEFAULT '{}')
RETURNS TABLE (host text, peer text, ratio float8, failures integer, tests integer, kind text, device text,
    benchmark text, params jsonb, metric text, value float8, expected float8, unit text,
    "time" timestamptz, suite text, source_file text)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 10 SET jit = off
BEGIN ATOMIC
    SELECT CASE WHEN is_link THEN hosts[1] ELSE nullif(array_to_string(hosts, ','), '') END,
        CASE WHEN is_link THEN hosts[cardinality(hosts)] END, ratio, failures, tests,
        CASE WHEN is_link THEN 'link' WHEN cardinality(hosts) > 1 OR cardinality(devices) > 1 THEN 'group'
            ELSE coalesce(split_part(devices[1], ' ', 1), 'host') END,
        nullif(array_to_string(devices, ', '), ''),
        benchmark, params, metric, value, expected, unit, "time", suite, source_file
    FROM unnest((SELECT benchlog_internal.outliers_among(result) FROM benchlog_internal.fleet_results(labels) AS result))
    ORDER BY coalesce(ratio, 1) * (tests - failures) / tests, failures DESC, hosts, devices;
END;
COMMENT ON FUNCTION benchlog_outliers IS 'the hosts, links, GPUs and ranks that are slower than their peers on equal work, or fail more';

CREATE FUNCTION benchlog_host_pairs(labels jsonb DEFAULT '{}')
RETURNS TABLE (host text, peer text, ratio float8, failures integer, tests integer)
LANGUAGE sql STABLE PARALLEL SAFE SET jit = off
BEGIN ATOMIC
    SELECT hosts[side], hosts[3 - side], ratio, failures, tests
    FROM unnest((SELECT benchlog_internal.pairs_among(result) FROM benchlog_internal.fleet_results(labels) AS result)),
        generate_series(1, 2) AS side
    ORDER BY 1, 2;
END;
COMMENT ON FUNCTION benchlog_host_pairs IS 'each tested pair of hosts, both ways round, with its speed over that of the usual pair';
