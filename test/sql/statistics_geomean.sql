-- The aggregate benchlog_geomean.
SELECT is((SELECT benchlog_geomean(v) FROM unnest(input::float8[]) v), expected::float8, name)
FROM (VALUES
    ('{2,8}', '4', 'two values'),
    ('{1000,1000,1000}', '1000', 'equal values give that value'),
    ('{2,NULL,8}', '4', 'NULL is skipped'),
    ('{}', NULL, 'no rows'),
    ('{NULL}', NULL, 'only NULL'),
    ('{0,8}', '0', 'a zero makes it zero'),
    ('{-2,-8}', 'NaN', 'negative values have no geometric mean'),
    ('{NaN,8}', 'NaN', 'NaN spreads'),
    ('{Infinity,8}', 'Infinity', 'infinity spreads'),
    ('{Infinity,0}', 'NaN', 'infinity times zero')
) AS t(input, expected, name);

SELECT ok(abs(benchlog_geomean(1e308) / 1e308 - 1) < 1e-14, 'no overflow') FROM generate_series(1, 9);

SELECT is((SELECT benchlog_geomean(v, w) FROM unnest(input::float8[], weights::float8[]) u(v, w)),
          expected::float8, name)
FROM (VALUES
    ('{1,16}', '{3,1}', '2', 'weights'),
    ('{2,8}', '{1e308,1e308}', '4', 'huge weights'),
    ('{5,0,7}', '{1,0,NULL}', '5', 'a zero or NULL weight skips the row'),
    ('{5}', '{0}', NULL, 'no weight at all')
) AS t(input, weights, expected, name);

SELECT throws_ok(format('SELECT benchlog_geomean(1, %L)', weight), '22023', NULL, 'weight ' || weight)
FROM unnest('{-1,NaN,Infinity}'::text[]) weight;

CREATE TABLE powers WITH (parallel_workers = 2) AS
SELECT 2 ^ (i % 5) AS value FROM generate_series(1, 100000) i;
SET parallel_setup_cost = 0;
CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql
AS $$ BEGIN RETURN QUERY EXECUTE 'EXPLAIN ' || query; END $$;

SELECT matches(string_agg(line, ' '), 'Partial Aggregate', 'workers share the rows')
FROM plan_of('SELECT benchlog_geomean(value) FROM powers') line;
CREATE TABLE parallel_mean AS SELECT benchlog_geomean(value) AS mean FROM powers;
SELECT is(round(mean::numeric, 12), 4.0, 'and their states add up') FROM parallel_mean;
