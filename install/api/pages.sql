-- HTML pages. Their markup, styles and script are in web/.

CREATE FUNCTION benchlog_internal.web_page(content json) RETURNS text
AS 'MODULE_PATHNAME', 'benchlog_web_page' LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.web_page IS 'the page, in ASCII, that shows a report or some charts';

CREATE FUNCTION benchlog_page(charts jsonb, title text DEFAULT NULL, base_url text DEFAULT NULL)
RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN benchlog_internal.web_page(json_build_object(
    'title', title, 'charts', coalesce(jsonb_path_query_array(charts, 'lax $[*] ? (@ != null)'), '[]')));
COMMENT ON FUNCTION benchlog_page IS 'an HTML page that draws a Vega-Lite chart, or an array of them';
