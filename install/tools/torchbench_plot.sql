-- A TorchBench sweep, plotted straight from its folders

-- A line has the name of its path's last folder, or the whole path if that name is taken.
-- jit-speedup and delta are not on the scores' scale.
CREATE FUNCTION torchbench_chart(paths text[], reference_path text, subscores boolean DEFAULT false,
                                 version text DEFAULT 'v1', normalized boolean DEFAULT false)
RETURNS jsonb LANGUAGE sql VOLATILE STRICT
BEGIN ATOMIC
    WITH scores AS (
        SELECT name, build_date, CASE WHEN normalized THEN normalized_score ELSE score END AS value,
            CASE path WHEN source_file THEN regexp_replace(path, '/+[^/]*$', '') ELSE rtrim(path, '/') END AS place,
            substring(source_file FROM '[^/]*/*[^/]*$') AS file
        FROM unnest(paths) AS path, torchbench_sweep(path, reference_path, version)
        WHERE name = 'total' OR (subscores AND name ~ '^subscore-|-overall$' AND tests + tests_missing > 0)
    ), named AS (
        SELECT *, CASE WHEN min(place) OVER namesakes = max(place) OVER namesakes THEN folder ELSE place END AS label
        FROM scores, substring(regexp_replace(place, '/+[^/]*[*?[].*', '') FROM '[^/]*$') AS folder
        WINDOW namesakes AS (PARTITION BY folder)
    )
    SELECT benchlog_chart(
        jsonb_agg(jsonb_build_object(
            'time', build_date, 'value', value, 'note', file, 'series', benchlog_internal.joined(label, nullif(name, 'total'))))
            FILTER (WHERE build_date IS NOT NULL AND value IS NOT NULL),
        title => 'TorchBench score ' || version || CASE WHEN normalized THEN ', normalized' ELSE '' END,
        subtitle => 'Left out: ' || nullif(concat_ws('; ',
            benchlog_internal.counted(nullif(count(*) FILTER (WHERE build_date IS NULL AND name = 'total'), 0), 'file')
                || ' without a build date',
            benchlog_internal.counted(nullif(count(*) FILTER (WHERE build_date IS NOT NULL AND value IS NULL), 0), 'score')
                || ' for lack of tests that the reference has'
                || CASE WHEN normalized THEN '' ELSE ' (try normalized => true)' END), ''),
        unit => 'score', from_zero => true)
    FROM named;
END;
COMMENT ON FUNCTION torchbench_chart IS 'a Vega-Lite chart of scores by build date, with a line per path';

CREATE FUNCTION torchbench_plot(paths text[], reference_path text, subscores boolean DEFAULT false,
                                version text DEFAULT 'v1', normalized boolean DEFAULT false, base_url text DEFAULT NULL)
RETURNS text LANGUAGE sql VOLATILE
RETURN benchlog_page(torchbench_chart(paths, reference_path, subscores, version, normalized), base_url => base_url);
COMMENT ON FUNCTION torchbench_plot(text[], text, boolean, text, boolean, text)
IS 'an HTML page that plots the scores of the result files under several paths';

CREATE FUNCTION torchbench_plot(path text, reference_path text, subscores boolean DEFAULT false,
                                version text DEFAULT 'v1', normalized boolean DEFAULT false, base_url text DEFAULT NULL)
RETURNS text LANGUAGE sql VOLATILE
RETURN torchbench_plot(ARRAY[path], reference_path, subscores, version, normalized, base_url);
COMMENT ON FUNCTION torchbench_plot(text, text, boolean, text, boolean, text)
IS 'an HTML page that plots the scores of the result files under a path';
