-- Finding the hosts, links and GPUs that are worse than their peers

CREATE FUNCTION benchlog_internal.fleet_ratios(wanted jsonb)
RETURNS TABLE (hosts jsonb, ratio float8, failed boolean, result benchlog_results, expected float8)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH results AS (
        SELECT r, r.* FROM benchlog_results AS r
        WHERE NOT excluded AND jsonb_typeof(context -> 'hosts') = 'array' AND (better IS NOT NULL OR status <> 'ok')
            AND params || labels || jsonb_build_object('suite', suite, 'testbed', testbed, 'format', format, 'benchmark', benchmark, 'metric', metric) @> wanted
    ), levels AS (
        SELECT series_id, percentile_cont(0.5) WITHIN GROUP (ORDER BY value) AS level
        FROM results WHERE status = 'ok' AND value > 0 GROUP BY 1
    )
    SELECT context -> 'hosts',
        CASE WHEN status = 'ok' AND value > 0 THEN CASE better WHEN 'higher' THEN value / level ELSE level / value END END,
        status <> 'ok', r, level
    FROM results LEFT JOIN levels USING (series_id);
END;
COMMENT ON FUNCTION benchlog_internal.fleet_ratios IS 'each result against the median of its series';

CREATE FUNCTION benchlog_outliers(labels jsonb DEFAULT '{}')
RETURNS TABLE (host text, peer text, ratio float8, failures integer, tests integer, kind text, device text,
    benchmark text, params jsonb, metric text, value float8, expected float8, unit text,
    "time" timestamptz, suite text, source_file text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT ON (median, host) host, NULL::text, median, failures, tests, 'host', NULL::text,
        (result).benchmark, (result).params, (result).metric, (result).value, expected, (result).unit,
        (result)."time", (result).suite, (result).source_file
    FROM (
        SELECT host, percentile_cont(0.5) WITHIN GROUP (ORDER BY ratio) AS median,
            count(DISTINCT (result).source_id) FILTER (WHERE failed)::integer AS failures, count(DISTINCT (result).source_id)::integer AS tests
        FROM benchlog_internal.fleet_ratios(labels), jsonb_array_elements_text(hosts) AS host GROUP BY 1
    ) AS hosts JOIN benchlog_internal.fleet_ratios(labels) AS r ON r.hosts ? host
    WHERE median < 0.92 OR failures * 2 > tests
    ORDER BY median, host, ratio;
END;
COMMENT ON FUNCTION benchlog_outliers IS 'the hosts, links, GPUs and ranks that are slower than their peers on equal work, or fail more';

CREATE FUNCTION benchlog_host_pairs(labels jsonb DEFAULT '{}')
RETURNS TABLE (host text, peer text, ratio float8, failures integer, tests integer)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT hosts ->> side, hosts ->> (1 - side), percentile_cont(0.5) WITHIN GROUP (ORDER BY ratio),
        count(DISTINCT (result).source_id) FILTER (WHERE failed)::integer, count(DISTINCT (result).source_id)::integer
    FROM benchlog_internal.fleet_ratios(labels), generate_series(0, 1) AS side
    WHERE jsonb_array_length(hosts) = 2 GROUP BY 1, 2 ORDER BY 1, 2;
END;
COMMENT ON FUNCTION benchlog_host_pairs IS 'each tested pair of hosts, both ways round, with its speed over that of the usual pair';
