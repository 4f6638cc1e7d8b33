CREATE SERVER logs FOREIGN DATA WRAPPER benchlog_fdw;

-- options
ALTER SERVER logs OPTIONS (path 'logs');
CREATE FOREIGN TABLE gpu () SERVER logs;
CREATE FOREIGN TABLE gpu () SERVER logs OPTIONS (pth 'logs');
CREATE FOREIGN TABLE gpu () SERVER logs OPTIONS (path 'logs', rows 'all');
CREATE FOREIGN TABLE gpu () SERVER logs OPTIONS (path 'logs', strict 'very');
CREATE FOREIGN TABLE gpu () SERVER logs OPTIONS (path 'logs', encoding 'runes');
IMPORT FOREIGN SCHEMA public FROM SERVER logs INTO public OPTIONS (path 'logs');
IMPORT FOREIGN SCHEMA benchlog FROM SERVER logs INTO public OPTIONS (format 'gpu_perf');
IMPORT FOREIGN SCHEMA benchlog FROM SERVER logs INTO public OPTIONS (path 'logs');

-- these hints list every format
\set VERBOSITY terse
CREATE FOREIGN TABLE gpu () SERVER logs OPTIONS (path 'logs', format 'gpu');
IMPORT FOREIGN SCHEMA benchlog LIMIT TO (gpu) FROM SERVER logs INTO public OPTIONS (path 'PG_VERSION');
\set VERBOSITY default

-- columns
CREATE FOREIGN TABLE gpu (gpu text, model text, seconds real) SERVER logs OPTIONS (path 'logs', format 'gpu_perf');
SELECT count(*) FROM gpu;
ALTER FOREIGN TABLE gpu RENAME gpu TO gpu_id;
SELECT count(*) FROM gpu;
ALTER FOREIGN TABLE gpu ALTER seconds TYPE float8;
SELECT count(*) FROM gpu;

-- plans
EXPLAIN (COSTS OFF) SELECT model FROM gpu WHERE gpu_id LIKE 'a%' AND seconds > 1;
ALTER FOREIGN TABLE gpu OPTIONS (SET path 'global');
EXPLAIN (COSTS OFF) SELECT model, avg(seconds) FROM gpu WHERE gpu_id LIKE 'a%' AND seconds > 1 GROUP BY model;

-- a condition that fails on a file's name
ALTER FOREIGN TABLE gpu OPTIONS (SET path 'PG_VERSION');
SELECT model FROM gpu WHERE gpu_id::int > 4000;

SET client_min_messages = warning;
DROP SERVER logs CASCADE;
