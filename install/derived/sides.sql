-- The stretch of history that a resolved side stands for

CREATE FUNCTION benchlog_internal.runs_of(part_ids bigint[]) RETURNS bigint[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT DISTINCT run_id FROM benchlog_part WHERE part_id = ANY (part_ids));
COMMENT ON FUNCTION benchlog_internal.runs_of IS 'the runs of these parts';

CREATE FUNCTION benchlog_internal.moment_labels() RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{commit,run,run_id,time}'::text[];
COMMENT ON FUNCTION benchlog_internal.moment_labels IS 'the labels that name a point in history';

-- Labels that name a whole history mean its default branch or, if that has no such runs, the oldest.
CREATE FUNCTION benchlog_internal.with_branch(wanted jsonb, without_runs bigint[]) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF wanted ?| (benchlog_internal.moment_labels() || '{branch}') THEN
        RETURN wanted;
    END IF;
    RETURN wanted || jsonb_build_object('branch', coalesce(
        (SELECT default_branch FROM benchlog_internal.testbed
         WHERE (suite, testbed) = (wanted ->> 'suite', wanted ->> 'testbed') AND EXISTS (
            SELECT FROM benchlog_internal.matching_runs(wanted) WHERE branch = default_branch AND run_id <> ALL (without_runs) OFFSET 0)),
        (SELECT branch FROM benchlog_internal.matching_runs(wanted) WHERE run_id <> ALL (without_runs) ORDER BY place, branch LIMIT 1)));
END $$;
COMMENT ON FUNCTION benchlog_internal.with_branch IS 'these labels, with a branch unless they name one or a point in history';

CREATE FUNCTION benchlog_internal.all_runs(wanted jsonb) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN ARRAY(SELECT run_id FROM benchlog_internal.matching_runs(wanted));
END $$;
COMMENT ON FUNCTION benchlog_internal.all_runs IS 'every matching run';

-- A sort would read the whole branch, where the index gives its end.
CREATE FUNCTION benchlog_internal.last_runs(wanted jsonb, until timestamptz, without_runs bigint[])
RETURNS TABLE (run_id bigint, place timestamptz, part_ids bigint[])
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET enable_sort = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY SELECT run_id, place, part_ids FROM benchlog_internal.matching_runs(wanted)
    WHERE place <= until AND run_id <> ALL (without_runs) ORDER BY place DESC, run_id DESC LIMIT 200;
END $$;
COMMENT ON FUNCTION benchlog_internal.last_runs IS 'the last 200 matching runs up to a place; none if that is NULL';

CREATE FUNCTION benchlog_internal.first_runs(wanted jsonb, after timestamptz, without_runs bigint[])
RETURNS TABLE (run_id bigint, place timestamptz, part_ids bigint[])
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET enable_sort = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY SELECT run_id, place, part_ids FROM benchlog_internal.matching_runs(wanted)
    WHERE place > after AND run_id <> ALL (without_runs) ORDER BY place, run_id LIMIT 200;
END $$;
COMMENT ON FUNCTION benchlog_internal.first_runs IS 'the first 200 matching runs after a place; none if that is NULL';

CREATE FUNCTION benchlog_internal.nearest_parts(wanted jsonb, near timestamptz, without_runs bigint[]) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    wanted := benchlog_internal.with_branch(wanted, without_runs);
    RETURN ARRAY(
        SELECT unnest(part_ids) FROM (
            SELECT part_ids FROM (
                SELECT * FROM benchlog_internal.last_runs(wanted, coalesce(near, 'infinity'), without_runs)
                UNION ALL
                SELECT * FROM benchlog_internal.first_runs(wanted, near, without_runs)
            ) AS around
            ORDER BY greatest(place - near, near - place), place DESC, run_id DESC LIMIT 200
        ) AS nearest ORDER BY 1);
END $$;
COMMENT ON FUNCTION benchlog_internal.nearest_parts IS 'the matching parts of the 200 runs nearest a place, or the last';

-- Where the commit's chain ends before a measured ancestor, time stands in for it. A commit that is
-- older than all runs gets the first few.
CREATE FUNCTION benchlog_internal.parts_before(wanted jsonb, of_commit text, without_runs bigint[]) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    inherited benchlog_internal.fork;
    of_parent jsonb;
    fork timestamptz;
    chosen bigint[];
BEGIN
    wanted := benchlog_internal.with_branch(wanted, without_runs);
    SELECT * INTO inherited FROM benchlog_internal.fork
    WHERE (suite, testbed, branch) = (wanted ->> 'suite', wanted ->> 'testbed', wanted ->> 'branch');
    IF FOUND THEN
        of_parent := wanted || jsonb_build_object('branch', inherited.parent);
    END IF;

    SELECT measured.place INTO fork FROM benchlog_internal.ancestors(of_commit) AS ancestor, LATERAL (
        SELECT max(place) AS place
        FROM (SELECT * FROM benchlog_internal.runs_of_commit(ancestor.commit) OFFSET 0) AS run,
            benchlog_internal.matching_parts(wanted, run_id)
        WHERE (suite, testbed) = (wanted ->> 'suite', wanted ->> 'testbed') AND NOT excluded AND run_id <> ALL (without_runs)
            AND (branch = coalesce(wanted ->> 'branch', '') OR (branch = inherited.parent AND place <= inherited.until))
    ) AS measured WHERE measured.place IS NOT NULL LIMIT 1;
    IF fork IS NULL THEN
        SELECT coalesce(min(place), 'infinity') INTO fork FROM benchlog_internal.ancestors(of_commit);
    END IF;

    chosen := ARRAY(
        SELECT unnest(part_ids) FROM (
            SELECT * FROM benchlog_internal.last_runs(wanted, fork, without_runs)
            UNION ALL
            SELECT * FROM benchlog_internal.last_runs(of_parent, least(fork, inherited.until), without_runs)
            ORDER BY place DESC, run_id DESC LIMIT 200
        ) AS last ORDER BY 1);
    IF chosen <> '{}' THEN
        RETURN chosen;
    END IF;
    RETURN ARRAY(
        SELECT unnest(part_ids) FROM (
            SELECT * FROM benchlog_internal.first_runs(wanted, fork, without_runs)
            UNION ALL
            SELECT * FROM benchlog_internal.first_runs(of_parent, fork, without_runs) WHERE place <= inherited.until
            ORDER BY place, run_id LIMIT 10
        ) AS first ORDER BY 1);
END $$;
COMMENT ON FUNCTION benchlog_internal.parts_before IS 'the last 200 runs of a branch''s history, inherited ones too, up to where a commit forks';

CREATE TYPE benchlog_internal.last_of_side AS (branch text, commit text, place timestamptz, own_parts bigint[]);
COMMENT ON TYPE benchlog_internal.last_of_side IS 'the last run of a side, and the side''s parts in it';

CREATE FUNCTION benchlog_internal.latest_run(part_ids bigint[]) RETURNS benchlog_internal.last_of_side LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT branch, commit, place, own_parts
    FROM (SELECT run_id, array_agg(part_id ORDER BY part_id) AS own_parts FROM benchlog_part
          WHERE part_id = ANY (part_ids) GROUP BY run_id) AS parts,
        LATERAL (SELECT branch, commit, place FROM benchlog_run WHERE run_id = parts.run_id OFFSET 0) AS run
    ORDER BY place DESC, run_id DESC LIMIT 1;
END;
COMMENT ON FUNCTION benchlog_internal.latest_run IS 'the last run of these parts';
