-- What the Grafana dashboards share

-- On the way into SQL, Grafana alters double quotes and whatever looks like one of its macros.
CREATE FUNCTION benchlog_to_var(name text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN name COLLATE "C" ~ '^[[:word:]]+([./-][[:word:]]+)*$' THEN name ELSE '~' || encode(convert_to(name, 'UTF8'), 'hex') END;
COMMENT ON FUNCTION benchlog_to_var IS 'a name as a variable''s value: itself if it is plain, else "~" and its hex digits';

CREATE FUNCTION benchlog_from_var(value text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN value ~ '^~([0-9a-f]{2})*$' THEN convert_from(decode(substr(value, 2), 'hex'), 'UTF8') ELSE value END;
COMMENT ON FUNCTION benchlog_from_var IS 'the name that a variable''s value stands for';

CREATE FUNCTION benchlog_var_option(name text) RETURNS TABLE (__text text, __value text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT coalesce(nullif(name, ''), '(none)'), benchlog_to_var(name);
END;
COMMENT ON FUNCTION benchlog_var_option IS 'a name as an entry in a variable''s list';

CREATE FUNCTION benchlog_var_labels(suite text, testbed text, branch text, run_id text) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN jsonb_strip_nulls(jsonb_build_object('suite', benchlog_from_var(suite), 'testbed', benchlog_from_var(testbed),
                                            'branch', benchlog_from_var(branch), 'run_id', nullif(run_id, 'all')));
COMMENT ON FUNCTION benchlog_var_labels IS 'the values of four variables as one side for benchlog_compare';

CREATE FUNCTION benchlog_grafana_unit(unit text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(
    '{"": "short", "s": "s", "B": "decbytes", "B/s": "Bps", "W": "watt", "J": "joule", "%": "percent",
      "FLOP/s": "flops", "ops/s": "ops"}'::jsonb ->> coalesce(unit, ''),
    'count:' || unit);
COMMENT ON FUNCTION benchlog_grafana_unit IS 'Grafana''s id for a unit';

CREATE VIEW benchlog_branch_series AS
SELECT series_id, suite, testbed, branch, format, benchmark, params, metric, unit, scored,
    (SELECT "time" FROM benchlog_run WHERE run_id = last_run.run_id) AS last_run_at
FROM benchlog_series JOIN benchlog_internal.last_run USING (series_id);
COMMENT ON VIEW benchlog_branch_series IS 'the series that have a good result on each branch';

CREATE FUNCTION benchlog_params_text(params jsonb) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT string_agg(concat(key, '=', value), ' ' ORDER BY key) FROM jsonb_each_text(params));
COMMENT ON FUNCTION benchlog_params_text IS 'parameters as "key=value key=value"';

-- Grafana merges lines of equal name, so the id settles a tie.
CREATE FUNCTION benchlog_series_names(series_ids integer[]) RETURNS TABLE (series_id integer, name text)
LANGUAGE sql STABLE STRICT PARALLEL SAFE ROWS 5
BEGIN ATOMIC
    WITH chosen AS (
        SELECT *, count(*) OVER (PARTITION BY metric) AS peers FROM benchlog_series WHERE series_id = ANY (series_ids)
    ), words AS (
        SELECT series_id, place, word, count(*) OVER (PARTITION BY metric, place, word) < peers AS differs
        FROM chosen, LATERAL (
            VALUES (1, benchmark), (2, suite), (3, testbed), (4, format)
            UNION ALL SELECT 5, concat(key, '=', value) FROM jsonb_each_text(params)
        ) AS traits (place, word)
    ), named AS (
        SELECT series_id, metric, coalesce(name, benchmark) AS name
        FROM chosen LEFT JOIN (
            SELECT series_id, string_agg(word, ' ' ORDER BY place, word) AS name
            FROM words WHERE differs AND word <> '' GROUP BY series_id
        ) AS differences USING (series_id)
    )
    SELECT series_id, CASE WHEN count(*) OVER (PARTITION BY metric, name) > 1 THEN name || ' #' || series_id ELSE name END
    FROM named;
END;
COMMENT ON FUNCTION benchlog_series_names IS 'names each series by what sets it apart from the others of its metric';

-- Results are indexed by part and not by time, so the range of parts spares reading a series' whole past.
CREATE FUNCTION benchlog_history(series_ids integer[], on_branch text, since timestamptz, until timestamptz)
RETURNS TABLE ("time" timestamptz, series_id integer, value float8) LANGUAGE sql STABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    WITH chosen AS (
        SELECT suite, testbed, array_agg(series_id) AS ids FROM benchlog_series WHERE series_id = ANY (series_ids)
        GROUP BY suite, testbed
    ), parts AS (
        SELECT suite, testbed, part_id, run."time"
        FROM chosen JOIN benchlog_run AS run USING (suite, testbed) JOIN benchlog_part USING (run_id)
        WHERE branch = on_branch AND run."time" BETWEEN since AND until AND NOT excluded
    ), ranges AS (
        SELECT suite, testbed, min(part_id) AS first_part, max(part_id) AS last_part FROM parts GROUP BY suite, testbed
    ), results AS (
        SELECT result.* FROM chosen JOIN ranges USING (suite, testbed), unnest(ids) AS id, LATERAL (
            SELECT part_id, series_id, value FROM benchlog_result
            WHERE series_id = id AND part_id BETWEEN first_part AND last_part AND status = 'ok' OFFSET 0
        ) AS result
    )
    -- A full join is never a nested loop, however few rows the planner expects.
    SELECT "time", series_id, (benchlog_median(array_agg(value))).median
    FROM (SELECT * FROM results FULL JOIN parts USING (part_id) OFFSET 0) AS joined
    WHERE "time" IS NOT NULL AND series_id IS NOT NULL
    GROUP BY "time", series_id;
END;
COMMENT ON FUNCTION benchlog_history IS 'the median of each series'' good results at the time of each run in a range';

CREATE FUNCTION benchlog_series_link(series integer, branch text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT format('var-suite=%s&var-testbed=%s&var-branch=%s&var-benchmark=%s&var-metric=%s&var-unit=%s&var-series=%s',
        benchlog_to_var(suite), benchlog_to_var(testbed), benchlog_to_var(branch), benchlog_to_var(benchmark),
        benchlog_to_var(metric), benchlog_to_var(unit), series_id)
    FROM benchlog_series WHERE series_id = series);
COMMENT ON FUNCTION benchlog_series_link IS 'the query string that opens the dashboard "Series" on one series';

-- Grafana reads an annotation's text as HTML.
CREATE FUNCTION benchlog_annotations(series_ids integer[], on_branch text)
RETURNS TABLE ("time" timestamptz, text text, tags text, direction text) LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT "time", replace(replace(plain, '&', '&amp;'), '<', '&lt;'), direction || ',' || status, direction
    FROM benchlog_changes JOIN benchlog_series_names(series_ids) USING (series_id),
        concat(name, ': ', metric, ' from ', benchlog_pretty(level_before, unit), ' to ',
               benchlog_pretty(level_after, unit), ' at ' || first_bad_commit) AS plain
    WHERE series_id = ANY (series_ids) AND branch = on_branch;
END;
COMMENT ON FUNCTION benchlog_annotations IS 'the changes of some series, as Grafana''s annotations';
