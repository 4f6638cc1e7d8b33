
-- Charts as Vega-Lite specifications. A name is only ever a value in them, never a field or an expression.

CREATE FUNCTION benchlog_counted(number bigint, one text, many text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN to_char(number, 'FM9,999,999,999,999,999,999 ') || CASE number WHEN 1 THEN one ELSE coalesce(many, one || 's') END;
COMMENT ON FUNCTION benchlog_counted IS 'internal: a number with its noun';

CREATE FUNCTION benchlog_clipped(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN length(name) > 300 THEN left(name, 200) || ' ... ' || right(name, 95) ELSE name END;
COMMENT ON FUNCTION benchlog_clipped IS 'internal: a name, without its middle if it is very long';

CREATE FUNCTION benchlog_joined(VARIADIC names text[]) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN array_to_string(array_remove(names, ''), ' / ');
COMMENT ON FUNCTION benchlog_joined IS 'internal: those of the names that are known, on one line';

CREATE FUNCTION benchlog_pairs(params jsonb) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT string_agg(key || '=' || coalesce(value, 'null'), ', ' ORDER BY key COLLATE "C") FROM jsonb_each_text(params));
COMMENT ON FUNCTION benchlog_pairs IS 'internal: parameters or labels for people to read';

CREATE FUNCTION benchlog_percent(change float8) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN abs(change) < 1e6 THEN to_char(100 * change, 'FMSG999999990.0%')
    WHEN change < 'NaN' THEN CASE WHEN change > 0 THEN 'up' ELSE 'down' END END;
COMMENT ON FUNCTION benchlog_percent IS 'internal: a relative change for people to read';

CREATE FUNCTION benchlog_axis_unit(peak float8, unit text, OUT axis_unit text, OUT factor numeric)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN is_prefixed THEN pretty[2] ELSE unit END,
        CASE WHEN is_prefixed THEN ('1e' || round(log(pretty[1]::float8) - log(peak))::integer)::numeric ELSE 1 END
    FROM regexp_match(benchlog_pretty(peak, unit), '^([0-9.]+) (.+)$') AS pretty,
        LATERAL (SELECT pretty[2] <> unit AND right(pretty[2], length(unit)) = unit AND peak > 0 AS is_prefixed) AS p;
END;
COMMENT ON FUNCTION benchlog_axis_unit IS 'internal: the prefixed unit that suits an axis, and the factor that leads to it';

-- The legend's selection starts out full, so that a click takes a line out of it.
CREATE FUNCTION benchlog_line_layers(lines integer, has_legend boolean, from_zero boolean, axis_unit text, tooltip jsonb)
RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'transform', CASE WHEN has_legend THEN '[{"filter": {"param": "shown"}}]'::jsonb END,
        'encoding', jsonb_build_object(
            'y', jsonb_build_object(
                'field', 'value', 'type', 'quantitative', 'scale', jsonb_build_object('zero', from_zero),
                'axis', jsonb_build_object('title', coalesce(axis_unit, ''), 'tickCount', 5)),
            'color', jsonb_build_object(
                'field', 'line', 'type', 'nominal',
                'scale', jsonb_build_object(
                    'domain', jsonb_agg(line), 'scheme', CASE WHEN lines > 10 THEN 'tableau20' ELSE 'observable10' END),
                'legend', CASE WHEN has_legend THEN '{"labelExpr": "names[datum.value - 1]"}'::jsonb ELSE 'false' END)),
        'layer', jsonb_build_array(
            '{"mark": {"type": "line", "strokeWidth": 1.5, "strokeJoin": "round", "aria": false}}'::jsonb,
            jsonb_build_object(
                'name', 'points',
                'mark', '{"type": "circle", "size": 16, "opacity": 1, "stroke": "transparent", "strokeWidth": 10}'::jsonb,
                'encoding', jsonb_build_object('tooltip', tooltip, 'description', '{"field": "amount"}'::jsonb),
                'params', CASE WHEN has_legend THEN jsonb_build_array('{
                    "name": "shown",
                    "select": {"type": "point", "fields": ["line"], "toggle": "true"},
                    "bind": {"legend": "click[event.item && indexof(event.item.mark.role, ''legend-'') == 0]"}
                }'::jsonb || jsonb_build_object('value', jsonb_agg(jsonb_build_object('line', line)))) END))))
    FROM generate_series(1, lines) AS line;
END;
COMMENT ON FUNCTION benchlog_line_layers IS 'internal: the lines and points of a chart';

CREATE FUNCTION benchlog_change_layers(changes jsonb) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT '[{"layer": [
        {"name": "changes", "mark": {"type": "rule", "strokeDash": [4, 3], "strokeWidth": 1.5, "color": {"expr": "datum.color"}}},
        {"mark": {"type": "text", "y": -7, "fontWeight": 600, "color": {"expr": "datum.color"}},
         "encoding": {"text": {"field": "label"}}}
    ]}]'::jsonb -> 0 || jsonb_build_object('data', jsonb_build_object('values', jsonb_agg(jsonb_build_object(
        'time', round(extract(epoch FROM "time") * 1000),
        'label', coalesce(benchlog_percent(size), ''),
        'color', CASE direction WHEN 'regression' THEN '#c62f3e' WHEN 'improvement' THEN '#1a7f4b' ELSE '#5f6b7a' END
    ) ORDER BY "time")))
    FROM jsonb_to_recordset(changes) AS change ("time" timestamptz, size float8, direction text)
    WHERE isfinite("time")
    HAVING count(*) > 0;
