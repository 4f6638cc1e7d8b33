-- benchlog_median, benchlog_mann_whitney and benchlog_difference.

CREATE FUNCTION count_up(first integer, last integer) RETURNS float8[]
RETURN ARRAY(SELECT i FROM generate_series(first, last) i ORDER BY md5(i::text));

CREATE FUNCTION near(actual float8, expected float8, name text) RETURNS text
RETURN cmp_ok(abs(actual / expected - 1), '<', 1e-4::float8, name);

SELECT is(array_agg(proname), NULL, 'all are immutable and parallel safe')
FROM pg_proc
WHERE proname ~ '^benchlog_(change_points|noise|median|mann_whitney|difference|geomean)'
  AND (provolatile, proparallel) <> ('i', 's');

-- The median

SELECT is(benchlog_median(sample::float8[])::text, expected, 'median of ' || sample)
FROM (VALUES
    ('{}', NULL), ('{NULL,NaN,Infinity}', NULL), ('{3}', '(3,-Infinity,Infinity)'),
    ('{-4,NULL,0,NaN}', '(-2,-Infinity,Infinity)'), ('{5,1,4,2,3}', '(3,-Infinity,5)'),
    ('{7,7,7,7,7,7}', '(7,7,7)'), ('{1.7e308,1.7e308}', '(1.7e+308,-Infinity,Infinity)')
) AS t(sample, expected);

SELECT is(benchlog_median(count_up(1, n))::text, expected, format('interval of %s values', n))
FROM (VALUES (6, '(3.5,1,6)'), (8, '(4.5,1,7)'), (10, '(5.5,2,9)'), (30, '(15.5,10,21)'),
             (100, '(50.5,40,60)')) AS t(n, expected);

SELECT is(benchlog_median('{1,2}', 0.5)::text, '(1.5,1,2)', 'another confidence');
SELECT throws_ok(format('SELECT benchlog_median(%L, %L)', '{1}', c), '22023', NULL, 'confidence ' || c)
FROM unnest('{0,1,95,NaN}'::text[]) c;

SELECT is(count(*), 0::bigint, 'the median agrees with percentile_cont')
FROM (SELECT array_agg(v) AS sample, percentile_cont(0.5) WITHIN GROUP (ORDER BY v) AS expected
      FROM generate_series(1, 200) n, generate_series(1, n) i,
           LATERAL (VALUES (1, hashint4(n * i) % 1000), (2, hashint4(n * i) % 2), (3, i),
                           (4, abs(n / 2 - i))) shapes(shape, v)
      GROUP BY n, shape) s
WHERE (benchlog_median(sample)).median <> expected;

-- Mann-Whitney

SELECT unnest(ARRAY[near(benchlog_mann_whitney(a, b), p, name),
                    near(benchlog_mann_whitney(b, a), p, name || ', swapped')])
FROM (VALUES
    (count_up(1, 3), count_up(4, 6), 0.1::float8, '3 against 3'),
    (count_up(1, 10), count_up(11, 20), 2 / 184756.0, '10 against 10'),
    (count_up(1, 50), count_up(51, 100), 2 / 1.00891344545564e29, '50 against 50 is still exact'),
    (count_up(1, 99), '{100}', 0.02, 'one against many'),
    ('{1,1,1,1,1,1}', '{1,2,2,2}', 1 / 15.0, 'ties and unequal sizes'),
    (count_up(1, 60), count_up(11, 70), 0.0039219, 'the normal approximation'),
    ('{0,0}', '{0,0,0}', 1, 'all equal'),
    (array_fill(2, '{99}'), array_fill(2, '{99}'), 1, 'many equal'),
    ('{1}', '{2}', 1, 'one against one'),
    ('{-1,NULL,-2,NaN,-3}', '{4,5,Infinity,6}', 0.1, 'only finite values count')
) AS t(a, b, p, name);

SELECT is(benchlog_mann_whitney('{}', '{1}'), NULL, 'an empty sample');

-- Every way to deal out 10 values, as the bits of a number, with U counted pair by pair.
WITH deals AS (
    SELECT pool, array_agg(v) FILTER (WHERE bits >> i::int & 2 > 0) AS a,
           array_agg(v) FILTER (WHERE bits >> i::int & 2 = 0) AS b
    FROM (VALUES ('{1,2,3,4,5,6,7,8,9,10}'::float8[]), ('{1,1,1,2,3,3,4,4,4,4}')) pools(pool),
         generate_series(4, 4088, 4) bits, unnest(pool) WITH ORDINALITY u(v, i)
    GROUP BY pool, bits
), counted AS (
    SELECT a, b, cume_dist() OVER (deal ORDER BY u) AS below, cume_dist() OVER (deal ORDER BY -u) AS above
    FROM deals, LATERAL (SELECT sum(sign(x - y)) AS u FROM unnest(a) x, unnest(b) y) pairs
    WINDOW deal AS (PARTITION BY pool, cardinality(a))
)
SELECT is(count(*), 2044::bigint, 'p agrees with counting every deal')
FROM counted WHERE abs(benchlog_mann_whitney(a, b) - least(1, 2 * below, 2 * above)) < 1e-12;

