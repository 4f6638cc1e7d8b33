-- Which series of one side is compared with which of the other

-- A series' traits are its parameters, and its benchmark under the key "".
CREATE FUNCTION benchlog_internal.traits_of(old_ids integer[], new_ids integer[], dropped text[], aliases jsonb)
RETURNS TABLE (series_id integer, is_new boolean, measure text[], traits jsonb) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT series_id, is_new,
        ARRAY[CASE WHEN 'format' <> ALL (dropped) THEN format END, CASE WHEN 'metric' <> ALL (dropped) THEN metric END, unit],
        CASE WHEN is_new OR aliases = '{}' THEN own ELSE (
            SELECT coalesce(jsonb_object_agg(key, coalesce(aliases -> (key || '=' || (value #>> '{}')), value)), '{}') FROM jsonb_each(own)
        ) END
    FROM (SELECT false AS is_new, * FROM benchlog_series WHERE series_id = ANY (old_ids)
          UNION ALL
          SELECT true, * FROM benchlog_series WHERE series_id = ANY (new_ids)) AS series, LATERAL (
        SELECT (params - dropped) || jsonb_build_object('', CASE WHEN 'benchmark' <> ALL (dropped) THEN benchmark END) AS own
    ) AS kept;
END;
COMMENT ON FUNCTION benchlog_internal.traits_of IS 'what must be equal for two series to pair, less some keys';

-- Hugging Face's cache keeps a model in models--OWNER--NAME/snapshots/HASH.
CREATE FUNCTION benchlog_internal.portable_name(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN lower(coalesce(substring(translate(name, E'\\', '/') FROM '/models--(?:[^/]*--)?([^/]+)/snapshots/[^/]+/*$'),
                      substring(translate(name, E'\\', '/') FROM '([^/]+)/*$')));
COMMENT ON FUNCTION benchlog_internal.portable_name IS 'the part of a path or a model''s name that is the same on every machine';

-- Only a path may stand for another name: Sort/small and Scan/small end alike too.
CREATE FUNCTION benchlog_internal.path_aliases(old_ids integer[], new_ids integer[]) RETURNS jsonb LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH one_sided AS (
        SELECT key, value, bool_or(is_new) AS is_new
        FROM benchlog_internal.traits_of(old_ids, new_ids, '{}', '{}'), jsonb_each_text(traits)
        GROUP BY key, value HAVING bool_or(is_new) = bool_and(is_new)
    ), namesakes AS (
        SELECT key || '=' || min(value) FILTER (WHERE NOT is_new) AS old_name, min(value) FILTER (WHERE is_new) AS new_name
        FROM one_sided GROUP BY key, benchlog_internal.portable_name(value)
        HAVING count(*) = 2 AND count(*) FILTER (WHERE is_new) = 1 AND bool_or(value ~ E'^([.]{0,2}|~|[A-Za-z]:)[/\\\\]')
    )
    SELECT coalesce(jsonb_object_agg(old_name, new_name) FILTER (WHERE old_name || new_name IS NOT NULL), '{}') FROM namesakes;
END;
COMMENT ON FUNCTION benchlog_internal.path_aliases IS 'for each "key=path" that only the baseline has, the contender''s name for it';

-- Comparing each series with every other would be quadratic. Instead, the keys to blame are those with a
-- value that the other side never has or, failing that, those without which the other side has a match,
-- best one that has no partner either. Sides are bits: 1 for the baseline, 2 for the contender.
CREATE FUNCTION benchlog_internal.kept_apart(old_ids integer[], new_ids integer[], unpaired integer[], swept text[],
                                             ignored text[], aliases jsonb)
RETURNS TABLE (series_id integer, is_new boolean, keys text[]) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH series AS (
        SELECT *, CASE WHEN is_new THEN 2 ELSE 1 END AS side, series_id IN (SELECT unnest(unpaired)) AS is_unpaired
        FROM benchlog_internal.traits_of(old_ids, new_ids, swept || ignored, aliases)
    ), concerned AS (
        SELECT *, bit_or(side) OVER (PARTITION BY traits, measure) AS measure_sides
        FROM series WHERE traits -> '' IN (SELECT traits -> '' FROM series WHERE is_unpaired)
    ), experiments AS (
        SELECT traits, bit_or(side) AS sides FROM concerned GROUP BY traits
    ), benchmarks AS (
        SELECT traits -> '' AS benchmark, key, bit_or(bit_or(sides)) OVER (PARTITION BY traits -> '') AS benchmark_sides
        FROM experiments, jsonb_object_keys(traits) AS key GROUP BY traits -> '', key
    ), blamed AS (
        SELECT traits, key, CASE
            WHEN benchmark_sides <> 3 THEN CASE key WHEN '' THEN 1 END
            WHEN key = '' THEN NULL
            WHEN bit_or(sides) OVER (PARTITION BY benchmark, key, traits -> key) <> 3 THEN 1
            WHEN bit_or(nullif(sides, 3)) OVER without_key = 3 THEN 2
            WHEN bit_or(sides) OVER without_key = 3 THEN 3 END AS certainty, sides
        FROM experiments JOIN benchmarks ON benchmark = traits -> ''
        WINDOW without_key AS (PARTITION BY key, traits - key)
    ), reasons AS (
        SELECT DISTINCT ON (traits) traits, sides, CASE WHEN certainty IS NULL THEN '{}'
            ELSE array_agg(coalesce(nullif(key, ''), 'benchmark') ORDER BY key COLLATE "C") END AS keys
        FROM blamed GROUP BY traits, sides, certainty ORDER BY traits, certainty
    )
    SELECT series_id, is_new, CASE WHEN measure_sides = 3 THEN ignored WHEN sides = 3 THEN '{metric}' ELSE keys END
    FROM concerned JOIN reasons USING (traits) WHERE is_unpaired;
END;
COMMENT ON FUNCTION benchlog_internal.kept_apart IS 'for each series without a partner, the keys that it differs in';

-- A series pairs with itself, then with one that differs only in the swept keys, then in the ignored ones too.
-- Where several could pair, none does.
CREATE FUNCTION benchlog_internal.pair_series(old_ids integer[], new_ids integer[], swept text[], ignored text[], by_path boolean)
RETURNS TABLE (old_id integer, new_id integer, kept_apart_by text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_nestloop = off AS $$
DECLARE
    shared integer[];
    old_left integer[];
    new_left integer[];
    aliases jsonb := '{}';
    old_paired integer[];
    new_paired integer[];
BEGIN
    SELECT array_agg(old) FILTER (WHERE old = new), coalesce(array_agg(old) FILTER (WHERE new IS NULL), '{}'),
        coalesce(array_agg(new) FILTER (WHERE old IS NULL), '{}') INTO shared, old_left, new_left
    FROM unnest(old_ids) AS old FULL JOIN unnest(new_ids) AS new ON old = new;
    RETURN QUERY SELECT id, id, NULL::text[] FROM unnest(shared) AS id;
    IF by_path AND old_left <> '{}' AND new_left <> '{}' THEN
        aliases := benchlog_internal.path_aliases(old_ids, new_ids);
    END IF;

    FOR ignoring IN 0 .. least(cardinality(ignored), 1) LOOP
        EXIT WHEN old_left = '{}' OR new_left = '{}';
        SELECT array_agg(ids[1]), array_agg(ids[2]) INTO old_paired, new_paired FROM (
            SELECT array_agg(series_id ORDER BY is_new) AS ids
            FROM benchlog_internal.traits_of(old_left, new_left, swept || CASE ignoring WHEN 1 THEN ignored END, aliases)
            GROUP BY measure, traits HAVING count(*) = 2 AND count(*) FILTER (WHERE is_new) = 1
        ) AS pairs;
        RETURN QUERY SELECT *, NULL::text[] FROM unnest(old_paired, new_paired);
        old_left := ARRAY(SELECT unnest(old_left) EXCEPT SELECT unnest(old_paired));
        new_left := ARRAY(SELECT unnest(new_left) EXCEPT SELECT unnest(new_paired));
    END LOOP;

    IF old_ids = '{}' OR new_ids = '{}' THEN
        RETURN QUERY SELECT *, NULL::text[] FROM unnest(old_left, new_left);
    ELSIF old_left || new_left <> '{}' THEN
        RETURN QUERY
        SELECT CASE WHEN NOT is_new THEN series_id END, CASE WHEN is_new THEN series_id END, keys
        FROM benchlog_internal.kept_apart(old_ids, new_ids, old_left || new_left, swept, ignored, aliases);
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.pair_series IS 'a row for each pair of series, and for each series that has no partner';
