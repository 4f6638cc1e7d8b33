-- Commits and their ancestry

CREATE TABLE benchlog_internal.commit (
    commit text COLLATE "C" PRIMARY KEY,
    parents text[] COLLATE "C" NOT NULL,
    committed_at timestamptz NOT NULL,
    place timestamptz NOT NULL
);
CREATE INDEX commit_by_first_parent ON benchlog_internal.commit ((parents[1]));
COMMENT ON TABLE benchlog_internal.commit IS 'the commits that benchlog_commit_inbox has been given';
COMMENT ON COLUMN benchlog_internal.commit.place IS 'its time, or just after its first parent''s place if that is later';
SELECT pg_extension_config_dump('benchlog_internal.commit', '');

CREATE FUNCTION benchlog_internal.find_commit(label text) RETURNS SETOF benchlog_internal.commit LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM benchlog_internal.commit
    WHERE commit BETWEEN label AND label || CASE WHEN label COLLATE "C" ~ '^[0-9a-f]{7,}$' THEN 'g' ELSE '' END
    ORDER BY commit LIMIT 1;
END;
COMMENT ON FUNCTION benchlog_internal.find_commit IS 'the commit that a label names, or abbreviates to seven digits or more';

CREATE FUNCTION benchlog_internal.runs_of_commit(name text) RETURNS SETOF benchlog_run LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM benchlog_run
    WHERE coalesce(commit, '') COLLATE "C" BETWEEN CASE WHEN length(name) >= 40 THEN left(name, 7) ELSE name END AND name
        AND starts_with(name, commit)
    OFFSET 0;
END;
COMMENT ON FUNCTION benchlog_internal.runs_of_commit IS 'the runs of a commit, under its whole hash or its first seven digits or more';

-- A chain of places that only falls cannot be a loop.
CREATE FUNCTION benchlog_internal.ancestors(label text) RETURNS TABLE (commit text, place timestamptz, depth integer)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH RECURSIVE chain AS (
        SELECT commit, parents[1] AS parent, place, 0 AS depth FROM benchlog_internal.find_commit(label)
        UNION ALL
        SELECT parent, next.parents[1], coalesce(next.place, chain.place), depth + 1
        FROM chain LEFT JOIN LATERAL (
            SELECT * FROM benchlog_internal.commit WHERE commit = parent AND place < chain.place OFFSET 0) AS next ON true
        WHERE parent IS NOT NULL AND depth < 2000
    )
    SELECT commit, place, depth FROM chain;
END;
COMMENT ON FUNCTION benchlog_internal.ancestors IS 'a commit and its first parents, nearest first; the last may be known by name alone';

-- Clocks are wrong, and many commits share a second, so a commit is placed after its parent whatever its time.
CREATE FUNCTION benchlog_internal.add_commits(given benchlog_internal.commit[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    changed text[];
    run_ids bigint[];
BEGIN
    given := ARRAY(SELECT new FROM unnest(given) AS new
                   WHERE NOT EXISTS (SELECT FROM benchlog_internal.commit WHERE commit = new.commit OFFSET 0));
    IF given = '{}' THEN
        RETURN;
    END IF;

    LOCK benchlog_internal.commit IN SHARE ROW EXCLUSIVE MODE;
    WITH added AS (INSERT INTO benchlog_internal.commit SELECT * FROM unnest(given) ON CONFLICT DO NOTHING RETURNING commit)
    SELECT ARRAY(TABLE added) INTO changed;

    WITH RECURSIVE new AS MATERIALIZED (
        SELECT * FROM benchlog_internal.commit WHERE commit = ANY (changed)
    ), placed AS (
        SELECT commit AS root, commit, greatest(place, (
            SELECT place + '1 millisecond' FROM benchlog_internal.commit WHERE commit = new.parents[1])) AS place
        FROM new WHERE (parents[1] IN (SELECT commit FROM new)) IS NOT TRUE
        UNION ALL
        SELECT root, child.commit, greatest(child.place, placed.place + '1 millisecond')
        FROM placed, LATERAL (SELECT * FROM benchlog_internal.commit WHERE parents[1] = placed.commit OFFSET 0) AS child
        WHERE child.commit <> root AND (child.place <= placed.place OR child.commit IN (SELECT commit FROM new))
    ), moved AS (
        UPDATE benchlog_internal.commit SET place = latest.place
        FROM (SELECT commit, max(place) AS place FROM placed GROUP BY commit) AS latest
        WHERE commit.commit = latest.commit AND commit.place < latest.place
        RETURNING commit.commit
    )
    SELECT ARRAY(SELECT unnest(changed) UNION SELECT commit COLLATE "default" FROM moved) INTO changed;

    PERFORM benchlog_internal.lock_suites(ARRAY(SELECT suite FROM unnest(changed) AS name, benchlog_internal.runs_of_commit(name)));
    run_ids := ARRAY(SELECT run_id FROM unnest(changed) AS name, benchlog_internal.runs_of_commit(name));
    IF run_ids <> '{}' THEN
        PERFORM benchlog_internal.mark_runs_stale(run_ids, '{}');
        PERFORM benchlog_internal.refresh();
    END IF;
END $$;
COMMENT ON FUNCTION benchlog_internal.add_commits IS 'stores the commits that are new, and puts their runs in order';
