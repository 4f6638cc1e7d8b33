-- Sixty commits of 2020, measured newest first in 2021. "rate" falls by 60% at the 20th, and two times rise by 80% and
-- 50% at the 40th. The branch "slower" does that once more, and lacks "other time".
INSERT INTO benchlog_commit_inbox (commit, parents, committed_at)
SELECT md5(n::text), ARRAY[md5((n - 1)::text)], timestamptz '2020-01-01Z' + n * interval '24 hours'
FROM generate_series(1, 63) AS n;

INSERT INTO benchlog_import ("time", suite, branch, commit, benchmark, value, unit, better)
SELECT timestamptz '2021-06-01Z' + CASE WHEN n > 60 THEN n ELSE -n END * interval '24 hours', 'old',
    CASE WHEN n > 60 THEN 'slower' ELSE 'main' END, md5(n::text), benchmark,
    100 * factor ^ ((n >= step)::int + (n > 60)::int), unit, better
FROM generate_series(1, 63) AS n, (
    VALUES ('rate', 20, 0.4, 'ops/s', 'higher'), ('time', 40, 1.8, 's', 'lower'), ('other time', 40, 1.5, 's', 'lower')
) AS benchmarks (benchmark, step, factor, unit, better)
WHERE n <= 60 OR benchmark <> 'other time';
