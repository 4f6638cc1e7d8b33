-- Finding stored results. Each lookup is LATERAL and has OFFSET 0: a first load fills tables that have never been
-- analyzed, and left free, the planner reads all results for each run.

CREATE TYPE benchlog_internal.reading AS (part_id bigint, run_id bigint, place timestamptz, "values" float8[]);
COMMENT ON TYPE benchlog_internal.reading IS 'the values of a block, and where they stand in history';

CREATE FUNCTION benchlog_internal.medians(readings benchlog_internal.reading[]) RETURNS float8[]
AS 'MODULE_PATHNAME', 'benchlog_slot_medians' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.medians IS 'for each slot, its one value or the median of its finite ones';

CREATE FUNCTION benchlog_internal.by_slot(readings benchlog_internal.reading[])
RETURNS TABLE (slot integer, runs integer[], "values" float8[])
AS 'MODULE_PATHNAME', 'benchlog_by_slot' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 30;
COMMENT ON FUNCTION benchlog_internal.by_slot IS 'the finite values of each slot, and their runs';

CREATE FUNCTION benchlog_internal.blocks_in(part bigint) RETURNS SETOF benchlog_internal.block LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT * FROM benchlog_internal.block WHERE part_id = part OFFSET 0;
END;
COMMENT ON FUNCTION benchlog_internal.blocks_in IS 'the blocks of a part';

CREATE FUNCTION benchlog_internal.results_of(part bigint) RETURNS SETOF benchlog_result LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT series_id, result.*
    FROM benchlog_internal.blocks_in(part) AS block, benchlog_internal.series_in(band, slots),
        benchlog_internal.result_at(block, slot) AS result;
END;
COMMENT ON FUNCTION benchlog_internal.results_of IS 'the results of a part';

CREATE FUNCTION benchlog_internal.series_of(part_ids bigint[]) RETURNS SETOF integer LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT series_id
    FROM (SELECT band, bit_or(slots) AS slots FROM benchlog_internal.block WHERE part_id = ANY (part_ids) GROUP BY band) AS bands,
        benchlog_internal.series_in(band, slots);
END;
COMMENT ON FUNCTION benchlog_internal.series_of IS 'the series that have a result in these parts, once each';

CREATE FUNCTION benchlog_internal.parts_with(series integer) RETURNS SETOF bigint LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT part_id FROM benchlog_internal.slot AS own, LATERAL (
        SELECT part_id FROM benchlog_internal.block WHERE band = own.band AND benchlog_internal.has_slot(slots, own.slot) OFFSET 0
    ) AS blocks
    WHERE series_id = series;
END;
COMMENT ON FUNCTION benchlog_internal.parts_with IS 'the part of each result of a series';

-- Repeats within one run are not independent of each other, so they give one value.
CREATE FUNCTION benchlog_internal.bands_of(run bigint)
RETURNS TABLE (band integer, slots bigint, first_part_id bigint, last_part_id bigint, "values" float8[])
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT band, bit_or(slots), min(block.part_id), max(block.part_id),
        benchlog_internal.medians(array_agg((block.part_id, run_id, NULL, "values")::benchlog_internal.reading))
    FROM benchlog_part AS part, benchlog_internal.blocks_in(part.part_id) AS block
    WHERE run_id = run AND status = 'ok'
    GROUP BY band;
END;
COMMENT ON FUNCTION benchlog_internal.bands_of IS 'the good results of a run, by band';

CREATE FUNCTION benchlog_internal.values_of(run bigint) RETURNS TABLE (series_id integer, value float8)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT series_id, "values"[slot] FROM benchlog_internal.bands_of(run), benchlog_internal.series_in(band, slots);
END;
COMMENT ON FUNCTION benchlog_internal.values_of IS 'one run''s rows of benchlog_run_values';

-- A view, so that the right to read a view that is built on it is enough.
CREATE VIEW benchlog_internal.good_block AS
SELECT band, branch, part_id, run.*, slots, (part_id, run_id, place, "values")::benchlog_internal.reading AS reading
FROM benchlog_internal.block, LATERAL (
    SELECT run_id, place FROM benchlog_run
    WHERE run_id = (SELECT run_id FROM benchlog_part WHERE part_id = block.part_id) AND NOT excluded OFFSET 0
) AS run
WHERE status = 'ok';
COMMENT ON VIEW benchlog_internal.good_block IS 'the blocks of good results, less those of excluded runs; to be read by band and branch';

-- The steps that a job took before it died are good measurements, but no result to judge it by.
CREATE FUNCTION benchlog_internal.cut_short(part_ids bigint[]) RETURNS TABLE (source_id bigint, passage integer) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (
        SELECT DISTINCT source_id, passage FROM benchlog_part
        WHERE passage > 0 AND part_id = ANY (ARRAY(
            SELECT part_id FROM benchlog_internal.block
            WHERE part_id = ANY (part_ids) AND status <> 'ok'
                AND bit_count(slots::bit(64)) > cardinality(array_remove("values", NULL))))
    ) AS ended
    WHERE EXISTS (
        SELECT FROM benchlog_part AS part, benchlog_internal.blocks_in(part.part_id)
        WHERE (source_id, passage) = (ended.source_id, ended.passage) AND first_steps IS NOT NULL OFFSET 0);
END;
COMMENT ON FUNCTION benchlog_internal.cut_short IS 'the passages among these parts that have steps, and failed or did not finish';

CREATE FUNCTION benchlog_internal.results_in(parts bigint[], numbers integer[])
RETURNS TABLE (series_id integer, runs integer[], "values" float8[]) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT (SELECT series_id FROM benchlog_internal.slot WHERE (band, slot) = (bands.band, found.slot)), runs, "values"
    FROM (
        SELECT band, array_agg((part_id, number, NULL, "values")::benchlog_internal.reading) AS readings
        FROM unnest(parts, numbers) AS given (id, number), benchlog_internal.blocks_in(id)
        WHERE status = 'ok' GROUP BY band
    ) AS bands, benchlog_internal.by_slot(readings) AS found;
END;
COMMENT ON FUNCTION benchlog_internal.results_in IS 'the good, finite results of each series in these parts, in their order, and the numbers of their runs';

-- Steps are no repeats, and nor are the ranks that print them.
CREATE FUNCTION benchlog_internal.repeats(series integer, part_ids bigint[]) RETURNS float8[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT reading FROM benchlog_internal.slot AS own, LATERAL (
        SELECT result.* FROM benchlog_internal.block, benchlog_internal.result_at(block, own.slot) AS result
        WHERE block.part_id = ANY (part_ids) AND band = own.band AND benchlog_internal.has_slot(slots, own.slot)
        ORDER BY block.part_id, ordinal OFFSET 0
    ) AS results, unnest(coalesce(samples, point_values, ARRAY[value])) AS reading
    WHERE series_id = series AND status = 'ok' AND first_step IS NULL AND point_steps IS NULL AND reading IS NOT NULL);
COMMENT ON FUNCTION benchlog_internal.repeats IS 'the repeated readings of a series in these parts, in their order';
