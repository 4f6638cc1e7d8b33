-- The latest run of each series

-- Each slot goes to the latest of the runs that had it so far and the runs that have changed. A band that has lost
-- a latest result looks through its whole history. The old rows are gone before the first new one is sorted out.
CREATE FUNCTION benchlog_internal.refresh_last_runs() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    WITH runs AS MATERIALIZED (
        SELECT run_id, place, branch, excluded, bands FROM benchlog_internal.stale_runs WHERE bands <> '{}'
    ), fresh AS MATERIALIZED (
        SELECT run_id, place, slots, first_part_id, last_part_id, band, branch
        FROM runs, benchlog_internal.bands_of(run_id) WHERE NOT excluded
    ), old AS (
        DELETE FROM benchlog_internal.last_block AS last
        WHERE ctid = ANY (ARRAY(
            SELECT own.ctid FROM (SELECT band, branch FROM fresh UNION SELECT unnest(bands), branch FROM runs) AS touched,
                LATERAL (SELECT ctid FROM benchlog_internal.last_block WHERE (band, branch) = (touched.band, touched.branch) OFFSET 0) AS own))
        RETURNING last.*, EXISTS (SELECT FROM benchlog_internal.stale WHERE run_id = last.run_id AND bands <> '{}' OFFSET 0) AS has_changed
    ), lost AS (
        SELECT DISTINCT band, branch FROM (
            SELECT band, old.branch, has_changed, fresh.place >= old.place AND old.slots & ~fresh.slots = 0 AS stands
            FROM old FULL JOIN fresh USING (run_id, band) OFFSET 0
        ) AS compared WHERE has_changed AND stands IS NOT TRUE
    ), candidates AS (
        TABLE fresh
        UNION ALL
        SELECT run_id, place, slots, first_part_id, last_part_id, band, branch FROM old WHERE NOT has_changed
        UNION ALL
        SELECT run_id, place, slots, part_id, part_id, band, branch FROM lost, LATERAL (
            SELECT run_id, place, slots, part_id FROM benchlog_internal.good_block WHERE (band, branch) = (lost.band, lost.branch COLLATE "C") OFFSET 0
        ) AS history
    )
    INSERT INTO benchlog_internal.last_block
    SELECT * FROM (
        SELECT run_id, place, bit_or(slots) & ~coalesce(bit_or(bit_or(slots)) OVER later, 0) AS slots,
            min(first_part_id), max(last_part_id), band, branch
        FROM candidates GROUP BY band, branch, place, run_id
        WINDOW later AS (PARTITION BY band, branch ORDER BY place DESC, run_id DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    ) AS latest WHERE slots <> 0;
END $$;
COMMENT ON FUNCTION benchlog_internal.refresh_last_runs IS 'finds the latest run of changed series';
