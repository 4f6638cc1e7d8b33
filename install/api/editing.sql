-- Editing history

CREATE FUNCTION benchlog_internal.parts_to_edit(of_run bigint) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    part_ids bigint[];
BEGIN
    PERFORM benchlog_internal.lock_suites(ARRAY(SELECT suite FROM @extschema@.benchlog_run WHERE run_id = of_run));
    SELECT array_agg(part_id) INTO part_ids FROM @extschema@.benchlog_part WHERE run_id = of_run;
    IF part_ids IS NULL THEN
        RAISE 'there is no run %', of_run USING ERRCODE = 'no_data_found', HINT = 'The table benchlog_run lists them.';
    END IF;
    RETURN part_ids;
END $$;
COMMENT ON FUNCTION benchlog_internal.parts_to_edit IS 'locks a run''s suite, and returns its parts';

CREATE FUNCTION benchlog_relabel(run_id bigint, labels jsonb) RETURNS bigint
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    part_ids bigint[];
    benchmarks bigint;
BEGIN
    PERFORM benchlog_internal.check_labels(labels);
    PERFORM benchlog_internal.lock_suites(ARRAY[suite, CASE WHEN labels ? 'suite' THEN coalesce(labels ->> 'suite', '') END])
    FROM @extschema@.benchlog_run AS run WHERE run.run_id = benchlog_relabel.run_id;
    part_ids := benchlog_internal.parts_to_edit(run_id);

    SELECT count(DISTINCT benchmark) INTO benchmarks
    FROM @extschema@.benchlog_series
    WHERE labels ->> 'benchmark' IS NOT NULL AND series_id IN (SELECT * FROM benchlog_internal.series_of(part_ids));
    IF benchmarks > 1 THEN
        RAISE 'run % has % benchmarks, which the name "%" would merge', run_id, benchmarks, labels ->> 'benchmark'
            USING ERRCODE = 'invalid_parameter_value', HINT = 'benchlog_rename renames one benchmark.';
    END IF;

    PERFORM benchlog_internal.relabel_parts(part_ids, labels);
    PERFORM benchlog_internal.refresh();
    RETURN (SELECT part.run_id FROM @extschema@.benchlog_part AS part WHERE part_id = ANY (part_ids) ORDER BY moment LIMIT 1);
END $$;
COMMENT ON FUNCTION benchlog_relabel IS 'changes a run''s labels, null removing one; returns the run that it now is';

CREATE FUNCTION benchlog_rename(old text, new text, what text DEFAULT 'benchmark', suite text DEFAULT NULL)
RETURNS integer LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    series_ids integer[];
BEGIN
    IF what IS NULL OR what NOT IN ('benchmark', 'testbed') THEN
        RAISE 'what must be benchmark or testbed, but is "%"', what USING ERRCODE = 'invalid_parameter_value';
    ELSIF old IS NULL OR new IS NULL THEN
        RAISE 'the old and the new name must not be null' USING ERRCODE = 'null_value_not_allowed';
    END IF;
    PERFORM benchlog_internal.check_labels(jsonb_build_object(what, new, 'suite', suite));

    PERFORM benchlog_internal.lock_series(ARRAY(SELECT benchlog_internal.series_named(what, old, suite)));
    series_ids := ARRAY(SELECT benchlog_internal.series_named(what, old, suite));
    IF series_ids = '{}' AND benchlog_internal.present_name(what, old, suite) = old
        AND NOT EXISTS (SELECT FROM benchlog_internal.series_named(what, new, suite))
    THEN
        RAISE 'there is no % "%"%', what, old, coalesce(' in suite "' || suite || '"', '')
            USING ERRCODE = 'no_data_found', HINT = 'The table benchlog_series lists them.';
    END IF;

    PERFORM benchlog_internal.note_new_name(what, old, new, coalesce(suite, ''));
    PERFORM benchlog_internal.rename_series(series_ids);
    PERFORM benchlog_internal.refresh();
    RETURN cardinality(series_ids);
END $$;
COMMENT ON FUNCTION benchlog_rename IS 'renames a benchmark or testbed, in history and in later logs; returns how many series it had';

CREATE FUNCTION benchlog_exclude(run_id bigint, excluded boolean DEFAULT true, note text DEFAULT NULL)
RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.mark_stale(benchlog_internal.parts_to_edit(run_id));
    UPDATE benchlog_run SET excluded = benchlog_exclude.excluded, note = benchlog_exclude.note
    WHERE run_id = benchlog_exclude.run_id;
    SELECT benchlog_internal.refresh();
END;
COMMENT ON FUNCTION benchlog_exclude IS 'leaves a run out of time series, scores and changes, or takes it back';

