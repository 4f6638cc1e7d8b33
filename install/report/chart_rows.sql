-- The rows that a user gives to a chart: checking them, and choosing those to draw

CREATE FUNCTION benchlog_internal.checked_rows(given jsonb, columns text[], example text) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF jsonb_typeof(given) <> 'array' OR EXISTS (
        SELECT FROM jsonb_array_elements(given) AS point WHERE jsonb_typeof(point) <> 'object' OR NOT point ?& columns
    ) THEN
        RAISE 'points must be an array of rows with the columns "%" and "%"',
                array_to_string(trim_array(columns, 1), '", "'), columns[cardinality(columns)]
            USING ERRCODE = 'invalid_parameter_value',
                HINT = format('Give jsonb_agg(t) of a query such as (SELECT %s FROM ...) AS t.', example);
    END IF;
    RETURN coalesce(given, '[]');
END $$;
COMMENT ON FUNCTION benchlog_internal.checked_rows IS 'an array of rows that have these columns, or an error';

CREATE FUNCTION benchlog_internal.check_at_least(argument text, given integer, lowest integer) RETURNS void
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (given >= lowest) IS NOT TRUE THEN
        RAISE '% must be at least %', argument, lowest
            USING ERRCODE = 'invalid_parameter_value', DETAIL = format('It is %s.', coalesce(given::text, 'null'));
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.check_at_least IS 'refuses too low a limit';

CREATE FUNCTION benchlog_internal.better_sign(argument text, better text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (better IN ('higher', 'lower')) IS NOT TRUE THEN
        RAISE '% must be "higher" or "lower", but is "%"', argument, better USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN CASE better WHEN 'higher' THEN 1 ELSE -1 END;
END $$;
COMMENT ON FUNCTION benchlog_internal.better_sign IS '1 where higher is better, and -1 where lower is';

-- A long line keeps its two ends, and the lowest and highest point of each stretch, so no spike is lost.
-- A time becomes milliseconds.
CREATE FUNCTION benchlog_internal.chart_points(points jsonb, x_column text, log_x boolean, log_y boolean, max_points integer)
RETURNS TABLE (line integer, series text, x float8, value float8, note text, is_kept boolean)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT line, series, x, value, note,
        total <= max_points OR place IN (1, total)
            OR row_number() OVER (stretches ORDER BY value, place) IN (1, count(*) OVER stretches)
    FROM (
        SELECT series, along.x, value, note, dense_rank() OVER (ORDER BY series COLLATE "C")::integer AS line,
            count(*) OVER lines AS total, row_number() OVER in_order AS place, ntile(max_points / 2 - 1) OVER in_order AS stretch
        FROM jsonb_to_recordset(points) AS point ("time" text, x text, value float8, series text, note text), LATERAL (
            SELECT CASE x_column WHEN 'time' THEN (extract(epoch FROM "time"::timestamptz) * 1000)::float8 ELSE x::float8 END AS x
        ) AS along
        WHERE abs(along.x) < 'Infinity' AND abs(value) < 'Infinity' AND (along.x > 0 OR NOT log_x) AND (value > 0 OR NOT log_y)
        WINDOW lines AS (PARTITION BY series COLLATE "C"), in_order AS (lines ORDER BY along.x)
    ) AS finite
    WINDOW stretches AS (PARTITION BY line, stretch);
END;
COMMENT ON FUNCTION benchlog_internal.chart_points IS 'the rows that can be drawn, with their lines numbered';

CREATE FUNCTION benchlog_internal.line_name(series text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(benchlog_internal.clipped(nullif(series, '')), '(no name)');
COMMENT ON FUNCTION benchlog_internal.line_name IS 'a line''s name in the legend';

CREATE FUNCTION benchlog_internal.omissions(given bigint, drawable bigint, kept bigint, needed text) RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY[
    'Left out: ' || benchlog_internal.counted(nullif(given - drawable, 0), 'point') || ' without ' || needed,
    'Thinned from ' || benchlog_internal.counted(nullif(drawable, kept), 'point') || ', keeping highs and lows'];
COMMENT ON FUNCTION benchlog_internal.omissions IS 'the remarks on points that a chart does not show';
