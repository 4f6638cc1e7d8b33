-- Results, packed. A row and two index entries for each result would take ten times its space, and most of a load's time.
--
-- Up to 63 series that are measured together form a band, in which each has a slot for life. A block holds
-- results of one band in one part, as arrays that are indexed by slot. src/store/blocks.c writes them.

CREATE TABLE benchlog_internal.slot (
    series_id integer PRIMARY KEY,
    band integer NOT NULL,
    slot integer NOT NULL CHECK (slot BETWEEN 1 AND 63),
    UNIQUE (band, slot) INCLUDE (series_id)
);
COMMENT ON TABLE benchlog_internal.slot IS 'where each series'' results are in a block; a band has the number of its first series';

CREATE TYPE benchlog_internal.extras AS (
    point_values float8[], point_steps bigint[], point_lines bigint[], point_times timestamptz[], samples float8[], detail jsonb
);
COMMENT ON TYPE benchlog_internal.extras IS 'what a result has besides its value';

-- Only a block of one large result goes out of line, where each use of a slot has to fetch all of it.
CREATE TABLE benchlog_internal.block (
    part_id bigint,
    band integer,
    first_ordinal integer,
    slots bigint NOT NULL,
    run_in_file integer NOT NULL,
    status text NOT NULL,
    branch text COLLATE "C" NOT NULL,
    "values" float8[] NOT NULL,
    ordinals integer[] NOT NULL,
    lines bigint[],
    first_steps bigint[],
    point_counts integer[],
    extras benchlog_internal.extras[],
    PRIMARY KEY (part_id, band, first_ordinal)
) WITH (toast_tuple_target = 8160);
ALTER TABLE benchlog_internal.block ALTER extras SET STORAGE EXTERNAL;
CREATE INDEX block_by_band ON benchlog_internal.block (band, branch, part_id);
CREATE INDEX block_not_ok ON benchlog_internal.block (part_id) WHERE status <> 'ok';
COMMENT ON TABLE benchlog_internal.block IS 'results of one band and part; a series that the part repeats is in several';
COMMENT ON COLUMN benchlog_internal.block.slots IS 'a bit for each slot that it fills, from the lowest up';
COMMENT ON COLUMN benchlog_internal.block.branch IS 'its part''s, so that one branch can be read without the others';
COMMENT ON COLUMN benchlog_internal.block.point_counts IS 'NULL for a result of one point';

SELECT pg_extension_config_dump('benchlog_internal.slot', '');
SELECT pg_extension_config_dump('benchlog_internal.block', '');

CREATE FUNCTION benchlog_internal.has_slot(slots bigint, slot integer) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (slots >> (slot - 1)) & 1 <> 0;
COMMENT ON FUNCTION benchlog_internal.has_slot IS 'whether a slot''s bit is set';

CREATE FUNCTION benchlog_internal.series_in(of_band integer, slots bigint) RETURNS TABLE (series_id integer, slot integer)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT series_id, slot FROM benchlog_internal.slot WHERE band = of_band AND benchlog_internal.has_slot(slots, slot) OFFSET 0;
END;
COMMENT ON FUNCTION benchlog_internal.series_in IS 'the series in some slots of a band';

CREATE FUNCTION benchlog_internal.result_at(block benchlog_internal.block, slot integer)
RETURNS TABLE (
    ordinal integer, part_id bigint, line bigint, first_step bigint, value float8, run_in_file integer, points integer, status text,
    point_values float8[], point_steps bigint[], point_lines bigint[], samples float8[], detail jsonb, point_times timestamptz[])
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT (block).ordinals[slot], (block).part_id, (block).lines[slot], (block).first_steps[slot], (block)."values"[slot],
        (block).run_in_file, coalesce((block).point_counts[slot], 1), (block).status,
        (block).extras[slot].point_values, (block).extras[slot].point_steps, (block).extras[slot].point_lines,
        (block).extras[slot].samples, (block).extras[slot].detail, (block).extras[slot].point_times;
END;
COMMENT ON FUNCTION benchlog_internal.result_at IS 'the result in one slot of a block';

CREATE VIEW benchlog_result AS
SELECT series_id, result.*
FROM benchlog_internal.slot JOIN benchlog_internal.block USING (band), benchlog_internal.result_at(block, slot) AS result
WHERE benchlog_internal.has_slot(slots, slot);
COMMENT ON VIEW benchlog_result IS 'one row per series and invocation of a tool';
COMMENT ON COLUMN benchlog_result.value IS 'the summary of its points, which are steps or repeats';
COMMENT ON COLUMN benchlog_result.point_values IS 'NULL if there is one point, or they were pruned';
COMMENT ON COLUMN benchlog_result.point_steps IS 'NULL if they count up from first_step';
COMMENT ON COLUMN benchlog_result.point_lines IS 'NULL if they count up from line';
COMMENT ON COLUMN benchlog_result.point_times IS 'NULL unless its steps have different times';
COMMENT ON COLUMN benchlog_result.detail IS 'an object; for several points, an array of them';

-- An edit deletes blocks, and writes what is to become of their results here, in order of part.
CREATE VIEW benchlog_internal.result_inbox AS SELECT * FROM benchlog_result WHERE false;
COMMENT ON VIEW benchlog_internal.result_inbox IS 'packs results into blocks, once the statement that writes them has ended';

CREATE FUNCTION benchlog_internal.result_trigger() RETURNS trigger AS 'MODULE_PATHNAME', 'benchlog_result_trigger' LANGUAGE C;
COMMENT ON FUNCTION benchlog_internal.result_trigger IS 'packs what is written to result_inbox';

CREATE TRIGGER each_result INSTEAD OF INSERT ON benchlog_internal.result_inbox
FOR EACH ROW EXECUTE FUNCTION benchlog_internal.result_trigger();
CREATE TRIGGER start_packing BEFORE INSERT ON benchlog_internal.result_inbox EXECUTE FUNCTION benchlog_internal.result_trigger();
CREATE TRIGGER finish_packing AFTER INSERT ON benchlog_internal.result_inbox EXECUTE FUNCTION benchlog_internal.result_trigger();
