-- What the Grafana dashboards share
--
-- Panels read only views, and call only functions that read nothing, so that postgres_fdw can stand in for the store.

-- On the way into SQL, Grafana alters double quotes and whatever looks like one of its macros.
CREATE FUNCTION benchlog_to_var(name text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN name COLLATE "C" ~ '^[[:word:]]+([./-][[:word:]]+)*$' THEN name ELSE '~' || encode(convert_to(name, 'UTF8'), 'hex') END;
COMMENT ON FUNCTION benchlog_to_var IS 'a name as a variable''s value: itself if it is plain, else "~" and its hex digits';

-- A database's encoding never changes. Being immutable makes a call a constant, which postgres_fdw sends to the server.
CREATE FUNCTION benchlog_from_var(value text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN value ~ '^~([0-9a-f]{2})*$' THEN convert_from(decode(substr(value, 2), 'hex'), 'UTF8') ELSE value END;
COMMENT ON FUNCTION benchlog_from_var IS 'the name that a variable''s value stands for';

CREATE FUNCTION benchlog_from_vars(VARIADIC chosen text[]) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(SELECT benchlog_from_var(value) FROM unnest(chosen) AS value);
COMMENT ON FUNCTION benchlog_from_vars IS 'the names that the values of a multi-value variable stand for';

CREATE FUNCTION benchlog_var_ids(VARIADIC chosen text[]) RETURNS bigint[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(SELECT value::bigint FROM unnest(chosen) AS value WHERE value ~ '^[0-9]{1,18}$');
COMMENT ON FUNCTION benchlog_var_ids IS 'the ids among the values of a variable';

CREATE FUNCTION benchlog_var_option(name text) RETURNS TABLE (__text text, __value text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT coalesce(nullif(name, ''), '(none)'), benchlog_to_var(name);
END;
COMMENT ON FUNCTION benchlog_var_option IS 'a name as an entry in a variable''s list';

-- Some versions of Grafana fail on a variable's query that gives no row.
CREATE FUNCTION benchlog_var_menu(entries text[]) RETURNS TABLE (__text text, __value text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT coalesce(min(entries[n][2]), __text), __value
    FROM generate_series(1, coalesce(array_length(entries, 1), 1)) AS n,
        benchlog_var_option(coalesce(entries[n], entries[n][1], ''))
    GROUP BY __text, __value ORDER BY min(n);
END;
COMMENT ON FUNCTION benchlog_var_menu IS 'names, or pairs of name and text, as a variable''s list: each once, and never empty';

CREATE FUNCTION benchlog_var_labels(suite text, testbed text, branch text, run_id text) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN jsonb_strip_nulls(jsonb_build_object('suite', benchlog_from_var(suite), 'testbed', benchlog_from_var(testbed),
                                            'branch', benchlog_from_var(branch), 'run_id', nullif(run_id, 'all')));
COMMENT ON FUNCTION benchlog_var_labels IS 'the values of four variables as one side for benchlog_compare';

CREATE FUNCTION benchlog_ratio(change float8) RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN benchlog_internal.fold(change);
COMMENT ON FUNCTION benchlog_ratio IS 'a relative change as the greater value over the smaller, so that halving ranks with doubling';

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

CREATE FUNCTION benchlog_shared_params(params jsonb[]) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(SELECT key FROM unnest(params) AS own, jsonb_each(own) GROUP BY key, value HAVING count(*) = cardinality(params));
COMMENT ON FUNCTION benchlog_shared_params IS 'the names of the parameters that have one value in all of these';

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

CREATE VIEW benchlog_named_series AS
SELECT series_id, suite, benchmark, metric, name
FROM (SELECT suite, benchmark, metric, array_agg(series_id) AS ids FROM benchlog_series GROUP BY suite, benchmark, metric) AS peers,
    benchlog_series_names(ids);
COMMENT ON VIEW benchlog_named_series IS 'what sets each series apart from the others of its suite, benchmark and metric';

-- A lookup for each run in a range spares reading a series' whole past.
CREATE VIEW benchlog_points AS
SELECT place, "time", series_id, suite, testbed, branch, commit, format, benchmark, params, metric, point.value, run_id
FROM benchlog_series AS series JOIN benchlog_run AS run USING (suite, testbed), LATERAL (
    SELECT value FROM benchlog_run_values AS v WHERE (v.run_id, v.series_id) = (run.run_id, series.series_id) OFFSET 0
) AS point
WHERE NOT excluded;
COMMENT ON VIEW benchlog_points IS 'the median of a series'' good results in each run, for drawing a few series';

CREATE FUNCTION benchlog_history(series_ids integer[], on_branch text, since timestamptz, until timestamptz)
RETURNS TABLE ("time" timestamptz, series_id integer, value float8) LANGUAGE sql STABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
    SELECT "time", series_id, (benchlog_median(array_agg(value))).median FROM benchlog_points
    WHERE series_id = ANY (series_ids) AND branch = on_branch AND "time" BETWEEN since AND until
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

-- The range of the dashboard that holds a link need not reach the series' runs, so the link has its own.
CREATE VIEW benchlog_series_links AS
SELECT series_id, suite, branch, format('%s&from=%s&to=%s', benchlog_series_link(series_id, branch),
    round(1000 * extract(epoch FROM first_place)) - 86400000, round(1000 * extract(epoch FROM place)) + 86400000) AS link
FROM benchlog_latest AS latest, LATERAL (
    SELECT min(place) AS first_place FROM benchlog_run AS run
    WHERE (run.suite, run.testbed, run.branch) = (latest.suite, latest.testbed, latest.branch) AND isfinite(place)
) AS line
WHERE isfinite(place);
COMMENT ON VIEW benchlog_series_links IS 'the query string that opens the dashboard "Series" on all of a series'' history';

-- Grafana reads an annotation's text as HTML.
CREATE FUNCTION benchlog_internal.annotation_text(name text, metric text, unit text, before float8, after float8, commit text)
RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN replace(replace(
    concat(name, ': ', metric, ' from ', benchlog_pretty(before, unit), ' to ', benchlog_pretty(after, unit), ' at ' || commit),
    '&', '&amp;'), '<', '&lt;');
COMMENT ON FUNCTION benchlog_internal.annotation_text IS 'a change in words, escaped for HTML';

CREATE VIEW benchlog_named_changes AS
SELECT (SELECT place FROM benchlog_run WHERE run_id = first_bad_run_id) AS place, change_id, series_id, name,
    suite, testbed, branch, format, benchmark, params, metric, unit, level_before, level_after, size, direction, status,
    first_bad_commit, also_changed,
    benchlog_internal.annotation_text(name, metric, unit, level_before, level_after, first_bad_commit) AS text,
    direction || ',' || status AS tags
FROM benchlog_changes JOIN benchlog_named_series USING (suite, benchmark, metric, series_id);
COMMENT ON VIEW benchlog_named_changes IS 'changes in the order of commits, with the text and tags of Grafana''s annotations';

CREATE FUNCTION benchlog_annotations(series_ids integer[], on_branch text)
RETURNS TABLE ("time" timestamptz, text text, tags text, direction text) LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT "time", benchlog_internal.annotation_text(name, metric, unit, level_before, level_after, first_bad_commit),
        direction || ',' || status, direction
    FROM benchlog_changes JOIN benchlog_series_names(series_ids) USING (series_id)
    WHERE series_id = ANY (series_ids) AND branch = on_branch;
END;
COMMENT ON FUNCTION benchlog_annotations IS 'the changes of some series, as Grafana''s annotations';

-- Functions cannot be called through postgres_fdw, but these views of them can be read, a suite at a time.
CREATE VIEW benchlog_fleets AS
SELECT DISTINCT suite FROM benchlog_run JOIN benchlog_part USING (run_id) WHERE NOT excluded AND context ? 'hosts';
COMMENT ON VIEW benchlog_fleets IS 'the suites whose logs name hosts';

CREATE VIEW benchlog_fleet_outliers AS
SELECT fleet.suite, kind, host, peer, device, ratio, failures, tests, benchmark, params, metric, value, expected, unit,
    "time", source_file
FROM benchlog_fleets AS fleet, benchlog_outliers(jsonb_build_object('suite', fleet.suite));
COMMENT ON VIEW benchlog_fleet_outliers IS 'benchlog_outliers for each suite';

CREATE VIEW benchlog_fleet_pairs AS
SELECT fleet.suite, host, peer, ratio, failures, tests
FROM benchlog_fleets AS fleet, benchlog_host_pairs(jsonb_build_object('suite', fleet.suite));
COMMENT ON VIEW benchlog_fleet_pairs IS 'benchlog_host_pairs for each suite';
