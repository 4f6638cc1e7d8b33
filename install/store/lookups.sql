-- Finding stored results

-- The steps that a job took before it died are good measurements, but no result to judge it by.
CREATE FUNCTION benchlog_internal.cut_short(part_ids bigint[]) RETURNS TABLE (source_id bigint, passage integer) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (
        SELECT DISTINCT source_id, passage FROM benchlog_part
        WHERE passage > 0 AND part_id = ANY (ARRAY(
            SELECT part_id FROM benchlog_result WHERE part_id = ANY (part_ids) AND status <> 'ok' AND value IS NULL))
    ) AS ended
    WHERE EXISTS (
        SELECT FROM benchlog_part JOIN benchlog_result USING (part_id)
        WHERE (source_id, passage) = (ended.source_id, ended.passage) AND first_step IS NOT NULL OFFSET 0);
END;
COMMENT ON FUNCTION benchlog_internal.cut_short IS 'the passages among these parts that have steps, and failed or did not finish';

-- One scan of a range, with a binary search for each result, is faster than a lookup for each part.
CREATE FUNCTION benchlog_internal.results_in(series integer, parts bigint[], numbers integer[])
RETURNS TABLE (runs integer[], "values" float8[]) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT array_agg(numbers[width_bucket(part_id, parts)]), array_agg(value) FROM benchlog_result
    WHERE series_id = series AND part_id BETWEEN parts[1] AND parts[cardinality(parts)]
        AND parts[width_bucket(part_id, parts)] = part_id AND status = 'ok' AND abs(value) < 'Infinity';
END;
COMMENT ON FUNCTION benchlog_internal.results_in IS 'the good, finite results of a series in sorted parts, and the numbers of their runs';

-- Steps are no repeats, and nor are the ranks that print them.
CREATE FUNCTION benchlog_internal.repeats(series integer, part_ids bigint[]) RETURNS float8[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT reading FROM benchlog_result, unnest(coalesce(samples, point_values, ARRAY[value])) AS reading
    WHERE series_id = series AND part_id = ANY (part_ids) AND status = 'ok'
        AND first_step IS NULL AND point_steps IS NULL AND reading IS NOT NULL);
COMMENT ON FUNCTION benchlog_internal.repeats IS 'the repeated readings of a series in these parts';
