-- The parts of a Vega-Lite specification. All text from outside is in the parameter "chart", which
-- Vega takes as it is. Even as a title, a name such as "constructor" would break its parser.

CREATE FUNCTION benchlog_internal.counted(number bigint, one text, many text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN to_char(number, 'FM9,999,999,999,999,999,999 ')
    || CASE number WHEN 1 THEN one ELSE coalesce(many, one || 's') END;
COMMENT ON FUNCTION benchlog_internal.counted IS 'a number with its noun';

CREATE FUNCTION benchlog_internal.clipped(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN length(name) > 300 THEN left(name, 200) || ' ... ' || right(name, 95) ELSE name END;
COMMENT ON FUNCTION benchlog_internal.clipped IS 'a name, without its middle if it is very long';

CREATE FUNCTION benchlog_internal.short_commit(commit text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(commit, '([0-9a-f]{12})[0-9a-f]{20,}', E'\\1', 'gi');
COMMENT ON FUNCTION benchlog_internal.short_commit IS 'a commit with its hash cut short; tags and revision numbers stay whole';

CREATE FUNCTION benchlog_internal.joined(VARIADIC names text[]) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN array_to_string(array_remove(names, ''), ' / ');
COMMENT ON FUNCTION benchlog_internal.joined IS 'those of the names that are known, on one line';

CREATE FUNCTION benchlog_internal.pairs(params jsonb) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT string_agg(key || '=' || coalesce(value, 'null'), ', ' ORDER BY key COLLATE "C")
FROM jsonb_each_text(params));
COMMENT ON FUNCTION benchlog_internal.pairs IS 'parameters or labels for people to read';

CREATE FUNCTION benchlog_internal.percent(change float8) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN abs(change) < 1e6 THEN to_char(100 * change, 'FMSG999999990.0%')
    WHEN change < 'NaN' THEN CASE WHEN change > 0 THEN 'up' ELSE 'down' END END;
COMMENT ON FUNCTION benchlog_internal.percent IS 'a relative change for people to read';

CREATE FUNCTION benchlog_internal.axis_unit(peak float8, unit text, OUT axis_unit text, OUT factor numeric)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN is_prefixed THEN pretty[2] ELSE unit END,
        CASE WHEN is_prefixed THEN ('1e' || round(log(pretty[1]::float8) - log(peak))::integer)::numeric ELSE 1 END
    FROM regexp_match(benchlog_pretty(peak, unit), '^([0-9.]+) (.+)$') AS pretty,
        LATERAL (SELECT pretty[2] <> unit AND right(pretty[2], length(unit)) = unit AND peak > 0 AS is_prefixed) AS p;
END;
COMMENT ON FUNCTION benchlog_internal.axis_unit
IS 'the prefixed unit that suits an axis, and the factor that leads to it';

-- An axis spans at least a tenth of its values, or mere noise would fill the chart.
CREATE FUNCTION benchlog_internal.value_axis(low numeric, high numeric, from_zero boolean) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT jsonb_build_object(
        'field', 'value', 'type', 'quantitative',
        'axis', jsonb_build_object('title', '{"expr": "chart.unit"}'::jsonb, 'tickCount', 5,
            'format', CASE WHEN greatest(high, -low) BETWEEN 1e-6 AND 1e12 THEN ',~f' ELSE '~g' END),
        'scale', CASE
            WHEN low = 0 AND high = 0 THEN '{"domain": [0, 1]}'
            WHEN NOT from_zero AND high - low < 2 * margin THEN jsonb_build_object(
                'domain', ARRAY[trim_scale(middle - margin), trim_scale(middle + margin)])
            WHEN from_zero THEN '{"zero": true}'
            ELSE '{"zero": false, "nice": false, "padding": 10}' END)
    FROM (SELECT (low + high) * 0.5 AS middle, abs(low + high) * 0.025 AS margin) AS least_span;
END;
COMMENT ON FUNCTION benchlog_internal.value_axis IS 'a chart''s y encoding';

-- Ticks are no closer than their labels can tell apart.
CREATE FUNCTION benchlog_internal.time_axis(span interval, is_daily boolean) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT '{"field": "time", "type": "temporal", "scale": {"type": "utc", "padding": 8}}'::jsonb
        || jsonb_build_object('axis', jsonb_build_object(
            'title', NULL, 'format', label,
            'labelExpr', format('datum.index ? datum.label : utcFormat(datum.value, %L)', first_label),
            'tickCount', jsonb_build_object('expr',
                format('clamp(ceil(width / 40), 1, %s)',
                    least(greatest(floor(extract(epoch FROM span) / seconds), 1), 12)))))
    FROM (VALUES
        ('%b %Y', '%b %Y', 2592000, span > '300 days'),
        ('%b %-d', '%b %-d, %Y', 86400, is_daily OR span > '3 days'),
        ('%b %-d, %H:%M', '%b %-d, %Y, %H:%M', 60, true)
    ) AS labels (label, first_label, seconds, suits)
    WHERE suits
    ORDER BY seconds DESC LIMIT 1;
END;
COMMENT ON FUNCTION benchlog_internal.time_axis IS 'a chart''s x encoding';

CREATE FUNCTION benchlog_internal.line_colors(names text[], has_legend boolean) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT jsonb_build_object(
        'field', 'line', 'type', 'nominal',
        'scale', jsonb_build_object(
            'domain', jsonb_agg(line), 'scheme', CASE WHEN count(*) > 10 THEN 'tableau20' ELSE 'observable10' END),
        'legend', CASE WHEN has_legend THEN jsonb_build_object(
            'labelExpr', 'truncate(chart.names[datum.value - 1], floor(min(containerSize()[0] - 90 || 500, 500) / 6.3), ''center'')',
            'columns', jsonb_build_object('expr',
                format('max(1, floor((containerSize()[0] - 50) / %s))', 22 + least(5.8 * max(length(name)), 500)))) END)
    FROM unnest(names) WITH ORDINALITY AS lines (name, line);
END;
COMMENT ON FUNCTION benchlog_internal.line_colors IS 'a chart''s color encoding, with a legend that fits its width';

CREATE FUNCTION benchlog_internal.tooltip(has_names boolean, x jsonb, has_notes boolean, unit text) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
RETURN to_jsonb(array_remove(ARRAY[
    CASE WHEN has_names THEN '{"field": "series", "title": "Series"}'::jsonb END,
    x,
    jsonb_build_object('field', 'amount', 'title', CASE unit WHEN 'score' THEN 'Score' ELSE 'Value' END),
    CASE WHEN has_notes THEN '{"field": "note", "title": "Note"}'::jsonb END], NULL));
COMMENT ON FUNCTION benchlog_internal.tooltip IS 'a chart''s tooltip encoding';

-- The legend's selection starts out full, so that a click takes a line out of it. Clicks elsewhere
-- would repeat the last one.
CREATE FUNCTION benchlog_internal.line_layer(names text[], has_legend boolean, y jsonb, tooltip jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT jsonb_build_object(
        'transform', CASE WHEN has_legend THEN '[{"filter": {"param": "shown"}}]' ELSE '[]' END::jsonb,
        'encoding', jsonb_build_object('y', y, 'color', benchlog_internal.line_colors(names, has_legend)),
        'layer', jsonb_build_array(
            '{"name": "lines", "mark": {"type": "line", "strokeWidth": 1.5, "strokeJoin": "round", "aria": false}}'::jsonb,
            jsonb_build_object(
                'name', 'points',
                'mark', '{"type": "circle", "opacity": 1, "size": {"expr": "clamp(3 * width / chart.longest, 6, 45)"}}'::jsonb,
                'encoding', jsonb_build_object('tooltip', tooltip) || '{
                    "description": {"field": "amount"},
                    "size": {"condition": {"param": "hovered", "empty": false, "value": 100}}
                }',
                'params', '[{
                    "name": "hovered",
                    "select": {"type": "point", "nearest": true, "on": "pointerover", "clear": "pointerout"}
                }]' || CASE WHEN has_legend THEN '{
                    "name": "shown",
                    "select": {"type": "point", "fields": ["line"], "toggle": "true"},
                    "bind": {"legend": "click[event.item && indexof(event.item.mark.role, ''legend-'') == 0]"}
                }' || jsonb_build_object('value', jsonb_agg(jsonb_build_object('line', line))) ELSE '[]' END)))
    FROM generate_series(1, cardinality(names)) AS line;
END;
COMMENT ON FUNCTION benchlog_internal.line_layer IS 'the lines and points of a chart';

CREATE FUNCTION benchlog_internal.is_drawn_within(distance text, pixels integer) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN format($$isValid(%1$s) && scale('x', datum.time + %1$s) - scale('x', datum.time) < %2$s$$, distance, pixels);
COMMENT ON FUNCTION benchlog_internal.is_drawn_within IS 'an expression for whether a span of time is drawn shorter than this';

-- Every other label moves up a row if it has a close neighbour. A label that is still too close to that
-- of a larger change is left out. Only the browser knows what is close, so each label brings both distances.
CREATE FUNCTION benchlog_internal.change_layer(changes jsonb) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH marks AS (
        SELECT round(extract(epoch FROM "time") * 1000) AS "time", direction,
            coalesce(benchlog_internal.percent(size), '') AS label,
            (row_number() OVER (ORDER BY "time") - 1) % 2 AS tier,
            row_number() OVER (ORDER BY benchlog_internal.fold(size) DESC NULLS LAST, "time") AS rank
        FROM jsonb_to_recordset(changes) AS change ("time" timestamptz, size float8, direction text)
        WHERE isfinite("time")
    ), spaced AS (
        SELECT *, least("time" - lag("time") OVER in_time, lead("time") OVER in_time - "time") AS to_neighbour,
            (SELECT min(abs(larger."time" - marks."time")) FROM marks AS larger
             WHERE larger.tier = marks.tier AND larger.rank < marks.rank AND marks.rank <= 200) AS to_larger
        FROM marks WINDOW in_time AS (ORDER BY "time")
    )
    SELECT jsonb_build_object(
        'layer', jsonb_build_array(
            '{"name": "changes",
              "mark": {"type": "rule", "strokeDash": [4, 3], "strokeWidth": 1.5, "color": {"expr": "datum.color"}}}'::jsonb,
            jsonb_build_object('name', 'sizes', 'mark', jsonb_build_object(
                'type', 'text', 'fontWeight', 600, 'color', '{"expr": "datum.color"}'::jsonb,
                'y', jsonb_build_object('expr', format('datum.tier && %s ? -20 : -7',
                    benchlog_internal.is_drawn_within('datum.to_neighbour', 9 * max(length(label))))),
                'text', jsonb_build_object('expr', format($$%s ? '' : datum.label$$,
                    benchlog_internal.is_drawn_within('datum.to_larger', 9 * max(length(label)))))))),
        'data', jsonb_build_object('values', jsonb_agg(jsonb_build_object(
            'time', "time", 'label', CASE WHEN rank <= 200 THEN label ELSE '' END,
            'tier', tier, 'to_neighbour', to_neighbour, 'to_larger', to_larger,
            'color', CASE direction WHEN 'regression' THEN '#c62f3e' WHEN 'improvement' THEN '#1a7f4b' ELSE '#5f6b7a' END
        ) ORDER BY "time")))
    FROM spaced
    HAVING count(*) > 0;
END;
COMMENT ON FUNCTION benchlog_internal.change_layer IS 'the marks of a chart''s changes, or NULL';

-- Vega would cut off the end of a long title, which is often what tells two charts apart.
CREATE FUNCTION benchlog_internal.wrapped(expression text, letter_width float8) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN jsonb_build_object('expr', format(
    $$split(trim(replace(%s, regexp(replace('(.{1,N})(?:\\n| |$)|(.{N})', /N/g, %s), 'g'), '$1$2\n')), '\n')$$,
    expression, format('max(20, floor((containerSize()[0] - 12 || 600) / %s))', letter_width)));
COMMENT ON FUNCTION benchlog_internal.wrapped IS 'an expression for a text in lines that fit the chart''s width';

CREATE FUNCTION benchlog_internal.chart_looks() RETURNS jsonb LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{
    "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
    "width": "container",
    "autosize": {"type": "fit-x", "contains": "padding"},
    "config": {
        "font": "system-ui, sans-serif",
        "view": {"stroke": null},
        "title": {"anchor": "start", "frame": "bounds", "offset": 10,
                  "fontSize": 14, "fontWeight": 600, "color": "#1c2430",
                  "subtitleFontSize": 12, "subtitleColor": "#5f6b7a", "subtitlePadding": 5, "subtitleLineHeight": 16},
        "axis": {"labelColor": "#5f6b7a", "labelFontSize": 11, "titleColor": "#5f6b7a", "titleFontWeight": 400,
                 "gridColor": "#e9edf2", "domainColor": "#c5ccd6", "tickColor": "#c5ccd6"},
        "axisX": {"grid": false, "labelSeparation": 12, "labelFlush": false},
        "axisY": {"domain": false, "ticks": false, "labelPadding": 6, "titleLimit": 150},
        "legend": {"orient": "bottom", "title": null, "offset": 10, "labelFontSize": 11, "labelColor": "#1c2430",
                   "labelLimit": 0, "symbolLimit": 0, "symbolSize": 70, "symbolOpacity": 1, "symbolStrokeWidth": 0}
    }
}'::jsonb;
COMMENT ON FUNCTION benchlog_internal.chart_looks IS 'what all specifications share';

CREATE FUNCTION benchlog_internal.chart_frame(title text, subtitle text, remarks text[], others jsonb) RETURNS jsonb
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT benchlog_internal.chart_looks()
        || jsonb_build_object('params', jsonb_build_array(jsonb_build_object(
            'name', 'chart',
            'value', others || jsonb_build_object('title', benchlog_internal.clipped(title), 'subtitles', subtitles))))
        || CASE WHEN title IS NULL AND subtitles = '{}' THEN '{}' ELSE jsonb_build_object('title', jsonb_strip_nulls(jsonb_build_object(
            'text', benchlog_internal.wrapped($$chart.title || ''$$, 9.5),
            'subtitle', CASE WHEN subtitles <> '{}' THEN benchlog_internal.wrapped($$join(chart.subtitles, '\n')$$, 7.2) END))) END
    FROM array_remove(
        ARRAY(SELECT benchlog_internal.clipped(row_of_text) FROM string_to_table(subtitle, E'\n') AS row_of_text LIMIT 5)
            || remarks, NULL) AS subtitles;
END;
COMMENT ON FUNCTION benchlog_internal.chart_frame IS 'the looks, title and parameter of a chart';

CREATE FUNCTION benchlog_internal.empty_chart() RETURNS jsonb LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{"height": 60, "data": {"values": [{}]}, "mark": {"type": "text", "text": "No points to draw.", "fontSize": 14}}'::jsonb;
COMMENT ON FUNCTION benchlog_internal.empty_chart IS 'what a frame holds when there are no points';
