-- What every change to the store is made of: lock its suites, change, mark as stale, refresh.

-- The advisory lock shows who holds it. The update makes a transaction whose snapshot predates
-- another's load fail to serialize, where it would load the same logs again.
CREATE FUNCTION benchlog_internal.lock_suites(suites text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    class constant integer := hashtext('benchlog') & 2147483647;
    wanted record;
    holder text;
BEGIN
    FOR wanted IN
        SELECT DISTINCT hashtext(suite) & 2147483647 AS key, suite FROM unnest(suites) AS suite
        WHERE suite IS NOT NULL ORDER BY 1
    LOOP
        IF NOT has_table_privilege('benchlog_internal.suite_lock', 'UPDATE') THEN
            RAISE insufficient_privilege USING MESSAGE = format('permission denied for role "%s" to change history', current_user),
                HINT = 'benchlog_grant_load(role) lets a role edit it.';
        END IF;
        IF NOT pg_try_advisory_xact_lock(class, wanted.key) THEN
            SELECT concat('process ', pid, ' of role "' || usename || '"', ' (' || nullif(application_name, '') || ')',
                          ' on ' || host(client_addr), ' since ' || date_trunc('second', xact_start))
            INTO holder FROM pg_locks LEFT JOIN pg_stat_activity USING (pid)
            WHERE (locktype, classid, objid, objsubid) = ('advisory', class::oid, wanted.key::oid, 2) AND granted
                AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
            RAISE NOTICE 'waiting for suite "%", which is held by %', wanted.suite, coalesce(holder, 'another transaction')
                USING ERRCODE = 'lock_not_available';
            PERFORM pg_advisory_xact_lock(class, wanted.key);
        END IF;
        INSERT INTO benchlog_internal.suite_lock AS held VALUES (wanted.suite, pg_current_xact_id())
        ON CONFLICT (suite) DO UPDATE SET transaction_id = excluded.transaction_id
        WHERE held.transaction_id <> excluded.transaction_id;
    END LOOP;
END $$;
COMMENT ON FUNCTION benchlog_internal.lock_suites IS 'waits until no other transaction is changing these suites, and says for whom';

CREATE FUNCTION benchlog_internal.lock_series(series_ids integer[]) RETURNS void LANGUAGE sql
RETURN benchlog_internal.lock_suites(ARRAY(SELECT DISTINCT suite FROM benchlog_series WHERE series_id = ANY (series_ids)));
COMMENT ON FUNCTION benchlog_internal.lock_series IS 'locks the suites of these series';

CREATE FUNCTION benchlog_internal.lock_sources(source_ids bigint[]) RETURNS void LANGUAGE sql
RETURN benchlog_internal.lock_suites(ARRAY(
    SELECT DISTINCT coalesce(labels ->> 'suite', '') FROM benchlog_part WHERE source_id = ANY (source_ids)));
COMMENT ON FUNCTION benchlog_internal.lock_sources IS 'locks the suites that these logs have results in';

CREATE FUNCTION benchlog_internal.mark_stale(part_ids bigint[], only_bands integer[] DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO benchlog_internal.stale AS stale
    SELECT run_id, (SELECT place FROM @extschema@.benchlog_run WHERE run_id = parts.run_id), coalesce(bands, '{}'), coalesce(slots, '{}')
    FROM (
        SELECT run_id, array_agg(part_id) AS ids FROM @extschema@.benchlog_part
        WHERE part_id = ANY (part_ids) AND run_id IS NOT NULL GROUP BY run_id
    ) AS parts, LATERAL (
        SELECT array_agg(band) AS bands, array_agg(slots) AS slots FROM (
            SELECT band, bit_or(slots) AS slots FROM unnest(ids) AS id, benchlog_internal.blocks_in(id)
            WHERE only_bands IS DISTINCT FROM '{}' GROUP BY band
        ) AS filled WHERE only_bands IS NULL OR band IN (SELECT unnest(only_bands))
    ) AS changed
    ON CONFLICT (run_id) DO UPDATE
    SET since = least(stale.since, excluded.since), bands = stale.bands || excluded.bands, slots = stale.slots || excluded.slots;
END $$;
COMMENT ON FUNCTION benchlog_internal.mark_stale IS 'notes that these parts have come, or are about to go';

CREATE FUNCTION benchlog_internal.mark_runs_stale(run_ids bigint[], only_bands integer[] DEFAULT NULL) RETURNS void
LANGUAGE sql
RETURN benchlog_internal.mark_stale(ARRAY(SELECT part_id FROM benchlog_part WHERE run_id = ANY (run_ids)), only_bands);
COMMENT ON FUNCTION benchlog_internal.mark_runs_stale IS 'notes that these runs have changed';

CREATE FUNCTION benchlog_internal.bands_with(series_ids integer[]) RETURNS integer[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT DISTINCT band FROM benchlog_internal.slot WHERE series_id = ANY (series_ids));
COMMENT ON FUNCTION benchlog_internal.bands_with IS 'the bands of these series';

CREATE FUNCTION benchlog_internal.mark_series_stale(series_ids integer[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.mark_stale(ARRAY(SELECT DISTINCT part_id FROM benchlog_internal.block WHERE band = ANY (bands)), bands)
    FROM benchlog_internal.bands_with(series_ids) AS bands;
END;
COMMENT ON FUNCTION benchlog_internal.mark_series_stale IS 'notes that the whole history of these series has changed';
