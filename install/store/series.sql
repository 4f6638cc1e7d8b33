-- Finding the series that results belong to

CREATE FUNCTION benchlog_internal.present_name(of_what text, name text, of_suite text) RETURNS text LANGUAGE sql STABLE
RETURN coalesce((
    SELECT new FROM benchlog_internal.new_name
    WHERE (what, old_hash) = (of_what, hashtextextended(name, 0)) AND suite IN (of_suite, '') ORDER BY suite DESC LIMIT 1), name);
COMMENT ON FUNCTION benchlog_internal.present_name IS 'what a benchmark or testbed is called now';

-- A format may learn a metric's direction, but one that knows none does not undo the user's.
CREATE FUNCTION benchlog_internal.known_series(wanted benchlog_series) RETURNS TABLE (series_id integer, has_changed boolean)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT series_id, ((wanted).exact AND NOT exact) OR ((wanted).better IS NOT NULL
        AND (better, scored, summary) IS DISTINCT FROM ((wanted).better, (wanted).scored, (wanted).summary))
    FROM benchlog_series
    WHERE (suite, testbed, benchlog_internal.series_key(format, benchmark, params, metric, unit)) = ((wanted).suite, (wanted).testbed,
        benchlog_internal.series_key((wanted).format, (wanted).benchmark, (wanted).params, (wanted).metric, (wanted).unit))
    OFFSET 0;
END;
COMMENT ON FUNCTION benchlog_internal.known_series IS 'the stored series of this name, and whether it is described otherwise';

