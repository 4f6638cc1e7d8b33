-- Charts of time series

CREATE FUNCTION benchlog_internal.chart_spec(points jsonb, title text, subtitle text, unit text, from_zero boolean,
                                    changes jsonb, max_points integer)
RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH finite AS MATERIALIZED (
        SELECT line, series, to_timestamp(x / 1000) AS "time", x, value, note, is_kept
        FROM benchlog_internal.chart_points(points, 'time', false, false, max_points)
    ), facts AS (
        SELECT min(value) AS low, max(value) AS high, max("time") - min("time") AS span,
            bool_and("time" = date_trunc('day', "time", 'UTC')) AS is_daily,
            count(series) > 0 AS has_names, count(note) > 0 AS has_notes,
            count(*) FILTER (WHERE is_kept) AS kept, count(*) AS drawable,
            ARRAY(SELECT DISTINCT ON (line) benchlog_internal.line_name(series) FROM finite ORDER BY line) AS names
        FROM finite
    )
    SELECT benchlog_internal.chart_frame(
        title, subtitle, benchlog_internal.omissions(jsonb_array_length(points), drawable, kept, 'a finite time and value'),
        jsonb_build_object(
            'names', names, 'unit', coalesce(axis_unit, ''), 'suffix', coalesce(' ' || nullif(axis_unit, 'score'), ''),
            'longest', (SELECT count(*) FROM finite WHERE is_kept GROUP BY line ORDER BY 1 DESC LIMIT 1)))
    || CASE WHEN drawable = 0 THEN benchlog_internal.empty_chart() ELSE jsonb_build_object(
        'height', 320,
        'data', jsonb_build_object('values', (
            SELECT jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
                'line', line, 'time', round(x),
                'value', trim_scale(value::numeric * factor), 'note', benchlog_internal.clipped(note))) ORDER BY line, x)
            FROM finite WHERE is_kept)),
        'transform', '[
            {"as": "series", "calculate": "chart.names[datum.line - 1]"},
            {"as": "amount",
                "calculate": "format(datum.value, abs(datum.value) < 1e6 ? '',.6~g'' : '',.0f'') + chart.suffix"},
            {"as": "note", "calculate": "datum.note || ''''"}
        ]'::jsonb || jsonb_build_object('as', 'date', 'calculate',
            format('utcFormat(datum.time, %L)', CASE WHEN is_daily THEN '%Y-%m-%d' ELSE '%Y-%m-%d %H:%M UTC' END)),
        'encoding', jsonb_build_object('x', benchlog_internal.time_axis(span, is_daily)),
        'layer', array_remove(ARRAY[
            benchlog_internal.change_layer(changes),
            benchlog_internal.line_layer(
                names, has_names, benchlog_internal.value_axis(low::numeric * factor, high::numeric * factor, from_zero),
                benchlog_internal.tooltip(has_names, '{"field": "date", "title": "Date"}', has_notes, unit))], NULL))
    END
    FROM facts, benchlog_internal.axis_unit(greatest(high, -low), benchlog_internal.clipped(unit));
END;
COMMENT ON FUNCTION benchlog_internal.chart_spec IS 'benchlog_chart, once its arguments are checked';

-- The time zone makes a date mean the same day in every session.
CREATE FUNCTION benchlog_chart(points jsonb, title text DEFAULT NULL, subtitle text DEFAULT NULL, unit text DEFAULT NULL,
                               from_zero boolean DEFAULT false, changes jsonb DEFAULT NULL, max_points integer DEFAULT 1000)
RETURNS jsonb LANGUAGE plpgsql STABLE PARALLEL SAFE
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' SET jit = off AS $$
BEGIN
    points := benchlog_internal.checked_rows(points, '{time,value}', 'day AS time, speed AS value');
    PERFORM benchlog_internal.check_at_least('max_points', max_points, 4);
    RETURN benchlog_internal.chart_spec(points, title, subtitle, unit, from_zero IS TRUE, changes, max_points);
END $$;
COMMENT ON FUNCTION benchlog_chart IS 'a Vega-Lite chart of rows with time and value, and perhaps series and note';

CREATE FUNCTION benchlog_series_chart(series_id integer, branch text DEFAULT NULL, since timestamptz DEFAULT NULL,
                                      max_points integer DEFAULT 1000)
RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT benchlog_chart(
        (SELECT jsonb_agg(point) FROM (
            SELECT "time", value, benchlog_internal.short_commit(commit) AS note,
                CASE WHEN min(run.branch) OVER () <> max(run.branch) OVER () THEN run.branch END AS series
            FROM benchlog_run_values AS v JOIN benchlog_run AS run USING (run_id)
            WHERE v.series_id = benchlog_series_chart.series_id AND NOT excluded
                AND (run.branch = benchlog_series_chart.branch AND "time" >= since) IS NOT FALSE
        ) AS point),
        title => benchmark || ': ' || metric || coalesce(' (' || better || ' is better)', ''),
        subtitle => concat_ws(E'\n', benchlog_internal.joined(suite, testbed, branch), benchlog_internal.pairs(params)),
        unit => nullif(unit, ''),
        changes => (
            SELECT jsonb_agg(jsonb_build_object('time', "time", 'size', size, 'direction', direction))
            FROM benchlog_internal.change AS change JOIN benchlog_run USING (run_id)
            WHERE change.series_id = series.series_id
                AND (change.branch = benchlog_series_chart.branch AND "time" >= since) IS NOT FALSE),
        max_points => max_points)
    FROM benchlog_series AS series
    WHERE series.series_id = benchlog_series_chart.series_id;
END;
COMMENT ON FUNCTION benchlog_series_chart
IS 'a Vega-Lite chart of a stored series: a line per branch, with its changes marked';
