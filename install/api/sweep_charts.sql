-- Charts of one figure against another, and of hosts against hosts

-- The data stay as they were given, so the unit's prefix is a matter of the labels. A logarithmic axis spans
-- several prefixes, and has one in each label. Sizes that are all powers of two get their ticks there.
CREATE FUNCTION benchlog_internal.number_axis(field text, numbers float8[], title text, unit text, is_log boolean,
                                              from_zero boolean, OUT encoding jsonb, OUT words jsonb, OUT amount text)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH facts AS (
        SELECT min(number) AS low, max(number) AS high, bool_and(number = round(number)) AS is_whole,
            bool_and(CASE WHEN number >= 1 AND number < 2 ^ 62
                THEN number = round(number) AND number::bigint & (number::bigint - 1) = 0 ELSE false END) AS is_binary
        FROM unnest(numbers) AS number
    ), units AS (
        SELECT facts.*, CASE WHEN is_log THEN 1 ELSE factor END AS factor,
            nullif(CASE WHEN is_log THEN benchlog_internal.clipped(unit) ELSE axis_unit END, '') AS shown_unit,
            is_log AND (unit = 's' OR (benchlog_internal.axis_unit(1e6, unit)).factor <> 1) AS has_prefixes
        FROM facts, benchlog_internal.axis_unit(greatest(high, -low), benchlog_internal.clipped(unit))
    )
    SELECT jsonb_build_object(
            'field', field, 'type', 'quantitative',
            'scale', CASE WHEN is_log
                THEN jsonb_build_object('type', 'log', 'base', CASE WHEN is_binary THEN 2 ELSE 10 END, 'nice', false, 'padding', 10)
                ELSE benchlog_internal.value_axis(low::numeric, high::numeric, from_zero) -> 'scale' END,
            'axis', jsonb_strip_nulls(jsonb_build_object(
                'title', jsonb_build_object('expr', format('chart.%s.title', field)), 'titleLimit', 300,
                'labelOverlap', 'greedy', 'grid', true,
                'tickCount', CASE WHEN NOT is_log THEN 6 END, 'tickMinStep', CASE WHEN is_whole AND NOT is_log THEN 1 END,
                'labelExpr', 'datum.label && ' || CASE
                    WHEN is_log AND is_binary AND unit = 'B' THEN
                        $$pow(2, round(log(datum.value) / LN2) % 10) + ' '
                          + ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'][floor(round(log(datum.value) / LN2) / 10)] + 'B'$$
                    WHEN has_prefixes THEN format($$replace(format(datum.value, '~s'), /[^0-9.]?$/, ' $&') + chart.%s.unit$$, field)
                    ELSE format($$format(datum.value * %s, ',.12~g')$$, factor) END))),
        jsonb_build_object(
            'title', coalesce(benchlog_internal.clipped(title)
                || CASE WHEN has_prefixes OR shown_unit IS NULL THEN '' ELSE ' (' || shown_unit || ')' END, shown_unit, ''),
            'unit', coalesce(shown_unit, '')),
        format($$format(%1$s, abs(%1$s) < 1e6 ? ',.6~g' : ',.0f') + (chart.%2$s.unit && ' ' + chart.%2$s.unit)$$,
            format('datum.%s * %s', field, factor), field)
    FROM units;
END;
COMMENT ON FUNCTION benchlog_internal.number_axis
IS 'a linear or logarithmic axis: its encoding, its text for the chart''s parameter, and an expression for a tooltip';

