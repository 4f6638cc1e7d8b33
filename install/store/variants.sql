-- Telling experiments apart by their logs' paths, and keeping one together whose measured settings wander

CREATE TABLE benchlog_internal.variant (
    ending_hash bigint,
    suite text,
    variant text NOT NULL,
    PRIMARY KEY (ending_hash, suite)
);
COMMENT ON TABLE benchlog_internal.variant IS 'the variant of the logs whose paths end in a certain way';
SELECT pg_extension_config_dump('benchlog_internal.variant', '');

CREATE FUNCTION benchlog_internal.path_endings(source_file text) RETURNS text[]
AS 'MODULE_PATHNAME', 'benchlog_path_endings' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.path_endings IS 'a path without dates, counters, jobs and hosts, and each of its shorter endings';

CREATE FUNCTION benchlog_internal.path_differences(kinds text[]) RETURNS TABLE (variant text, ending text)
AS 'MODULE_PATHNAME', 'benchlog_path_differences' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 2;
COMMENT ON FUNCTION benchlog_internal.path_differences IS 'the words that set each path apart, and its ending from there on';

-- A path pattern may name the difference, so what was found without it does not hold with it.
CREATE FUNCTION benchlog_internal.ending_hash(ending text, path_pattern text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended(ending, hashtextextended(coalesce(path_pattern, ''), 0));
COMMENT ON FUNCTION benchlog_internal.ending_hash IS 'the key of benchlog_internal.variant';

CREATE FUNCTION benchlog_internal.apply_variants(part_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    due record;
BEGIN
    FOR due IN
        SELECT found.variant, array_agg(part_id) AS part_ids
        FROM (
            SELECT source_id, coalesce(labels ->> 'suite', '') AS suite, variant, array_agg(part_id) AS ids
            FROM @extschema@.benchlog_part
            WHERE part_id = ANY (part_ids) AND EXISTS (SELECT FROM benchlog_internal.variant) GROUP BY 1, 2, 3
        ) AS parts, LATERAL (
            SELECT known.variant
            FROM @extschema@.benchlog_source, unnest(benchlog_internal.path_endings(source_file)) WITH ORDINALITY AS e (ending, n),
                LATERAL (SELECT * FROM benchlog_internal.variant
                         WHERE (ending_hash, suite) = (benchlog_internal.ending_hash(ending, path_pattern), parts.suite) OFFSET 0) AS known
            WHERE source_id = parts.source_id AND status <> 'imported' ORDER BY n LIMIT 1
        ) AS found, unnest(ids) AS part_id
        WHERE found.variant IS DISTINCT FROM parts.variant
        GROUP BY found.variant ORDER BY found.variant
    LOOP
        PERFORM benchlog_internal.move_results(due.part_ids, due.variant);
        UPDATE @extschema@.benchlog_part SET variant = due.variant WHERE part_id = ANY (due.part_ids);
    END LOOP;
END $$;
COMMENT ON FUNCTION benchlog_internal.apply_variants IS 'moves these parts to the series of the variants that their paths are known to have';

-- The paths of logs that give one series in one run, or would but for their variants.
CREATE FUNCTION benchlog_internal.rival_paths(part_ids bigint[]) RETURNS TABLE (suite text, path_pattern text, paths text[])
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH parts AS MATERIALIZED (
        SELECT * FROM (
            SELECT run_id, part.*, source.*, bool_or(variant IS NOT NULL) OVER whole_run AS has_variants,
                min(path) OVER whole_run <> max(path) OVER whole_run AS has_others
            FROM (SELECT DISTINCT run_id FROM benchlog_part WHERE part_id = ANY (part_ids)) AS run,
                LATERAL (
                    SELECT part_id, source_id, variant, coalesce(labels ->> 'suite', '') AS suite,
                        min(source_id) OVER () <> max(source_id) OVER () AS has_logs
                    FROM benchlog_part WHERE run_id = run.run_id
                ) AS part, LATERAL (
                    SELECT (benchlog_internal.path_endings(source_file))[1] COLLATE "C" AS path, path_pattern FROM benchlog_source
                    WHERE has_logs AND source_id = part.source_id AND status <> 'imported' OFFSET 0
                ) AS source
            WHERE path IS NOT NULL
            WINDOW whole_run AS (PARTITION BY run_id)
        ) AS all_parts WHERE has_others
    )
    SELECT DISTINCT suite, path_pattern, array_agg(DISTINCT path) COLLATE "default"
    FROM parts, benchlog_internal.results_of(parts.part_id) AS result
    GROUP BY suite, path_pattern, run_id, CASE WHEN has_variants THEN (
        SELECT benchlog_internal.series_key(format, benchmark, params - 'variant', metric, unit)
        FROM benchlog_series WHERE series_id = result.series_id) ELSE series_id END
    HAVING min(path) <> max(path) AND count(DISTINCT path) > count(DISTINCT coalesce(variant, '')) - bool_or(variant IS NULL)::integer;
END;
COMMENT ON FUNCTION benchlog_internal.rival_paths IS 'the sets of paths, in the runs of these parts, that still need telling apart';

CREATE FUNCTION benchlog_internal.find_variants(part_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    suites text[];
    variants text[];
BEGIN
    WITH added AS (
        INSERT INTO benchlog_internal.variant
        SELECT benchlog_internal.ending_hash(ending, path_pattern), suite, variant
        FROM benchlog_internal.rival_paths(part_ids), benchlog_internal.path_differences(paths)
        ORDER BY length(variant) DESC, variant
        ON CONFLICT DO NOTHING RETURNING suite, variant
    )
    SELECT array_agg(DISTINCT suite), array_agg(DISTINCT variant) INTO suites, variants FROM added;
    IF suites IS NULL THEN
        RETURN;
    END IF;

    RAISE WARNING 'only their paths tell some logs of one run apart, so their results get the parameter "variant": %',
        array_to_string(variants[:8] || CASE WHEN cardinality(variants) > 8 THEN '...' END, ', ')
        USING DETAIL = 'Otherwise they would count as repeats of one benchmark. Earlier and later logs under such paths get it too.',
            HINT = format('To name it, give benchlog_reparse and later loads a path pattern such as (?<setting>%s).', (
                SELECT string_agg(regexp_replace(variant, '([^[:alnum:]_/-])', E'\\\\\\1', 'g'), '|' ORDER BY length(variant) DESC, variant)
                FROM unnest(variants[:8]) AS variant));
    PERFORM benchlog_internal.apply_variants(ARRAY(
        SELECT part_id FROM @extschema@.benchlog_run JOIN @extschema@.benchlog_part USING (run_id) WHERE suite = ANY (suites)));
END $$;
COMMENT ON FUNCTION benchlog_internal.find_variants IS 'divides the series that logs with different paths share within a run';

-- A format rounds a measured stand-in for a setting, and puts the true figure into context -> 'measured'.
-- Two whole numbers are settings after all.
CREATE FUNCTION benchlog_internal.join_wandering_series(part_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH new AS MATERIALIZED (
        SELECT part_id, context -> 'measured' AS measured, series.*
        FROM benchlog_part AS part,
            benchlog_internal.series_of(ARRAY[part_id]) AS result (series_id),
            LATERAL (SELECT * FROM benchlog_series WHERE series_id = result.series_id OFFSET 0) AS series
        WHERE part_id = ANY (part_ids) AND jsonb_typeof(context -> 'measured') = 'object'
            AND NOT benchlog_internal.has_history(series.series_id)
    ), kin AS MATERIALIZED (
        SELECT series_id, array_agg(series_id) OVER (
            PARTITION BY suite, testbed, format, benchmark, metric, unit,
                params - ARRAY(SELECT DISTINCT jsonb_object_keys(measured) FROM new)
            ORDER BY series_id ROWS BETWEEN 100 PRECEDING AND 1 PRECEDING) AS older_ids
        FROM (SELECT DISTINCT suite, testbed, format FROM new) AS places JOIN benchlog_series USING (suite, testbed, format)
    ), joined AS MATERIALIZED (
        SELECT part_id, series_id, older_id
        FROM (SELECT * FROM new FULL JOIN kin USING (series_id) OFFSET 0) AS own, LATERAL (
            SELECT older_id FROM unnest(older_ids) AS older_id, LATERAL (
                SELECT part_id FROM benchlog_internal.parts_with(older_id) AS part_id ORDER BY part_id DESC LIMIT 20
            ) AS recent, LATERAL (SELECT context -> 'measured' AS other FROM benchlog_part WHERE part_id = recent.part_id OFFSET 0) AS part
            WHERE own.part_id IS NOT NULL AND (
                SELECT bool_and(coalesce(a = b OR (greatest(a, b) <= 1.1 * least(a, b) AND (a % 1 <> 0 OR b % 1 <> 0)), false))
                FROM jsonb_each(measured) AS figure, LATERAL (
                    SELECT CASE jsonb_typeof(value) WHEN 'number' THEN value::numeric END AS a,
                        CASE jsonb_typeof(other -> key) WHEN 'number' THEN (other -> key)::numeric END AS b) AS pair)
            LIMIT 1
        ) AS near
    )
    SELECT benchlog_internal.move_values(array_agg((series_id, older_id, NULL, 1)::benchlog_internal.move), ARRAY[part_id])
    FROM joined GROUP BY part_id;
END;
COMMENT ON FUNCTION benchlog_internal.join_wandering_series IS 'moves results of a new series to an older one whose measured settings are within a tenth';
