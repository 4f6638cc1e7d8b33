-- Adding, replacing, relabelling and removing parts

CREATE FUNCTION benchlog_internal.label_time(label text) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'benchlog_label_time' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.label_time IS 'the time that a time label stands for';

CREATE FUNCTION benchlog_internal.check_labels(labels jsonb) RETURNS void
AS 'MODULE_PATHNAME', 'benchlog_check_labels' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.check_labels IS 'refuses labels that the store cannot take';

CREATE FUNCTION benchlog_internal.empty_parts(part_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.mark_stale(part_ids);
    INSERT INTO benchlog_internal.vacated SELECT *, 0 FROM benchlog_internal.series_of(part_ids) ON CONFLICT DO NOTHING;
    DELETE FROM benchlog_internal.block WHERE part_id = ANY (part_ids);
    UPDATE benchlog_part SET run_id = NULL WHERE part_id = ANY (part_ids) AND run_id IS NOT NULL;
END;
COMMENT ON FUNCTION benchlog_internal.empty_parts IS 'deletes the results of these parts';

CREATE FUNCTION benchlog_internal.remove_parts(part_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.empty_parts(part_ids);
    DELETE FROM benchlog_part WHERE part_id = ANY (part_ids);
END;
COMMENT ON FUNCTION benchlog_internal.remove_parts IS 'deletes these parts without a trace';

CREATE FUNCTION benchlog_internal.rename_testbeds(part_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    UPDATE benchlog_part AS part
    SET loaded_labels = coalesce(loaded_labels, labels), labels = labels || jsonb_build_object('testbed', renamed.name)
    FROM (
        SELECT part_id, benchlog_internal.present_name('testbed', coalesce(labels ->> 'testbed', ''), labels ->> 'suite') AS name
        FROM benchlog_part WHERE part_id = ANY (part_ids) AND EXISTS (SELECT FROM benchlog_internal.new_name WHERE what = 'testbed')
    ) AS renamed
    WHERE part.part_id = renamed.part_id AND renamed.name <> coalesce(labels ->> 'testbed', '');
END;
COMMENT ON FUNCTION benchlog_internal.rename_testbeds IS 'labels these parts with the present names of their testbeds';

CREATE FUNCTION benchlog_internal.follow_labels(part_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.mark_stale(part_ids);
    SELECT benchlog_internal.rename_testbeds(part_ids);
    SELECT benchlog_internal.move_results(part_ids);
    SELECT benchlog_internal.assign_runs(part_ids);
END;
COMMENT ON FUNCTION benchlog_internal.follow_labels IS 'moves parts to the series and runs that their labels now call for';

CREATE FUNCTION benchlog_internal.relabel_parts(part_ids bigint[], changes jsonb) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    UPDATE benchlog_part
    SET loaded_labels = coalesce(loaded_labels, labels), relabels = coalesce(relabels, '{}') || changes,
        labels = jsonb_strip_nulls(labels || changes)
    WHERE part_id = ANY (part_ids);

    UPDATE benchlog_part AS part SET ("time", moment, written_at) = (
        SELECT at, at, at FROM coalesce(
            benchlog_internal.label_time(labels ->> 'time'), observed_at,
            (SELECT written_at FROM benchlog_internal.passage WHERE (source_id, passage) = (part.source_id, part.passage)),
            (SELECT loaded_at FROM benchlog_source WHERE source_id = part.source_id)) AS at)
    WHERE part_id = ANY (part_ids) AND changes ? 'time';

    SELECT benchlog_internal.follow_labels(part_ids);
END;
COMMENT ON FUNCTION benchlog_internal.relabel_parts IS 'sets labels of these parts, and removes those that are null';
