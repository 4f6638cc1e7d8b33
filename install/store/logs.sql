-- What a load asks about the logs that it has been given

CREATE FUNCTION benchlog_internal.path_key(name text, labels jsonb) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended(name, hashtextextended(coalesce(labels ->> 'suite', '') || '/' || coalesce(labels ->> 'testbed', ''), 0));
COMMENT ON FUNCTION benchlog_internal.path_key IS 'stands for a path. Machines and jobs of different suites may all use one.';

CREATE FUNCTION benchlog_internal.path_setting(source_file text) RETURNS bigint
AS 'MODULE_PATHNAME', 'benchlog_path_setting' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION benchlog_internal.path_setting IS 'a hash of the labels and the date in a path';

-- Version 1.0 hashed a log with its secrets, and one that is no longer stored cannot be hashed again.
CREATE FUNCTION benchlog_internal.outline(name text, size bigint, labels jsonb) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
RETURN int8send(size) || int8send(benchlog_internal.path_key(split_part(name, '/', -1), labels));
COMMENT ON FUNCTION benchlog_internal.outline IS 'stands for the hash of such a log, together with its time';

-- src/store/kin.c names the relations by their numbers. Some archives keep only whole seconds.
CREATE FUNCTION benchlog_internal.relatives(
    own_file text, own_name text, unrotated_name text, own_labels jsonb, own_hash bytea, own_setting bigint,
    own_size bigint, own_time timestamptz, reparsed_id bigint)
RETURNS TABLE (
    relation integer, size bigint, hash bytea, modified_at timestamptz, last_line bigint, has_same_labels boolean,
    source_id bigint, is_source boolean, is_kept boolean, source_file text, status text, labels jsonb, format text,
    named_format text, encoding text, path_pattern text, problems text[], pause_lines bigint[])
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT relation, found.size, found.hash, found.modified_at, found.last_line, found.labels = own_labels,
        source_id, source.hash = found.hash, EXISTS (SELECT FROM benchlog_chunk WHERE source_id = found.source_id OFFSET 0),
        source_file, status, source.labels, format, named_format, encoding, path_pattern, problems,
        ARRAY(SELECT first_line FROM benchlog_internal.passage WHERE source_id = found.source_id AND follows_pause)
    FROM (
        (SELECT 1 AS relation, source_id, size, hash, modified_at, last_line, labels FROM benchlog_internal.sighting
         WHERE reparsed_id IS NULL AND path_key = benchlog_internal.path_key(own_name, own_labels)
         ORDER BY sighting_id DESC LIMIT 1)
        UNION ALL
        (SELECT 2, source_id, size, hash, modified_at, last_line, labels FROM benchlog_internal.sighting
         WHERE reparsed_id IS NULL AND path_key = benchlog_internal.path_key(unrotated_name, own_labels)
         ORDER BY sighting_id DESC LIMIT 1)
        UNION ALL
        (SELECT 3, same.* FROM date_trunc('second', own_time) AS whole, LATERAL (
             VALUES (own_time, CASE own_time WHEN whole THEN whole + '0.999999 seconds' ELSE own_time END), (whole, whole)
         ) AS span (since, until), LATERAL (
             SELECT source_id, size, hash, modified_at, last_line, labels FROM benchlog_internal.sighting
             WHERE reparsed_id IS NULL AND setting = own_setting AND modified_at BETWEEN since AND until
                 AND hash IN (own_hash, benchlog_internal.outline(coalesce(unrotated_name, own_name), own_size, own_labels))
             LIMIT 1
         ) AS same LIMIT 1)
        UNION ALL
        (SELECT 4, source_id, size, hash, modified_at, last_line, labels FROM benchlog_internal.sighting
         WHERE reparsed_id IS NULL AND hash = own_hash LIMIT 1)
        UNION ALL
        (SELECT 5, source_id, size, hash, modified_at, last_line, labels FROM benchlog_source
         WHERE reparsed_id IS NULL AND last_line = 0 AND labels -> 'suite' IS NOT DISTINCT FROM own_labels -> 'suite'
             AND hashtextextended(coalesce(source_file, ''), 0) = hashtextextended(coalesce(own_file, ''), 0)
         ORDER BY source_id DESC LIMIT 1)
        UNION ALL
        SELECT 6, source_id, size, hash, modified_at, last_line, labels FROM benchlog_source WHERE source_id = reparsed_id
    ) AS found, LATERAL (
        SELECT hash, source_file, status, labels, format, named_format, encoding, path_pattern, problems
        FROM benchlog_source WHERE source_id = found.source_id OFFSET 0
    ) AS source;
END;
COMMENT ON FUNCTION benchlog_internal.relatives IS 'the files that a log may be a later sight or a copy of';

CREATE FUNCTION benchlog_internal.other_commit(source_ids bigint[], given text) RETURNS TABLE (commit text) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT (array_agg(coalesce(labels ->> 'commit', '') ORDER BY part_id DESC))[1]
    FROM benchlog_part WHERE source_id = ANY (source_ids)
    HAVING NOT bool_or(labels ->> 'commit' IS NOT DISTINCT FROM given);
END;
COMMENT ON FUNCTION benchlog_internal.other_commit IS 'the newest commit in these logs, unless they have the given one';

CREATE FUNCTION benchlog_internal.lock_stored_logs(source_ids bigint[]) RETURNS SETOF benchlog_source
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    source_ids := ARRAY(
        SELECT source_id FROM @extschema@.benchlog_chunk WHERE ordinal = 1 AND (source_ids IS NULL OR source_id = ANY (source_ids)));
    PERFORM benchlog_internal.lock_sources(source_ids);
    RETURN QUERY
    SELECT * FROM @extschema@.benchlog_source AS source
    WHERE source_id = ANY (source_ids) AND EXISTS (SELECT FROM @extschema@.benchlog_chunk WHERE source_id = source.source_id)
    ORDER BY source_id;
END $$;
COMMENT ON FUNCTION benchlog_internal.lock_stored_logs IS 'those of these logs, or of all, that can be read again';

-- A log that repeated their runs gives them when it is next parsed.
CREATE FUNCTION benchlog_internal.remove_sources(source_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM benchlog_internal.file WHERE source_id = ANY (source_ids);
    DELETE FROM benchlog_internal.sighting WHERE source_id = ANY (source_ids);
    DELETE FROM benchlog_internal.passage WHERE source_id = ANY (source_ids);
    UPDATE benchlog_internal.passage SET settled = -1, reading = NULL WHERE repeats_source_id = ANY (source_ids);
    DELETE FROM benchlog_chunk WHERE source_id = ANY (source_ids);
    DELETE FROM benchlog_source WHERE source_id = ANY (source_ids);
END;
COMMENT ON FUNCTION benchlog_internal.remove_sources IS 'deletes these logs, which must have no parts';
