
-- Reads the stored logs again. That gives their runs digests, masks their secrets, and moves each
-- history to the series that the next log will have.
SET LOCAL client_min_messages = error;

-- 1.0 read a tar file as one log. It stays so if its members give less, or would bring a deleted run back.
CREATE FUNCTION benchlog_internal.stored_bytes(id bigint) RETURNS bytea LANGUAGE sql
RETURN (SELECT string_agg(content, '' ORDER BY ordinal) FROM benchlog_chunk WHERE source_id = id);
CREATE FUNCTION benchlog_internal.can_unpack(source benchlog_source) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM benchlog_part WHERE source_id = source.source_id AND run_id IS NULL) AND (
        SELECT count(*)
        FROM benchlog_parse(benchlog_internal.stored_bytes(source.source_id), source.named_format, source.source_file, source.encoding)
        WHERE source_file <> source.source_file
    ) >= (SELECT coalesce(sum(points), 1) FROM benchlog_part JOIN benchlog_result USING (part_id) WHERE source_id = source.source_id);
EXCEPTION WHEN OTHERS THEN
    RETURN false;
END $$;

CREATE TEMPORARY TABLE archive AS
SELECT *, benchlog_internal.stored_bytes(source_id) AS content FROM benchlog_source AS source
WHERE CASE WHEN name ~* '\.(tar|tgz)$' THEN benchlog_internal.can_unpack(source) END;
DROP FUNCTION benchlog_internal.can_unpack, benchlog_internal.stored_bytes;

SELECT count(*) FROM benchlog_reparse(ARRAY(SELECT source_id FROM benchlog_source EXCEPT SELECT source_id FROM pg_temp.archive));

CREATE TEMPORARY TABLE archived_result AS
SELECT source_id, source_file, run_id, relabels, series_id, metric, value, points
FROM pg_temp.archive JOIN benchlog_part USING (source_id) JOIN benchlog_result USING (part_id) JOIN benchlog_series USING (series_id);
CREATE TEMPORARY TABLE last_id AS
SELECT (SELECT max(series_id) FROM benchlog_series) AS series_id, (SELECT max(part_id) FROM benchlog_part) AS part_id;

-- The runs and series stay, with what people said of them, until the members' results have taken that over.
WITH parts AS (DELETE FROM benchlog_part WHERE source_id IN (SELECT source_id FROM pg_temp.archive) RETURNING part_id)
DELETE FROM benchlog_internal.block WHERE part_id IN (TABLE parts);
SELECT benchlog_internal.remove_sources(ARRAY(SELECT source_id FROM pg_temp.archive));
INSERT INTO benchlog_inbox (source_file, content, modified_at, labels)
SELECT source_file, content, coalesce(modified_at, loaded_at),
    labels || jsonb_strip_nulls(jsonb_build_object('benchlog.format', named_format, 'benchlog.encoding', encoding))
FROM pg_temp.archive ORDER BY source_id;

CREATE TEMPORARY TABLE heir AS
SELECT DISTINCT ON (part.part_id, result.ordinal) part.part_id, old.run_id AS old_run_id, old.relabels,
    old.series_id AS old_id, result.ordinal
FROM benchlog_part AS part JOIN benchlog_source AS member USING (source_id)
    JOIN benchlog_result AS result USING (part_id) JOIN benchlog_series AS series USING (series_id)
    JOIN pg_temp.archived_result AS old ON (old.metric, old.value, old.points) = (series.metric, result.value, result.points)
WHERE part.part_id > (SELECT part_id FROM pg_temp.last_id) AND starts_with(member.source_file, old.source_file || '/')
ORDER BY part.part_id, result.ordinal, old.series_id <> series.series_id, old.source_id;

SELECT benchlog_internal.relabel_parts(array_agg(DISTINCT part_id), relabels) FROM pg_temp.heir WHERE relabels IS NOT NULL GROUP BY relabels;
UPDATE benchlog_run AS run SET excluded = true, note = was.note
FROM pg_temp.heir JOIN benchlog_part AS part USING (part_id) JOIN benchlog_run AS was ON was.run_id = old_run_id
WHERE run.run_id = part.run_id AND was.excluded;

-- Only a series that has no last run takes over another's settings.
UPDATE benchlog_internal.last_block AS last SET slots = last.slots & ~new.slots
FROM (SELECT band, bit_or(1::bigint << (slot - 1)) AS slots FROM benchlog_internal.slot
      WHERE series_id > (SELECT series_id FROM pg_temp.last_id) GROUP BY band) AS new
WHERE last.band = new.band;
SELECT benchlog_internal.carry_decisions(ARRAY(
    SELECT DISTINCT (old_id, series_id, old_run_id, 1)::benchlog_internal.move
    FROM pg_temp.heir JOIN benchlog_result USING (part_id, ordinal) WHERE old_id <> series_id));
SELECT benchlog_internal.hand_over(array_agg(old_run_id), array_agg(run_id)) FROM pg_temp.heir JOIN benchlog_part USING (part_id);
INSERT INTO benchlog_internal.vacated
SELECT old_id, series_id FROM pg_temp.heir JOIN benchlog_result USING (part_id, ordinal) WHERE old_id <> series_id
UNION SELECT series_id, 0 FROM pg_temp.archived_result
ON CONFLICT DO NOTHING;
INSERT INTO benchlog_internal.stale AS stale
SELECT run_id, '-infinity', array_agg(band), array_agg(1::bigint << (slot - 1))
FROM pg_temp.archived_result JOIN benchlog_internal.slot USING (series_id)
WHERE run_id IN (SELECT run_id FROM benchlog_run) GROUP BY run_id
ON CONFLICT (run_id) DO UPDATE SET bands = stale.bands || excluded.bands, slots = stale.slots || excluded.slots;
SELECT benchlog_internal.mark_stale(ARRAY(SELECT part_id FROM pg_temp.heir));
SELECT benchlog_internal.refresh();
DROP TABLE pg_temp.archive, pg_temp.archived_result, pg_temp.last_id, pg_temp.heir;

