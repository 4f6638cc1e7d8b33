-- Shared by the tests of the store.

-- A GPU log with one run, whose first iteration is warm-up.
CREATE FUNCTION gpu_log(model text, VARIADIC speeds float8[]) RETURNS text
RETURN format(E'Namespace(device=0, model=%L, precision=''float16'', train=False)\n', model)
    || (SELECT string_agg(format(E'Iteration %s, %s images/s in 1.000s.\n', place - 1, speed::numeric(20, 2)), '')
        FROM unnest(speeds) WITH ORDINALITY AS s (speed, place));

-- What Go prints for three benchmarks, with so many digits that each seed gives a run of its own.
CREATE FUNCTION go_log(seed text, level float8 DEFAULT 1000) RETURNS text
RETURN E'goos: linux\n' || (
    SELECT string_agg(format(E'Benchmark%s-8 \t5000\t%s ns/op\n', name,
        (CASE name WHEN 'Parse' THEN level ELSE 3000 END + abs(hashtext(seed || name) % 99991) / 1e4)::numeric(12, 4)), '')
    FROM unnest('{Parse,Sort,Scan}'::text[]) AS name) || E'PASS\n';

-- The times of a benchmark's results, as in '01 00:00 / 02 03:00'.
CREATE FUNCTION times(benchmark text DEFAULT 'BenchmarkParse') RETURNS text
RETURN shown($$SELECT to_char(time, 'DD HH24:MI') FROM benchlog_timeseries WHERE benchmark = $1 ORDER BY time$$, benchmark);

-- A format that has one result on a line, as in 'rate a 5' or 'cost b 2 at 2026-01-02'.
CREATE FUNCTION define_plain() RETURNS void
RETURN benchlog_define_format('plain',
    ARRAY['^rate (?<benchmark>\w+) (?<rate>\S+)(?: at (?<time>\S+))?$',
          '^cost (?<benchmark>\w+) (?<cost>\S+)(?: at (?<time>\S+))?$'],
    '{"rate": {"better": "higher"}, "cost": {"better": "lower"}}');

CREATE FUNCTION put(path text, content text, modified_at text DEFAULT '2026-01-01') RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM write_file(path, content);
    CALL shell(format('touch -d ''%s UTC'' ''%s''', modified_at, path));
    RETURN path;
END $$;

CREATE FUNCTION ingest(path text, labels jsonb DEFAULT '{}', format text DEFAULT NULL, encoding text DEFAULT NULL)
RETURNS text LANGUAGE sql
RETURN (SELECT string_agg(status, ' ') FROM benchlog_ingest(path, labels, format, encoding));

CREATE FUNCTION send(name text, log text, modified_at timestamptz DEFAULT '2026-01-01', labels jsonb DEFAULT NULL)
RETURNS void LANGUAGE sql AS $$
    INSERT INTO benchlog_inbox (source_file, log, modified_at, labels) VALUES (name, log, modified_at, labels)
$$;

-- The time series of a benchmark, as in '01-01|5 / 01-02|6'.
CREATE FUNCTION history(benchmark text) RETURNS text
RETURN shown($$SELECT to_char(time, 'MM-DD'), value FROM benchlog_timeseries
               WHERE benchmark = $1 AND metric <> 'seconds' ORDER BY time, value$$, benchmark);

-- What became of the logs that were sent last.
CREATE FUNCTION sent() RETURNS text RETURN shown('SELECT status, results FROM benchlog_last_load()');

CREATE FUNCTION run_of(day date, of_testbed text DEFAULT '') RETURNS bigint
RETURN (SELECT run_id FROM benchlog_run WHERE time::date = day AND testbed = of_testbed);

CREATE PROCEDURE empty_store() LANGUAGE sql AS $$
    SELECT benchlog_forget(ARRAY(SELECT source_id FROM benchlog_source));
$$;

-- Rows that nothing leads to, or that lead nowhere. There should never be any.
CREATE VIEW loose_ends AS
SELECT 'result' FROM benchlog_result AS result
WHERE NOT EXISTS (SELECT FROM benchlog_part WHERE part_id = result.part_id AND run_id IS NOT NULL)
    OR series_id NOT IN (SELECT series_id FROM benchlog_series)
UNION ALL
SELECT 'part' FROM benchlog_part WHERE run_id IS NOT NULL AND part_id NOT IN (SELECT part_id FROM benchlog_result)
UNION ALL
SELECT 'run' FROM benchlog_run AS run WHERE time IS DISTINCT FROM (SELECT min(time) FROM benchlog_part WHERE run_id = run.run_id)
UNION ALL
SELECT 'source' FROM (
    SELECT source_id FROM benchlog_chunk UNION SELECT source_id FROM benchlog_internal.file UNION SELECT source_id FROM benchlog_part
    UNION SELECT source_id FROM benchlog_internal.passage UNION SELECT source_id FROM benchlog_internal.sighting
    EXCEPT SELECT source_id FROM benchlog_source) AS gone
UNION ALL
SELECT 'run_id' FROM (
    SELECT run_id FROM benchlog_part WHERE run_id IS NOT NULL UNION SELECT run_id FROM benchlog_baseline
    UNION SELECT run_id FROM benchlog_internal.run_score UNION SELECT run_id FROM benchlog_internal.torchbench_run_score
    UNION SELECT run_id FROM benchlog_internal.last_block
    EXCEPT SELECT run_id FROM benchlog_run) AS gone
UNION ALL
SELECT 'passage' FROM benchlog_part AS part JOIN benchlog_source USING (source_id)
WHERE status <> 'imported' AND (source_id, passage) NOT IN (SELECT source_id, passage FROM benchlog_internal.passage)
UNION ALL
SELECT 'series' FROM benchlog_series WHERE series_id NOT IN (SELECT series_id FROM benchlog_result)
UNION ALL
SELECT 'slot' FROM benchlog_internal.slot WHERE series_id NOT IN (SELECT series_id FROM benchlog_series)
UNION ALL
SELECT 'block' FROM benchlog_internal.block JOIN benchlog_part USING (part_id) JOIN benchlog_run AS run USING (run_id)
WHERE block.branch <> run.branch OR bit_count(slots::bit(64)) <> (SELECT count(*) FROM benchlog_internal.series_in(band, slots))
UNION ALL
SELECT 'last run' FROM benchlog_internal.last_run FULL JOIN (
    SELECT DISTINCT ON (series_id, branch) run_id, place, series_id, branch FROM benchlog_timeseries
    ORDER BY series_id, branch, place DESC, run_id DESC
) AS latest USING (run_id, place, series_id, branch) WHERE last_run.run_id IS NULL OR latest.run_id IS NULL
UNION ALL
SELECT 'testbed' FROM benchlog_internal.testbed WHERE (suite, testbed) NOT IN (SELECT suite, testbed FROM benchlog_run)
UNION ALL
SELECT 'labels' FROM benchlog_results JOIN benchlog_run AS run USING (run_id)
WHERE (benchlog_results.suite, benchlog_results.testbed) <> (run.suite, run.testbed)
UNION ALL
SELECT 'stale' FROM benchlog_internal.stale
UNION ALL
SELECT 'vacated' FROM benchlog_internal.vacated;