END;
COMMENT ON FUNCTION benchlog_change_layers IS 'internal: the marks of a chart''s changes, or NULL';

-- A long line keeps its two ends, and the lowest and highest point of each stretch, so no spike is lost.
CREATE FUNCTION benchlog_chart_points(points jsonb, max_points integer)
RETURNS TABLE (line integer, series text, "time" timestamptz, value float8, note text, is_kept boolean)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT line, series, "time", value, note,
        total <= max_points OR place IN (1, total)
            OR row_number() OVER (stretches ORDER BY value, place) IN (1, count(*) OVER stretches)
    FROM (
        SELECT *, dense_rank() OVER (ORDER BY series COLLATE "C")::integer AS line, count(*) OVER lines AS total,
            row_number() OVER in_time AS place, ntile(max_points / 2 - 1) OVER in_time AS stretch
        FROM jsonb_to_recordset(points) AS point ("time" timestamptz, value float8, series text, note text)
        WHERE isfinite("time") AND abs(value) < 'Infinity'
        WINDOW lines AS (PARTITION BY series COLLATE "C"), in_time AS (lines ORDER BY "time")
    ) AS finite
    WINDOW stretches AS (PARTITION BY line, stretch);
END;
COMMENT ON FUNCTION benchlog_chart_points IS 'internal: the rows that can be drawn, with their lines numbered';

CREATE FUNCTION benchlog_chart_spec(points jsonb, title text, subtitle text, unit text, from_zero boolean,
                                    changes jsonb, max_points integer)
RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH finite AS MATERIALIZED (
        SELECT * FROM benchlog_chart_points(points, max_points)
    ), facts AS (
        SELECT max(line) AS lines, max(abs(value)) AS peak, count(series) > 0 AS has_names, count(note) > 0 AS has_notes,
            bool_and("time" = date_trunc('day', "time", 'UTC')) AS is_daily, max("time") - min("time") AS span,
            count(*) FILTER (WHERE is_kept) AS kept, count(*) AS drawable, jsonb_array_length(points) - count(*) AS undrawable
        FROM finite
    )
    SELECT '{
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "width": "container",
        "autosize": {"type": "fit-x", "contains": "padding"},
        "config": {
            "font": "system-ui, sans-serif",
            "view": {"stroke": null},
            "title": {"anchor": "start", "frame": "bounds", "fontSize": 14, "fontWeight": 600, "color": "#1c2430", "offset": 10,
                      "subtitleFontSize": 12, "subtitleColor": "#5f6b7a", "subtitlePadding": 5, "limit": {"expr": "containerSize()[0] - 12"}},
            "axis": {"labelColor": "#5f6b7a", "labelFontSize": 11, "titleColor": "#5f6b7a", "titleFontWeight": 400,
                     "gridColor": "#e9edf2", "domainColor": "#c5ccd6", "tickColor": "#c5ccd6"},
            "axisX": {"grid": false, "labelSeparation": 12},
            "axisY": {"domain": false, "ticks": false, "labelPadding": 6, "titleLimit": 150},
            "legend": {"orient": "bottom", "title": null, "offset": 8, "labelFontSize": 12, "labelColor": "#1c2430",
                       "labelLimit": 300, "symbolLimit": 0, "columnPadding": 14}
        }
    }'::jsonb || jsonb_strip_nulls(jsonb_build_object('title', CASE WHEN title IS NOT NULL OR notes <> '{}' THEN
        jsonb_build_object('text', coalesce(benchlog_clipped(title), ' '), 'subtitle', nullif(notes, '{}')) END))
    || CASE WHEN drawable = 0 THEN
        '{"height": 60, "data": {"values": [{}]}, "mark": {"type": "text", "text": "No points to draw.", "fontSize": 14}}'
    ELSE jsonb_build_object(
        'height', 320,
        'params', jsonb_build_array(
            jsonb_build_object('name', 'names', 'value', ARRAY(
                SELECT DISTINCT ON (line) coalesce(benchlog_clipped(nullif(series, '')), '(no name)') FROM finite ORDER BY line)),
            jsonb_build_object('name', 'suffix', 'value', coalesce(' ' || nullif(axis_unit, 'score'), ''))),
        'data', jsonb_build_object('values', (
            SELECT jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
                'line', line, 'time', round(extract(epoch FROM "time") * 1000),
                'value', trim_scale(value::numeric * factor), 'note', benchlog_clipped(note))) ORDER BY line, "time")
            FROM finite WHERE is_kept)),
        'transform', '[{"calculate": "names[datum.line - 1]", "as": "series"},
                       {"calculate": "format(datum.value, '',.6~g'') + suffix", "as": "amount"},
                       {"calculate": "datum.note || ''''", "as": "note"}]'::jsonb || jsonb_build_object('as', 'date', 'calculate',
            format('utcFormat(datum.time, %L)', CASE WHEN is_daily THEN '%Y-%m-%d' ELSE '%Y-%m-%d %H:%M UTC' END)),
        'encoding', jsonb_build_object('x', jsonb_build_object(
            'field', 'time', 'type', 'temporal', 'scale', '{"type": "utc", "padding": 8}'::jsonb,
            'axis', jsonb_build_object('title', NULL,
                'tickCount', CASE WHEN is_daily AND span < '8 days' THEN '"day"' ELSE '{"expr": "ceil(width / 90)"}' END::jsonb,
                'format', CASE WHEN span > '300 days' THEN '%b %Y' WHEN is_daily OR span > '7 days' THEN '%b %-d'
                               ELSE '%b %-d, %H:%M' END))),
        'layer', jsonb_path_query_array(jsonb_build_array(
            benchlog_change_layers(changes),
            benchlog_line_layers(lines, has_names, from_zero, axis_unit, to_jsonb(array_remove(ARRAY[
                CASE WHEN has_names THEN '{"field": "series", "title": "Series"}'::jsonb END,
                '{"field": "date", "title": "Date"}',
                jsonb_build_object('field', 'amount', 'title', CASE unit WHEN 'score' THEN 'Score' ELSE 'Value' END),
                CASE WHEN has_notes THEN '{"field": "note", "title": "Note"}'::jsonb END], NULL)))), '$[*] ? (@ != null)'))
    END
    FROM facts, benchlog_axis_unit(peak, benchlog_clipped(unit)), array_remove(ARRAY[
        benchlog_clipped(nullif(subtitle, '')),
        'Left out: ' || benchlog_counted(nullif(undrawable, 0), 'point') || ' without a finite time and value',
        CASE WHEN kept < drawable THEN
            format('Thinned from %s, keeping the highs and lows', benchlog_counted(drawable, 'point')) END], NULL) AS notes;