CREATE FUNCTION benchlog_internal.mark_front(lines jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN jsonb_set(
    jsonb_set(lines, '{layer,0,transform}', '[{"filter": "datum.efficient"}]'),
    '{layer,1,mark}', '{"type": "circle", "size": {"expr": "datum.efficient ? 70 : 30"},
                        "opacity": 1, "fillOpacity": {"expr": "datum.efficient === false ? 0.4 : 1"}}');
COMMENT ON FUNCTION benchlog_internal.mark_front IS 'a layer of lines that join only the efficient points, with the others faint';

-- The signs say which way each figure is better. Without them, lines join all points.
CREATE FUNCTION benchlog_internal.xy_spec(
    points jsonb, title text, subtitle text, x_title text, x_unit text, y_title text, unit text,
    log_x boolean, log_y boolean, from_zero boolean, max_points integer, x_sign integer, y_sign integer
) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH finite AS MATERIALIZED (
        SELECT *, CASE WHEN x_sign IS NOT NULL
            THEN benchlog_is_efficient(y_sign * value, -x_sign * x) OVER (PARTITION BY line) END AS efficient
        FROM benchlog_internal.chart_points(points, 'x', log_x, log_y, max_points)
    ), kept AS (
        SELECT * FROM finite WHERE is_kept OR efficient
    ), facts AS (
        SELECT array_agg(x) AS xs, array_agg(value) AS ys, count(*) AS shown,
            count(series) > 0 AS has_names, count(note) > 0 AS has_notes,
            ARRAY(SELECT DISTINCT ON (line) benchlog_internal.line_name(series) FROM kept ORDER BY line) AS names,
            jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
                'line', line, 'x', x, 'value', value, 'note', benchlog_internal.clipped(note), 'efficient', efficient
            )) ORDER BY line, x, value) AS data
        FROM kept
    )
    SELECT benchlog_internal.chart_frame(
        title, subtitle,
        benchlog_internal.omissions(jsonb_array_length(points), (SELECT count(*) FROM finite), shown,
            'a finite x and value' || CASE WHEN log_x OR log_y THEN ', above 0 on a logarithmic axis' ELSE '' END),
        jsonb_build_object('names', names, 'x', x_axis.words, 'value', y_axis.words,
            'longest', (SELECT count(*) FROM kept GROUP BY line ORDER BY 1 DESC LIMIT 1)))
    || CASE WHEN shown = 0 THEN benchlog_internal.empty_chart() ELSE jsonb_build_object(
        'height', 320,
        'data', jsonb_build_object('values', data),
        'transform', '[
            {"as": "series", "calculate": "chart.names[datum.line - 1]"},
            {"as": "note", "calculate": "datum.note || ''''"}
        ]'::jsonb || jsonb_build_array(
            jsonb_build_object('as', 'place', 'calculate', x_axis.amount),
            jsonb_build_object('as', 'amount', 'calculate', y_axis.amount)),
        'encoding', jsonb_build_object('x', x_axis.encoding),
        'layer', jsonb_build_array(CASE WHEN x_sign IS NULL THEN lines ELSE benchlog_internal.mark_front(lines) END))
    END
    FROM facts, benchlog_internal.number_axis('x', xs, x_title, x_unit, log_x, false) AS x_axis,
        benchlog_internal.number_axis('value', ys, y_title, unit, log_y, from_zero) AS y_axis,
        benchlog_internal.line_layer(names, has_names, y_axis.encoding,
            benchlog_internal.tooltip(has_names, '{"field": "place", "title": "At"}', has_notes, unit)) AS lines;
END;
COMMENT ON FUNCTION benchlog_internal.xy_spec IS 'benchlog_xy_chart and benchlog_pareto_chart, once their arguments are checked';

CREATE FUNCTION benchlog_xy_chart(
    points jsonb, title text DEFAULT NULL, subtitle text DEFAULT NULL, unit text DEFAULT NULL, x_unit text DEFAULT NULL,
    x_title text DEFAULT NULL, y_title text DEFAULT NULL, log_x boolean DEFAULT false, log_y boolean DEFAULT false,
    from_zero boolean DEFAULT false, max_points integer DEFAULT 1000
) RETURNS jsonb LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    points := benchlog_internal.checked_rows(points, '{x,value}', 'batch AS x, speed AS value');
    PERFORM benchlog_internal.check_at_least('max_points', max_points, 4);
    RETURN benchlog_internal.xy_spec(points, title, subtitle, x_title, x_unit, y_title, unit,
        log_x IS TRUE, log_y IS TRUE, from_zero IS TRUE, max_points, NULL, NULL);
END $$;
COMMENT ON FUNCTION benchlog_xy_chart IS 'a Vega-Lite chart of rows with x and value, and perhaps series and note';