-- A log's row stays, or the next scheduled load would bring it back.
CREATE FUNCTION benchlog_internal.delete_parts(part_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM benchlog_internal.empty_parts(part_ids);
    WITH emptied AS (
        UPDATE @extschema@.benchlog_source AS source SET status = 'deleted'
        WHERE source_id IN (SELECT source_id FROM @extschema@.benchlog_part WHERE part_id = ANY (part_ids))
            AND NOT EXISTS (SELECT FROM @extschema@.benchlog_part AS part
                            WHERE part.source_id = source.source_id AND part.run_id IS NOT NULL)
        RETURNING source_id
    )
    DELETE FROM @extschema@.benchlog_chunk WHERE source_id IN (SELECT source_id FROM emptied);
    PERFORM benchlog_internal.refresh();
END $$;
COMMENT ON FUNCTION benchlog_internal.delete_parts IS 'deletes the results of these parts, and the logs that have no others';

CREATE FUNCTION benchlog_delete_run(run_id bigint) RETURNS void LANGUAGE sql
RETURN benchlog_internal.delete_parts(benchlog_internal.parts_to_edit(run_id));
COMMENT ON FUNCTION benchlog_delete_run IS 'deletes a run''s results and logs; the same logs will not load again';

CREATE FUNCTION benchlog_forget(source_ids bigint[]) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.lock_sources(source_ids);
    SELECT benchlog_internal.remove_parts(ARRAY(SELECT part_id FROM benchlog_part WHERE source_id = ANY (source_ids)));
    SELECT benchlog_internal.remove_sources(source_ids);
    -- One member stands for an archive, so any archive may hold these logs.
    DELETE FROM benchlog_internal.file WHERE is_archive;
    SELECT benchlog_internal.refresh();
END;
COMMENT ON FUNCTION benchlog_forget IS 'deletes logs and their results as if they had never been loaded';

CREATE FUNCTION benchlog_prune(before timestamptz, logs boolean DEFAULT true, samples boolean DEFAULT true,
                               OUT logs_pruned bigint, OUT results_pruned bigint)
LANGUAGE sql STRICT
BEGIN ATOMIC
    SELECT benchlog_internal.lock_suites(ARRAY(SELECT suite FROM benchlog_internal.testbed));
    WITH chunks AS (
        DELETE FROM benchlog_chunk
        WHERE logs AND source_id IN (
            SELECT source_id FROM benchlog_source LEFT JOIN benchlog_part USING (source_id)
            GROUP BY source_id HAVING coalesce(max("time"), max(loaded_at)) < before)
        RETURNING source_id
    ), pruned AS MATERIALIZED (
        SELECT part_id, band, first_ordinal, kept.*
        FROM benchlog_internal.block JOIN benchlog_part AS part USING (part_id), LATERAL (
            SELECT count(*) FILTER (WHERE point_values IS NOT NULL OR was.samples IS NOT NULL) AS results,
                array_agg(CASE WHEN detail IS NOT NULL AND point_counts[slot] IS NULL
                    THEN (NULL, NULL, NULL, NULL, NULL, detail)::benchlog_internal.extras END ORDER BY slot) AS extras
            FROM unnest(block.extras) WITH ORDINALITY AS was (point_values, point_steps, point_lines, point_times, samples, detail, slot)
        ) AS kept
        WHERE benchlog_prune.samples AND part."time" < before AND block.extras IS NOT NULL AND results > 0
    ), blocks AS (
        UPDATE benchlog_internal.block SET extras = CASE WHEN num_nonnulls(VARIADIC pruned.extras) > 0 THEN pruned.extras END
        FROM pruned WHERE (block.part_id, block.band, block.first_ordinal) = (pruned.part_id, pruned.band, pruned.first_ordinal)
    )
    SELECT (SELECT count(DISTINCT source_id) FROM chunks), (SELECT coalesce(sum(results), 0) FROM pruned);
END;
COMMENT ON FUNCTION benchlog_prune IS 'drops the logs, steps and samples of old results, and keeps their summaries';

CREATE FUNCTION benchlog_set_baseline(run_id bigint, for_testbed text DEFAULT NULL) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.mark_stale(benchlog_internal.parts_to_edit(run_id), '{}');
    INSERT INTO benchlog_baseline
    SELECT suite, coalesce(for_testbed, testbed), run_id FROM benchlog_run WHERE run_id = benchlog_set_baseline.run_id
    ON CONFLICT (suite, testbed) DO UPDATE SET run_id = excluded.run_id;
    SELECT benchlog_internal.refresh();
END;
COMMENT ON FUNCTION benchlog_set_baseline IS 'makes a run score 1000 in its suite, for its own testbed or another';

CREATE FUNCTION benchlog_set_default_branch(branch text, suite text DEFAULT NULL) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.choose_default_branch(branch, suite);
    SELECT benchlog_internal.refresh();
END;
COMMENT ON FUNCTION benchlog_set_default_branch IS 'says which branch is the main one; NULL removes the setting';

CREATE FUNCTION benchlog_set_weight(series_ids integer[], weight float8) RETURNS void LANGUAGE sql STRICT
BEGIN ATOMIC
    SELECT benchlog_internal.lock_series(series_ids);
    UPDATE benchlog_series SET weight = benchlog_set_weight.weight WHERE series_id = ANY (series_ids);
    SELECT benchlog_internal.mark_stale(
        ARRAY(SELECT DISTINCT part_id FROM benchlog_internal.block WHERE band = ANY (benchlog_internal.bands_with(series_ids))), '{}');
    SELECT benchlog_internal.refresh();
END;
COMMENT ON FUNCTION benchlog_set_weight IS 'sets how much series count in scores; 0 leaves them out';

CREATE FUNCTION benchlog_set_direction(series_ids integer[], better text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    SELECT benchlog_internal.lock_series(series_ids);
    UPDATE benchlog_series SET better = benchlog_set_direction.better, scored = true
    WHERE series_id = ANY (series_ids);
    SELECT benchlog_internal.mark_series_stale(series_ids);
    SELECT benchlog_internal.refresh();
END;
COMMENT ON FUNCTION benchlog_set_direction IS 'says whether higher or lower is better, where the format does not';