-- A against B

SELECT is(benchlog_difference(a::float8[], b::float8[], noise)::text, expected, name)
FROM (VALUES
    ('{}', '{1}', NULL::float8, NULL, 'an empty side'),
    (NULL, '{1}', NULL, NULL, 'a NULL side'),
    ('{4,NaN}', '{NULL,5,Infinity}', NULL, '(4,5,0.25,,,)', 'one against one has no test'),
    ('{4,4}', '{5}', NULL, '(4,5,0.25,,,)', 'nor has two against one'),
    ('{4}', '{5}', 0, '(4,5,0.25,0.25,0.25,0)', 'unless the metric is known to be exact'),
    ('{4}', '{4}', 0, '(4,4,0,0,0,1)', 'exact and unchanged'),
    ('{4,4,4}', '{5}', NULL, '(4,5,0.25,0.25,0.25,0)', 'an exact history'),
    ('{0,0}', '{0,0}', NULL, '(0,0,0,0,0,1)', 'zeros'),
    ('{0,0}', '{2,2}', NULL, '(0,2,Infinity,Infinity,Infinity,0)', 'from zero'),
    ('{-4,-4}', '{-3,-3}', NULL, '(-4,-3,0.25,0.25,0.25,0)', 'negative values'),
    ('{-1,0,1}', '{-1,0,1}', NULL, '(0,0,0,-Infinity,Infinity,1)', 'noise around zero'),
    ('{-1e308,-1e308}', '{1e308,1e308}', NULL, '(-1e+308,1e+308,2,2,2,0)', 'huge values')
) AS t(a, b, noise, expected, name);

-- With 2 degrees of freedom, p is 1 - t / sqrt(2 + t^2), and here t^2 is 50.
SELECT near(p_value, 1 - sqrt(50 / 52.0), 'clean samples get Student''s test')
FROM benchlog_difference('{99,101}', '{109,111}');

-- 2.22814 is the 97.5% point with 10 degrees of freedom.
SELECT ok(abs(p_value - 0.05) < 1e-6 AND abs(low) < 1e-6, 'outside noise, where p is just 0.05')
FROM benchlog_difference('{100,100}', '{102.22814,102.22814}', sqrt(1.25), 8);

SELECT ok(abs(up.low + down.high) < 1e-12
          AND abs(up.p_value - down.p_value) < 1e-12, 'negative samples mirror positive ones')
FROM benchlog_difference('{99,100,102}', '{109,111,112}') up,
     benchlog_difference('{-99,-100,-102}', '{-109,-111,-112}') down;

\set history '{100.3,99.1,101.2,100,98.6,100.8,99.5,101.5,99.8,100.4}'
\set slower '{120.5,119,121.1,120,118.4,121.3,119.6,120.2,119.9,120.8}'

SELECT ok(p_value < 0.05 / 3500 AND low BETWEEN 0.1 AND 0.2 AND high BETWEEN 0.2 AND 0.3,
          name || ' stands out among 3500 series')
FROM (VALUES
    (:'history'::float8[], '{120}'::float8[], 'one run'),
    (:'history', :'slower', '10 against 10'),
    (:'history' || '{5000}'::float8[], :'slower', '10 against 10 with a spike'),
    ('{99.4,100,100.7}', '{119.3,120,120.8}', '3 against 3')
) AS t(a, b, name), benchlog_difference(a, b);

SELECT cmp_ok(p_value, '>', 0.01::float8, name)
FROM (VALUES
    (:'history'::float8[], '{102}'::float8[], 'one run within the noise'),
    (:'history'::float8[] || :'history' || :'history' || '{118,125}', '{120}', 'one run like past spikes'),
    (:'history', '{100.2,99.7,180}', 'one spike among three runs'),
    ('{1,1,1,1,1,1,1,2,2,2}', '{1,1,1,2,2,2,2,2,2,2}', 'a coarse timer')
) AS t(a, b, name), benchlog_difference(a, b);

SELECT throws_ok(format($$SELECT benchlog_difference('{1}', '{2}', %s)$$, arguments), '22023', NULL,
                 'noise ' || arguments)
FROM unnest(ARRAY['-1', $$'NaN'$$, $$1, 'Infinity'$$]) arguments;
