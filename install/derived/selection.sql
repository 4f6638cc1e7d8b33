-- What one side of a comparison selects: its keys may be labels, parameters or context

-- A run may hold several commits, so the runs' own index would miss some.
CREATE INDEX benchlog_part_by_commit ON benchlog_part (lower((labels ->> 'commit') COLLATE "C")) WHERE labels ? 'commit';

CREATE FUNCTION benchlog_internal.parts_of_commit(lowest text, highest text) RETURNS TABLE (commit text, run_id bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (
        SELECT labels ->> 'commit', run_id FROM benchlog_part
        WHERE labels ? 'commit'
            AND lower((labels ->> 'commit') COLLATE "C") BETWEEN lower(lowest COLLATE "C") AND lower(highest COLLATE "C") OFFSET 0
    ) AS parts WHERE run_id IS NOT NULL;
END;
COMMENT ON FUNCTION benchlog_internal.parts_of_commit IS 'the commit and run of each part whose commit lies in a range, in either case';

-- Either the given commit or the stored one may be the abbreviation. Revision numbers have none.
CREATE FUNCTION benchlog_internal.commit_spellings(given text) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    commits text[];
BEGIN
    IF given !~* '^[0-9a-f]{4,}$' THEN
        RETURN ARRAY[given];
    END IF;

    commits := ARRAY(
        SELECT commit FROM (SELECT DISTINCT commit FROM benchlog_internal.parts_of_commit(left(given, 7), given || '~')) AS stored
        WHERE (commit = given OR commit || given !~ '^[0-9]+$') AND (starts_with(lower(commit), lower(given))
            OR (length(commit) >= 7 AND starts_with(lower(given), lower(commit))))
        ORDER BY length(commit) DESC, commit);
    -- A short name that is stored as it stands is no abbreviation.
    IF commits = '{}' OR (given = ANY (commits) AND length(given) < 7) THEN
        RETURN ARRAY[given];
    END IF;
    IF EXISTS (SELECT FROM unnest(commits) AS commit WHERE NOT starts_with(lower(commits[1]), lower(commit))) THEN
        IF given = ANY (commits) THEN
            RETURN ARRAY[given];
        END IF;
        RAISE 'commit "%" is ambiguous', given USING ERRCODE = 'ambiguous_parameter',
            DETAIL = format('It matches %s.', array_to_string(commits[:5], ', ')), HINT = 'Give more of its digits.';
    END IF;
    RETURN commits;
END $$;
COMMENT ON FUNCTION benchlog_internal.commit_spellings IS 'the stored spellings of a commit';

-- A command line has only text, so "8.0" is the number 8, and "null" stands for a setting that was left out.
CREATE FUNCTION benchlog_internal.has_value(stored jsonb, wanted text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(stored #>> '{}', 'null') = coalesce(wanted, 'null') OR CASE jsonb_typeof(stored)
    WHEN 'array' THEN stored ? wanted
    WHEN 'number' THEN stored::numeric = substring(wanted FROM '^-?[0-9]{1,99}(?:[.][0-9]{1,99})?$')::numeric END IS TRUE;
COMMENT ON FUNCTION benchlog_internal.has_value IS 'whether a parameter or an entry of the context is, or lists, this value';

CREATE FUNCTION benchlog_internal.has_values(stored jsonb, wanted jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN NOT EXISTS (SELECT FROM jsonb_each_text(wanted) WHERE NOT benchlog_internal.has_value(stored -> key, value));
COMMENT ON FUNCTION benchlog_internal.has_values IS 'has_value for every key of an object';

CREATE FUNCTION benchlog_internal.selectable_params(series benchlog_series) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN jsonb_build_object('benchmark', (series).benchmark, 'metric', (series).metric, 'format', (series).format) || (series).params;
COMMENT ON FUNCTION benchlog_internal.selectable_params IS 'what a side can choose a series by';

CREATE FUNCTION benchlog_internal.selectable_context(context jsonb) RETURNS jsonb LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN context ? 'hosts' THEN context || jsonb_build_object('host', context -> 'hosts') ELSE context END;
COMMENT ON FUNCTION benchlog_internal.selectable_context IS 'a context in which "host" is any of the hosts';

CREATE FUNCTION benchlog_internal.run_labels() RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{suite,testbed,branch,commit,run,run_id,time}'::text[];
COMMENT ON FUNCTION benchlog_internal.run_labels IS 'the keys of a side that are always labels';

CREATE FUNCTION benchlog_internal.kind_of_key(key text, wanted text, of_suite text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = on AS $$
DECLARE
    is_absent boolean := coalesce(wanted, 'null') = 'null';
BEGIN
    IF EXISTS (
        SELECT FROM @extschema@.benchlog_part AS part JOIN @extschema@.benchlog_run AS run USING (run_id)
        WHERE labels ? kind_of_key.key AND (labels ->> kind_of_key.key = wanted OR wanted IS NULL) AND (suite = of_suite) IS NOT FALSE
    ) THEN
        RETURN 'label';
    ELSIF EXISTS (
        SELECT FROM @extschema@.benchlog_series AS series, jsonb_extract_path(benchlog_internal.selectable_params(series), key) AS stored
        WHERE stored IS NOT NULL AND (is_absent OR benchlog_internal.has_value(stored, wanted)) AND (suite = of_suite) IS NOT FALSE
    ) THEN
        RETURN 'parameter';
    END IF;
    RETURN 'context';
END $$;
COMMENT ON FUNCTION benchlog_internal.kind_of_key IS 'where the store has a key with this value: as a label, a parameter or context';

CREATE FUNCTION benchlog_internal.parts_selected(wanted_params jsonb, wanted_context jsonb, of_suite text) RETURNS bigint[]
LANGUAGE sql STABLE SET enable_seqscan = on SET enable_bitmapscan = on
RETURN ARRAY(
    SELECT part_id FROM (
        SELECT part_id, context FROM benchlog_part WHERE wanted_params = '{}'
        UNION ALL
        SELECT part_id, context FROM benchlog_part WHERE wanted_params <> '{}' AND part_id = ANY (ARRAY(
            SELECT DISTINCT part_id FROM benchlog_results WHERE series_id = ANY (ARRAY(
                SELECT series_id FROM benchlog_series AS series
                WHERE (suite = of_suite) IS NOT FALSE
                    AND benchlog_internal.has_values(benchlog_internal.selectable_params(series), wanted_params)))))
    ) AS parts
    WHERE wanted_context = '{}' OR benchlog_internal.has_values(benchlog_internal.selectable_context(context), wanted_context));
COMMENT ON FUNCTION benchlog_internal.parts_selected IS 'the parts that have this context, and a result with these parameters';

-- In a resolved side, "commit" lists spellings and "run_id" runs. Parameters have moved to "benchlog.params",
-- and "benchlog.parts" lists the parts that have them and the context.
CREATE FUNCTION benchlog_internal.resolve_side(given jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    side jsonb;
    params jsonb;
    context jsonb;
    commits text[] := benchlog_internal.commit_spellings(given ->> 'commit');
    run_ids bigint[];
BEGIN
    PERFORM benchlog_internal.check_labels(given);
    SELECT coalesce(jsonb_object_agg(key, value) FILTER (WHERE kind = 'label'), '{}'),
        coalesce(jsonb_object_agg(key, value) FILTER (WHERE kind = 'parameter'), '{}'),
        coalesce(jsonb_object_agg(key, value) FILTER (WHERE kind = 'context'), '{}') INTO side, params, context
    FROM (SELECT *, CASE WHEN key = ANY (benchlog_internal.run_labels()) THEN 'label'
                         ELSE benchlog_internal.kind_of_key(key, value #>> '{}', given ->> 'suite') END AS kind
          FROM jsonb_each(given) OFFSET 0) AS keys;
    IF params <> '{}' OR context <> '{}' THEN
        side := side || jsonb_build_object(
            'benchlog.params', params, 'benchlog.parts', benchlog_internal.parts_selected(params, context, given ->> 'suite')::text);
    END IF;

    IF commits IS NOT NULL THEN
        side := side || jsonb_build_object('commit', commits);
        run_ids := ARRAY(SELECT DISTINCT run_id FROM unnest(commits) AS name, benchlog_internal.parts_of_commit(name, name));
    END IF;
    IF given ? 'run_id' THEN
        run_ids := array_remove(ARRAY[substring(given ->> 'run_id' FROM '^[0-9]{1,18}$')::bigint], NULL);
    END IF;
    RETURN side || jsonb_strip_nulls(jsonb_build_object('run_id', run_ids::text));
END $$;
COMMENT ON FUNCTION benchlog_internal.resolve_side IS 'checks a side, and looks up its commit, parameters and context';

-- Being immutable, it lets the planner see the list.
CREATE FUNCTION benchlog_internal.listed_ids(side jsonb, key text) RETURNS bigint[] LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (side ->> key)::bigint[];
COMMENT ON FUNCTION benchlog_internal.listed_ids IS 'the runs or parts that a resolved side lists';

CREATE FUNCTION benchlog_internal.matching_parts(side jsonb, of_run bigint) RETURNS TABLE (part_ids bigint[]) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT array_agg(part_id) FROM benchlog_part
    WHERE run_id = of_run AND (part_id = ANY (benchlog_internal.listed_ids(side, 'benchlog.parts'))) IS NOT FALSE
        AND (side - '{suite,testbed,branch,run_id,benchlog.params,benchlog.parts}'::text[] = '{}' OR NOT EXISTS (
            SELECT FROM jsonb_each(side - '{suite,testbed,branch,run_id,benchlog.params,benchlog.parts}'::text[])
            WHERE labels ->> key IS DISTINCT FROM value #>> '{}' AND (value ? (labels ->> key)) IS NOT TRUE))
    HAVING count(*) > 0;
END;
COMMENT ON FUNCTION benchlog_internal.matching_parts IS 'those parts of a run that a resolved side selects, or no row; labels compare as text';

-- Callers plan it for the side at hand, so that an index finds the runs and a LIMIT ends the search.
CREATE FUNCTION benchlog_internal.matching_runs(side jsonb)
RETURNS TABLE (run_id bigint, place timestamptz, suite text, testbed text, branch text, part_ids bigint[]) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT run_id, place, suite, testbed, branch, part_ids
    FROM benchlog_run, benchlog_internal.matching_parts(side, run_id), LATERAL (
        SELECT (NOT side ? 'suite' OR suite = coalesce(side ->> 'suite', ''))
            AND (NOT side ? 'testbed' OR testbed = coalesce(side ->> 'testbed', ''))
            AND (NOT side ? 'branch' OR branch = coalesce(side ->> 'branch', '')) AS is_in_scope
    ) AS scope
    -- IS TRUE hides the scope's index, so that listed runs are looked up by their key.
    WHERE NOT excluded AND CASE WHEN side ? 'run_id'
        THEN run_id = ANY (benchlog_internal.listed_ids(side, 'run_id')) AND is_in_scope IS TRUE ELSE is_in_scope END;
END;
COMMENT ON FUNCTION benchlog_internal.matching_runs IS 'the runs that a resolved side selects, with their parts';

-- The recursion steps through the index from one suite and testbed to the next, however many runs each has.
CREATE FUNCTION benchlog_internal.matching_testbeds(side jsonb) RETURNS TABLE (suite text, testbed text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
BEGIN
    IF side ? 'run_id' THEN
        RETURN QUERY SELECT DISTINCT suite, testbed FROM benchlog_internal.matching_runs(side);
        RETURN;
    END IF;
    RETURN QUERY
    WITH RECURSIVE known AS (
        (SELECT suite, testbed FROM @extschema@.benchlog_run ORDER BY suite, testbed LIMIT 1)
        UNION ALL
        SELECT next.* FROM known, LATERAL (
            SELECT suite, testbed FROM @extschema@.benchlog_run WHERE (suite, testbed) > (known.suite, known.testbed)
            ORDER BY suite, testbed LIMIT 1) AS next
    )
    SELECT * FROM known WHERE EXISTS (
        SELECT FROM benchlog_internal.matching_runs(side) WHERE (suite, testbed) = (known.suite, known.testbed) OFFSET 0);
END $$;
COMMENT ON FUNCTION benchlog_internal.matching_testbeds IS 'the suites and testbeds in which a resolved side has runs';

CREATE FUNCTION benchlog_internal.choices(side jsonb) RETURNS TABLE (key text, value text, place timestamptz) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH parts AS (
        SELECT run.*, part_id, labels, context
        FROM benchlog_internal.matching_runs(side) AS run JOIN benchlog_part AS part ON part_id = ANY (part_ids)
    ), objects AS (
        SELECT benchlog_internal.selectable_context(context) || labels || jsonb_build_object('run_id', run_id) AS object, place FROM parts
        UNION ALL
        SELECT benchlog_internal.selectable_params(series), NULL FROM benchlog_series AS series
        WHERE (suite, testbed) IN (SELECT suite, testbed FROM parts)
            AND benchlog_internal.has_values(benchlog_internal.selectable_params(series), side -> 'benchlog.params')
    )
    SELECT key, item #>> '{}', place FROM objects, jsonb_each(object), jsonb_path_query(value, 'lax $[*]') AS item
    WHERE jsonb_typeof(item) IN ('string', 'number', 'boolean');
END;
COMMENT ON FUNCTION benchlog_internal.choices IS 'the keys and values by which a resolved side could be narrowed';

CREATE FUNCTION benchlog_internal.first_few(names text[], few integer) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT string_agg(left(name, 100), ', ') FROM unnest(names[:few]) AS name)
    || CASE WHEN cardinality(names) > few THEN format(' and %s more', cardinality(names) - few) ELSE '' END;
COMMENT ON FUNCTION benchlog_internal.first_few IS 'the start of a list, and the length of the rest';

-- Adds the keys one by one, and reports on the first that leaves nothing.
CREATE FUNCTION benchlog_why_no_match(side jsonb) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    matched jsonb := '{}';
    failing text;
    resolved jsonb;
    found_values text[];
    scope text;
BEGIN
    IF EXISTS (SELECT FROM benchlog_internal.matching_testbeds(benchlog_internal.resolve_side(side))) THEN
        RETURN NULL;
    ELSIF NOT EXISTS (SELECT FROM benchlog_internal.matching_testbeds('{}')) THEN
        RETURN 'The store has no results.';
    END IF;
    FOR failing IN SELECT key FROM jsonb_object_keys(side) AS key ORDER BY array_position(benchlog_internal.run_labels(), key), key LOOP
        EXIT WHEN NOT EXISTS (SELECT FROM benchlog_internal.matching_testbeds(
            benchlog_internal.resolve_side(matched || jsonb_build_object(failing, side -> failing))));
        matched := matched || jsonb_build_object(failing, side -> failing);
    END LOOP;

    resolved := benchlog_internal.resolve_side(matched);
    scope := coalesce('With ' || (SELECT string_agg(concat(key, '=', value), ' ') FROM jsonb_each_text(matched)) || ', the', 'The');
    found_values := ARRAY(
        SELECT value FROM benchlog_internal.choices(resolved) WHERE key = failing GROUP BY value
        ORDER BY CASE WHEN failing = ANY (benchlog_internal.run_labels()) THEN max(place) END DESC,
            substring(value FROM '^-?[0-9]{1,99}(?:[.][0-9]{1,99})?$')::numeric, value);
    IF found_values <> '{}' THEN
        RETURN format('%s store has no %s=%s, but has %s.', scope, failing, coalesce(side ->> failing, 'null'),
                      benchlog_internal.first_few(found_values, 10));
    END IF;
    RETURN format('%s store has no label, parameter or context "%s", but has %s.', scope, failing,
        benchlog_internal.first_few(ARRAY(SELECT DISTINCT key FROM benchlog_internal.choices(resolved) ORDER BY key), 60));
END $$;
COMMENT ON FUNCTION benchlog_why_no_match IS 'what the store has instead, if a side of benchlog_compare matches nothing; otherwise NULL';