END;
COMMENT ON FUNCTION benchlog_chart_spec IS 'internal: benchlog_chart, once its arguments are checked';

-- The time zone makes a date mean the same day in every session.
CREATE FUNCTION benchlog_chart(points jsonb, title text DEFAULT NULL, subtitle text DEFAULT NULL, unit text DEFAULT NULL,
                               from_zero boolean DEFAULT false, changes jsonb DEFAULT NULL, max_points integer DEFAULT 1000)
RETURNS jsonb LANGUAGE plpgsql STABLE PARALLEL SAFE
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' SET jit = off AS $$
BEGIN
    points := coalesce(points, '[]');
    IF jsonb_typeof(points) <> 'array' OR EXISTS (
        SELECT FROM jsonb_array_elements(points) AS point WHERE NOT point ?& '{time,value}'
    ) THEN
        RAISE 'points must be an array of rows with the columns "time" and "value"'
            USING ERRCODE = 'invalid_parameter_value',
                HINT = 'For example: SELECT benchlog_chart(jsonb_agg(t)) FROM (SELECT day AS time, speed AS value FROM ...) AS t.';
    ELSIF (max_points >= 4) IS NOT TRUE THEN
        RAISE 'max_points must be at least 4' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN @extschema@.benchlog_chart_spec(points, title, subtitle, unit, from_zero IS TRUE, changes, max_points);
END $$;
COMMENT ON FUNCTION benchlog_chart IS 'a Vega-Lite chart of rows with time and value, and perhaps series and note';

CREATE FUNCTION benchlog_series_chart(series_id integer, branch text DEFAULT NULL, since timestamptz DEFAULT NULL,
                                      max_points integer DEFAULT 1000)
RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT benchlog_chart(
        (SELECT jsonb_agg(point) FROM (
            SELECT "time", value, left(commit, 12) AS note,
                CASE WHEN min(run.branch) OVER () <> max(run.branch) OVER () THEN run.branch END AS series
            FROM benchlog_run_values AS v JOIN benchlog_run AS run USING (run_id)
            WHERE v.series_id = benchlog_series_chart.series_id AND NOT excluded
                AND (run.branch = benchlog_series_chart.branch AND "time" >= since) IS NOT FALSE
        ) AS point),
        title => benchmark || ': ' || metric || coalesce(' (' || better || ' is better)', ''),
        subtitle => benchlog_joined(suite, testbed, branch, benchlog_pairs(params)),
        unit => nullif(unit, ''),
        changes => (
            SELECT jsonb_agg(jsonb_build_object('time', "time", 'size', size, 'direction', direction))
            FROM benchlog_change AS change
            WHERE change.series_id = series.series_id
                AND (change.branch = benchlog_series_chart.branch AND "time" >= since) IS NOT FALSE),
        max_points => max_points)
    FROM benchlog_series AS series
    WHERE series.series_id = benchlog_series_chart.series_id;
END;
COMMENT ON FUNCTION benchlog_series_chart IS 'a Vega-Lite chart of a stored series: a line per branch, with its changes marked';
