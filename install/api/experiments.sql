-- Comparing the points of a sweep

-- An experiment that has only failed still has its row, so that a sweep shows where it ends.
CREATE VIEW benchlog_experiments AS
SELECT run_time AS "time", suite, testbed, branch, commit, format, benchmark, params,
    coalesce(jsonb_object_agg(metric, value) FILTER (WHERE value IS NOT NULL), '{}') AS metrics,
    coalesce(jsonb_object_agg(metric, unit) FILTER (WHERE value IS NOT NULL AND unit IS NOT NULL), '{}') AS units,
    CASE WHEN count(value) > 0 THEN 'ok' ELSE min(status) END AS status,
    min(source_file) AS source_file, run_id, place
FROM (
    SELECT run_id, run_time, place, suite, testbed, branch, commit, format, benchmark, params, metric, unit,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (WHERE status = 'ok') AS value,
        min(status) AS status, min(source_file) AS source_file
    FROM benchlog_results
    WHERE NOT excluded
    GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
) AS figures
GROUP BY run_id, run_time, place, suite, testbed, branch, commit, format, benchmark, params;
COMMENT ON VIEW benchlog_experiments IS 'one row per run, benchmark and parameters, with all its figures in metrics';

CREATE FUNCTION benchlog_is_efficient(more float8, less float8) RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C WINDOW IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_is_efficient(float8, float8) IS 'whether no row of the partition beats this one in both figures';

CREATE FUNCTION benchlog_is_efficient(more float8[], less float8[]) RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C WINDOW IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_is_efficient(float8[], float8[]) IS 'whether no row of the partition beats this one in all figures';

CREATE FUNCTION benchlog_is_efficient(more float8, less float8[]) RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C WINDOW IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_is_efficient(float8, float8[]) IS 'whether no row of the partition beats this one in all figures';

CREATE FUNCTION benchlog_is_efficient(more float8[], less float8) RETURNS boolean
AS 'MODULE_PATHNAME' LANGUAGE C WINDOW IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_is_efficient(float8[], float8) IS 'whether no row of the partition beats this one in all figures';