-- 1.0 kept a pushed file that it skipped, which may be a file of passwords. Files on the server that
-- gave nothing are tried again, since more can now be read.
DELETE FROM benchlog_chunk WHERE source_id IN (SELECT source_id FROM benchlog_source WHERE status = 'skipped');
DELETE FROM benchlog_internal.file WHERE source_id IN (SELECT source_id FROM benchlog_source WHERE last_line = 0 AND status <> 'deleted');

-- What could not be read again is given the same masks, spellings and units as a new log's results.
CREATE FUNCTION benchlog_internal.canonical_params(jsonb) RETURNS jsonb AS 'MODULE_PATHNAME', 'benchlog_canonical_params' LANGUAGE C STRICT;
CREATE FUNCTION benchlog_internal.base_unit(text) RETURNS text AS 'MODULE_PATHNAME', 'benchlog_base_unit' LANGUAGE C STRICT;
CREATE FUNCTION benchlog_internal.unit_factor(text) RETURNS float8 AS 'MODULE_PATHNAME', 'benchlog_unit_factor' LANGUAGE C STRICT;
CREATE FUNCTION benchlog_internal.masked(text) RETURNS text AS 'MODULE_PATHNAME', 'benchlog_without_secrets' LANGUAGE C STRICT;
CREATE FUNCTION benchlog_internal.masked_json(object jsonb) RETURNS jsonb LANGUAGE plpgsql STRICT AS $$
BEGIN
    RETURN benchlog_internal.masked(object::text)::jsonb;
EXCEPTION WHEN invalid_text_representation THEN
    RETURN (SELECT jsonb_object_agg(key, CASE WHEN benchlog_internal.masked(member) = member THEN value ELSE '"***"' END)
            FROM jsonb_each(object), concat(jsonb_build_object(key, value)) AS member);
END $$;

CREATE TEMPORARY VIEW unread_series AS
SELECT series_id FROM benchlog_series
EXCEPT
SELECT series_id FROM benchlog_result JOIN benchlog_part USING (part_id) WHERE source_id IN (SELECT source_id FROM benchlog_chunk);

UPDATE benchlog_part SET context = benchlog_internal.masked_json(context) WHERE benchlog_internal.masked(context::text) <> context::text;

INSERT INTO benchlog_internal.vacated
SELECT old_id, new_id, factor
FROM (
    SELECT array_agg(series_id) AS old_ids, array_agg(benchlog_internal.unit_factor(unit)) AS factors,
        benchlog_internal.find_series(array_agg(jsonb_populate_record(series, spelled)), false) AS new_ids
    FROM benchlog_series AS series, jsonb_build_object(
        'benchmark', benchlog_internal.masked(benchmark), 'unit', benchlog_internal.base_unit(unit),
        'params', benchlog_internal.canonical_params(benchlog_internal.masked_json(params))) AS spelled
    WHERE series_id IN (TABLE pg_temp.unread_series)
        AND spelled::text <> jsonb_build_object('benchmark', benchmark, 'unit', unit, 'params', params)::text
) AS respelled, unnest(old_ids, new_ids, factors) AS pair (old_id, new_id, factor)
WHERE old_id <> new_id;

-- All that is derived is worked out afresh. 1.0 left series behind when it forgot a log.
INSERT INTO benchlog_internal.vacated SELECT series_id, 0 FROM pg_temp.unread_series;
SELECT benchlog_internal.mark_stale(ARRAY(SELECT part_id FROM benchlog_part));
UPDATE benchlog_internal.stale SET since = '-infinity';
SELECT benchlog_internal.refresh();

DELETE FROM benchlog_min_size
WHERE benchlog_internal.masked(benchmark) <> benchmark AND benchmark NOT IN (SELECT benchmark FROM benchlog_series);

-- A built-in format may have changed in ways that only its next log will show.
INSERT INTO benchlog_internal.unread_series
SELECT series_id, benchlog_internal.origin(source, series)
FROM (
    SELECT DISTINCT ON (series_id) series_id, source_id
    FROM pg_temp.unread_series JOIN benchlog_result USING (series_id) JOIN benchlog_part USING (part_id)
    WHERE source_id IN (SELECT source_id FROM benchlog_source WHERE status <> 'imported')
    ORDER BY series_id, "time" DESC
) AS latest JOIN benchlog_series AS series USING (series_id) JOIN benchlog_source AS source USING (source_id)
WHERE series.format NOT IN (SELECT name FROM benchlog_user_format);

DROP VIEW pg_temp.unread_series;
DROP FUNCTION benchlog_internal.canonical_params, benchlog_internal.base_unit, benchlog_internal.unit_factor,
    benchlog_internal.masked, benchlog_internal.masked_json;

-- The materialized views that after.sql has made anew
DO $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT unnest(indexes || CASE WHEN was_filled THEN ARRAY['REFRESH MATERIALIZED VIEW ' || name] END) FROM pg_temp.materialized ORDER BY id
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;
DROP TABLE pg_temp.materialized;