CREATE FUNCTION benchlog_pareto_chart(
    points jsonb, title text DEFAULT NULL, subtitle text DEFAULT NULL, unit text DEFAULT NULL, x_unit text DEFAULT NULL,
    x_title text DEFAULT NULL, y_title text DEFAULT NULL, log_x boolean DEFAULT false, log_y boolean DEFAULT false,
    from_zero boolean DEFAULT false, max_points integer DEFAULT 1000, better text DEFAULT 'higher', x_better text DEFAULT 'lower'
) RETURNS jsonb LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    points := benchlog_internal.checked_rows(points, '{x,value}', 'latency AS x, throughput AS value');
    PERFORM benchlog_internal.check_at_least('max_points', max_points, 4);
    RETURN benchlog_internal.xy_spec(points, title, subtitle, x_title, x_unit, y_title, unit,
        log_x IS TRUE, log_y IS TRUE, from_zero IS TRUE, max_points,
        benchlog_internal.better_sign('x_better', x_better), benchlog_internal.better_sign('better', better));
END $$;
COMMENT ON FUNCTION benchlog_pareto_chart IS 'a Vega-Lite scatter plot of rows with x and value, with each series'' Pareto front marked';

-- A pair that was measured one way only fills both of its cells, so that a bad host shows as a cross.
CREATE FUNCTION benchlog_internal.host_cells(points jsonb) RETURNS TABLE (host text, peer text, value float8, failures bigint)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH measured AS (
        SELECT host, peer, percentile_cont(0.5) WITHIN GROUP (ORDER BY value) FILTER (WHERE abs(value) < 'Infinity') AS median,
            count(*) FILTER (WHERE (abs(value) < 'Infinity') IS NOT TRUE) AS failures
        FROM jsonb_to_recordset(points) AS point (host text, peer text, value float8)
        WHERE host IS NOT NULL AND peer IS NOT NULL GROUP BY host, peer
    )
    SELECT * FROM measured
    UNION ALL
    SELECT peer, host, median, failures FROM measured
    WHERE NOT EXISTS (SELECT FROM measured AS back WHERE (back.host, back.peer) = (measured.peer, measured.host));
END;
COMMENT ON FUNCTION benchlog_internal.host_cells IS 'the median of each pair of hosts, and how often it gave no value';