CREATE FUNCTION benchlog_internal.find_series(wanted benchlog_series[], may_change boolean) RETURNS integer[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    series_ids integer[];
    changed_ids integer[];
BEGIN
    IF EXISTS (SELECT FROM benchlog_internal.new_name) THEN
        wanted := ARRAY(
            SELECT jsonb_populate_record(w, jsonb_build_object(
                'benchmark', benchlog_internal.present_name('benchmark', w.benchmark, w.suite),
                'testbed', benchlog_internal.present_name('testbed', w.testbed, w.suite)))
            FROM unnest(wanted) AS w);
    END IF;

    -- Most loads bring no series that is new or has changed.
    series_ids := ARRAY(
        SELECT (SELECT series_id FROM benchlog_internal.known_series(w) WHERE NOT has_changed) FROM unnest(wanted) AS w
        WHERE (SELECT EXISTS (SELECT FROM benchlog_internal.known_series(wanted[cardinality(wanted)]))));
    IF series_ids <> '{}' AND array_position(series_ids, NULL) IS NULL THEN
        RETURN series_ids;
    END IF;

    WITH matched AS MATERIALIZED (
        SELECT w.*, known.series_id AS known_id, has_changed, min(ordinality) OVER (
            PARTITION BY benchlog_internal.series_key(format, benchmark, params, metric, unit), suite, testbed) AS first_alike
        FROM unnest(wanted) WITH ORDINALITY AS w LEFT JOIN benchlog_internal.known_series(
            (NULL, scored, 1, suite, testbed, format, benchmark, params, metric, unit, better, summary, exact)) AS known ON true
    ), numbered AS MATERIALIZED (
        SELECT *, CASE WHEN known_id IS NULL AND ordinality = first_alike
            THEN nextval('@extschema@.benchlog_series_series_id_seq')::integer END AS new_id
        FROM (TABLE matched ORDER BY ordinality) AS in_order
    ), added AS (
        INSERT INTO @extschema@.benchlog_series
        SELECT new_id, scored, weight, suite, testbed, format, benchmark, params, metric, unit, better, summary, exact
        FROM numbered WHERE new_id IS NOT NULL
    ), changed AS (
        UPDATE @extschema@.benchlog_series AS series
        SET better = coalesce(w.better, series.better), scored = CASE WHEN w.better IS NULL THEN series.scored ELSE w.scored END,
            summary = w.summary, exact = w.exact
        FROM numbered AS w WHERE may_change AND has_changed AND series.series_id = known_id
        RETURNING series.series_id
    )
    SELECT array_agg(id ORDER BY ordinality), ARRAY(TABLE changed) INTO series_ids, changed_ids
    FROM (SELECT ordinality, coalesce(known_id, max(new_id) OVER (PARTITION BY first_alike)) AS id FROM numbered) AS found;

    IF changed_ids <> '{}' THEN
        PERFORM benchlog_internal.mark_series_stale(changed_ids);
    END IF;
    RETURN series_ids;
END $$;
COMMENT ON FUNCTION benchlog_internal.find_series IS 'the series like each of these under their present names, new if need be';

CREATE FUNCTION benchlog_internal.with_variant(params jsonb, old_variant text, new_variant text) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN new_variant IS NULL THEN params ELSE params || jsonb_build_object('variant',
    -- A tool may have a parameter of this name, which then comes first.
    coalesce(left(params ->> 'variant', -length(old_variant)), params ->> 'variant' || '/', '') || new_variant) END;
COMMENT ON FUNCTION benchlog_internal.with_variant IS 'parameters with one variant in place of another';

-- The parts still have the run and the variant that they had.
CREATE FUNCTION benchlog_internal.move_results(part_ids bigint[], new_variant text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    alike record;
    moves benchlog_internal.move[];
BEGIN
    UPDATE benchlog_internal.block SET branch = own.branch
    FROM (SELECT part_id AS id, coalesce(labels ->> 'branch', '') AS branch FROM @extschema@.benchlog_part WHERE part_id = ANY (part_ids)) AS own
    WHERE part_id = id AND block.branch <> own.branch;

    FOR alike IN
        SELECT array_agg(part_id) AS part_ids, jsonb_strip_nulls(jsonb_build_object(
            'suite', coalesce(labels ->> 'suite', ''), 'testbed', coalesce(labels ->> 'testbed', ''),
            'benchmark', relabels ->> 'benchmark', 'old_variant', variant)) AS changes
        FROM @extschema@.benchlog_part WHERE part_id = ANY (part_ids) GROUP BY 2 ORDER BY min(part_id)
    LOOP
        SELECT array_agg((old_id, new_id, NULL, 1)::benchlog_internal.move) INTO moves
        FROM (
            SELECT array_agg(series_id) AS old_ids, benchlog_internal.find_series(array_agg(
                jsonb_populate_record(series, alike.changes || jsonb_build_object('params',
                    benchlog_internal.with_variant(params, alike.changes ->> 'old_variant', new_variant)))), false) AS new_ids
            FROM @extschema@.benchlog_series AS series WHERE series_id = ANY (ARRAY(SELECT benchlog_internal.series_of(alike.part_ids)))
        ) AS wanted, unnest(old_ids, new_ids) AS pair (old_id, new_id)
        WHERE old_id <> new_id;
        CONTINUE WHEN moves IS NULL;

        -- FULL keeps the planner from a nested loop, whatever it guesses of the two sizes.
        PERFORM benchlog_internal.carry_decisions(ARRAY(
            SELECT (old_id, new_id, run_id, 1)::benchlog_internal.move FROM (
                SELECT old_id, new_id, run.run_id FROM unnest(moves) FULL JOIN (
                    SELECT run_id, benchlog_internal.series_of(array_agg(part_id)) AS old_id FROM @extschema@.benchlog_part
                    WHERE part_id = ANY (alike.part_ids) AND run_id IS NOT NULL GROUP BY run_id
                ) AS run USING (old_id) OFFSET 0
            ) AS pairs WHERE new_id IS NOT NULL AND run_id IS NOT NULL));
        PERFORM benchlog_internal.move_values(moves, alike.part_ids);
    END LOOP;
END $$;
COMMENT ON FUNCTION benchlog_internal.move_results IS 'moves the results of these parts to the series and branch that their labels and names call for';

CREATE FUNCTION benchlog_internal.remove_empty_series() RETURNS void LANGUAGE sql
BEGIN ATOMIC
    WITH candidates AS (
        DELETE FROM benchlog_internal.vacated RETURNING series_id
    ), gone AS (
        DELETE FROM benchlog_series
        WHERE series_id = ANY (ARRAY(
            SELECT series_id FROM candidates
            WHERE NOT EXISTS (SELECT FROM benchlog_internal.parts_with(series_id) OFFSET 0)))
        RETURNING series_id
    ), slots AS (
        DELETE FROM benchlog_internal.slot WHERE series_id = ANY (ARRAY(TABLE gone))
    ), windows AS (
        DELETE FROM benchlog_internal.window WHERE series_id = ANY (ARRAY(TABLE gone))
    ), decisions AS (
        DELETE FROM benchlog_internal.decision WHERE series_id = ANY (ARRAY(TABLE gone))
    )
    DELETE FROM benchlog_internal.muted_series WHERE series_id = ANY (ARRAY(TABLE gone));
END;
COMMENT ON FUNCTION benchlog_internal.remove_empty_series IS 'deletes the series that have lost their last result';
