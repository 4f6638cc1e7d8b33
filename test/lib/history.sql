-- Shared by the tests of changes and comparisons.

CREATE FUNCTION night(n bigint) RETURNS timestamptz RETURN timestamptz '2020-01-01 02:00Z' + n * interval '24 hours';

-- Repeatable noise, close to normal with a deviation of 1.
CREATE FUNCTION noise(seed text) RETURNS float8 IMMUTABLE
RETURN (hashtextextended(seed, 1)::float8 + hashtextextended(seed, 2) + hashtextextended(seed, 3)) / 2 ^ 63;

-- Levels and their lengths, as in levels(100, 20, 110, 5).
CREATE FUNCTION levels(VARIADIC pairs float8[]) RETURNS float8[]
RETURN ARRAY(SELECT pairs[i] FROM generate_series(1, cardinality(pairs), 2) AS i, generate_series(1, pairs[i + 1]::integer) AS j
             ORDER BY i, j);

-- Imports a time per night, with relative noise. Night 7 has the commit c7.
CREATE PROCEDURE put(name text, times float8[], first_night integer DEFAULT 1, scatter float8 DEFAULT 0.005,
                     on_branch text DEFAULT 'main', on_testbed text DEFAULT NULL, in_unit text DEFAULT 's',
                     best text DEFAULT 'lower', with_context jsonb DEFAULT NULL)
LANGUAGE sql AS $$
    INSERT INTO benchlog_import ("time", branch, testbed, commit, benchmark, metric, value, unit, better, context)
    SELECT night(n), on_branch, on_testbed, 'c' || n, name, 'time',
        CASE scatter WHEN 0 THEN value ELSE value * (1 + scatter * noise(concat(name, on_branch, on_testbed, n))) END,
        in_unit, best, with_context
    FROM unnest(times) WITH ORDINALITY AS point (value, place), LATERAL (SELECT first_night + place - 1 AS n) AS nights
$$;

CREATE PROCEDURE empty_store() LANGUAGE sql AS $$
    SELECT benchlog_forget(ARRAY(SELECT source_id FROM benchlog_source));
    TRUNCATE benchlog_min_size, benchlog_internal.decision;
$$;

CREATE FUNCTION run_of(n integer, on_branch text DEFAULT 'main') RETURNS bigint
RETURN (SELECT run_id FROM benchlog_run WHERE (commit, branch) = ('c' || n, on_branch));

CREATE FUNCTION change_of(name text) RETURNS bigint
RETURN (SELECT change_id FROM benchlog_changes WHERE benchmark = name ORDER BY "time" LIMIT 1);

-- As in 'c21 regression open / c40 improvement? open', where the mark means provisional.
CREATE FUNCTION changes(name text) RETURNS text
RETURN (SELECT coalesce(string_agg(concat(first_bad_commit, ' ', direction, CASE WHEN provisional THEN '?' END, ' ', status),
                                   ' / ' ORDER BY "time"), '')
        FROM benchlog_changes WHERE benchmark = name);

-- As in 'a regression / b unchanged'.
CREATE FUNCTION verdicts(baseline jsonb DEFAULT '{"branch": "main"}', contender jsonb DEFAULT '{"branch": "pr"}',
                         min_size float8 DEFAULT NULL) RETURNS text
RETURN (SELECT coalesce(string_agg(benchmark || ' ' || verdict, ' / ' ORDER BY benchmark, verdict), '')
        FROM benchlog_compare(baseline, contender, min_size, allow_empty => true));