CREATE FUNCTION benchlog_internal.natural_key(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(regexp_replace(name, '[0-9]+', repeat('0', 20) || E'\\&', 'g'), '0*([0-9]{20})', E'\\1', 'g');
COMMENT ON FUNCTION benchlog_internal.natural_key IS 'a key that sorts node9 before node10';

CREATE FUNCTION benchlog_internal.host_axis(field text, hosts bigint) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN jsonb_build_object(
    'field', field, 'type', 'ordinal', 'scale', jsonb_build_object('domain', ARRAY(SELECT generate_series(1, hosts))),
    'axis', jsonb_build_object(
        'title', NULL, 'ticks', false, 'domain', false, 'labelPadding', 4, 'labelSeparation', 0, 'labelOverlap', true,
        'labelAngle', CASE field WHEN 'column' THEN -90 ELSE 0 END,
        'labelExpr', $$truncate(chart.names[datum.value - 1], 24, 'center')$$));
COMMENT ON FUNCTION benchlog_internal.host_axis IS 'the encoding of a heat map''s rows or columns';

CREATE FUNCTION benchlog_internal.heat_map_spec(points jsonb, title text, subtitle text, unit text, sign integer, max_hosts integer)
RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    WITH cells AS MATERIALIZED (
        SELECT * FROM benchlog_internal.host_cells(points)
    ), hosts AS (
        SELECT name, total, row_number() OVER (ORDER BY benchlog_internal.natural_key(name) COLLATE "C", name COLLATE "C") AS place
        FROM (
            SELECT host AS name, count(*) OVER () AS total FROM cells GROUP BY host
            ORDER BY min(coalesce(sign * value, '-Infinity')), count(*) - count(value) DESC, avg(sign * value::numeric), host
            LIMIT max_hosts
        ) AS worst
    ), drawn AS (
        SELECT array_agg(value) AS numbers, min(value) AS low, max(value) AS high, count(*) - count(value) AS failed,
            jsonb_agg(jsonb_build_object('row', a.place, 'column', b.place, 'value', value, 'failures', failures)
                      ORDER BY a.place, b.place) AS data
        FROM cells JOIN hosts AS a ON a.name = host JOIN hosts AS b ON b.name = peer
    ), named AS (
        SELECT array_agg(benchlog_internal.clipped(name) ORDER BY place) AS names, count(*) AS shown, max(total) AS total FROM hosts
    )
    SELECT benchlog_internal.chart_frame(title, subtitle, ARRAY[
            CASE WHEN failed > 0 THEN 'Black: no result' END,
            CASE WHEN shown < total THEN format('The %s of %s with the worst results', shown, benchlog_internal.counted(total, 'host')) END,
            'Left out: ' || benchlog_internal.counted(nullif(
                (SELECT count(*) FROM jsonb_to_recordset(points) AS point (host text, peer text) WHERE host || peer IS NULL), 0), 'row')
                || ' without a host and a peer'],
        jsonb_build_object('names', names, 'value', axis.words))
    || CASE WHEN data IS NULL THEN benchlog_internal.empty_chart() ELSE jsonb_build_object(
        'height', least(greatest(13 * shown, 320), 60 * shown, 1000),
        'data', jsonb_build_object('values', data),
        'transform', '[
            {"as": "host", "calculate": "chart.names[datum.row - 1]"},
            {"as": "peer", "calculate": "chart.names[datum.column - 1]"}
        ]'::jsonb || jsonb_build_object('as', 'amount', 'calculate', format($$isValid(datum.value) ? %s : 'no result'$$, axis.amount)),
        'mark', '{"type": "rect", "stroke": "white", "strokeWidth": 0.5, "invalid": null}'::jsonb,
        'encoding', jsonb_build_object(
            'x', benchlog_internal.host_axis('column', shown), 'y', benchlog_internal.host_axis('row', shown),
            'color', jsonb_build_object(
                'condition', '{"test": "!isValid(datum.value)", "value": "#000"}'::jsonb,
                'field', 'value', 'type', 'quantitative',
                -- Like an axis, the colors span at least a fifth of the values, or mere noise would look bad.
                'scale', jsonb_build_object('scheme', 'orangered', 'reverse', sign > 0, 'domain', CASE WHEN sign > 0
                    THEN ARRAY[coalesce(least(low, high - abs(high) / 5), 0), coalesce(high, 1)]
                    ELSE ARRAY[coalesce(low, 0), coalesce(greatest(high, low + abs(low) / 5), 1)] END),
                'legend', jsonb_build_object('gradientLength', 260, 'tickCount', 3, 'labelExpr', axis.amount)),
            'description', '{"field": "amount"}'::jsonb,
            'tooltip', '[{"field": "host", "title": "Host"}, {"field": "peer", "title": "Peer"},
                         {"field": "amount", "title": "Value"}, {"field": "failures", "title": "Failures"}]'::jsonb))
    END
    FROM drawn, named, benchlog_internal.number_axis('value', numbers, NULL, unit, false, false) AS axis;
END;
COMMENT ON FUNCTION benchlog_internal.heat_map_spec IS 'benchlog_heat_map, once its arguments are checked';

CREATE FUNCTION benchlog_heat_map(points jsonb, title text DEFAULT NULL, subtitle text DEFAULT NULL, unit text DEFAULT NULL,
                                  better text DEFAULT 'higher', max_hosts integer DEFAULT 64)
RETURNS jsonb LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp SET jit = off SET enable_nestloop = off AS $$
BEGIN
    points := benchlog_internal.checked_rows(points, '{host,peer,value}', 'client AS host, server AS peer, bandwidth AS value');
    PERFORM benchlog_internal.check_at_least('max_hosts', max_hosts, 2);
    RETURN benchlog_internal.heat_map_spec(points, title, subtitle, unit, benchlog_internal.better_sign('better', better), max_hosts);
END $$;
COMMENT ON FUNCTION benchlog_heat_map IS 'a Vega-Lite heat map of rows with host, peer and value';
