-- Who may define formats, which definitions are refused, and when a change takes effect.
SELECT throws_like('SELECT benchlog_define_format(' || arguments || ')', message, message)
FROM (VALUES
    ($$'t', '{^µ (?<value>a))}'$$, 'invalid pattern at position 15: unmatched closing parenthesis'),
    ($$'t', '{(?<value>a)}', failure => 'a['$$, 'invalid pattern at position 3: %'),
    ($$'t', '{(?<value>a)}', signature => '*'$$, 'invalid pattern at position 1: %'),
    ($$'t', ARRAY['(?<value>\C)']$$, 'invalid pattern at position %'),
    ($$'t', '{(?<value>a)}', failure => ''$$, 'a pattern must not be empty'),
    ($$'My log', '{(?<value>a)}'$$, 'invalid format name "My log"'),
    ($$'t', '{}'$$, 'the format has no metric'),
    ($$'t', '{(?<rate>a)}'$$, 'the format has no metric'),
    ($$'t', '{NULL}'$$, 'patterns must not hold NULL'),
    ($$'t', '{(a)}'$$, 'pattern has no named group: (a)'),
    ($$'t', '{(?<metric>a)(?<x>b)}', '{"x": {}}'$$, '%needs a group named "value"'),
    ($$'t', '{(?<rate>a)}', '{"rat": {}}'$$, 'metrics names "rat", but no pattern has such a group'),
    ($$'t', '{(?<value>a)}', context => '{host}'$$, 'context names "host", but %'),
    ($$'t', '{(?<value>a)}', labels => '{value}'$$, 'labels names "value", which is a metric'),
    ($$'t', '{(?<value>a)}', '[]'$$, 'metrics must be a JSON object, not []'),
    ($$'t', '{(?<value>a)}', '7'$$, 'metrics must be a JSON object, not 7'),
    ($$'t', '{(?<value>a)}', '{"value": "ms"}'$$, 'metric "value" must be a JSON object'),
    ($$'t', '{(?<value>a)}', '{"value": {"better": "more"}}'$$, '%invalid setting "better"'),
    ($$'t', '{(?<value>a)}', '{"value": {"units": "s"}}'$$, '%invalid setting "units"'),
    ($$'t', array_fill('(?<value>a)'::text, '{51}')$$, '%limit of 50 patterns'),
    ($$'t', ARRAY[(SELECT string_agg(format('(?<g%s>a)', i), '') FROM generate_series(1, 201) i)]$$,
     '%limit of 200 names of groups')
) AS t(arguments, message);

CREATE FUNCTION define(word text) RETURNS void
RETURN benchlog_define_format('t', ARRAY[word || ' (?<value>\d+)']);
CREATE FUNCTION value_read() RETURNS float8
RETURN (SELECT value FROM benchlog_parse(E'one 1\ntwo 2\n', 't'));

SELECT FROM define('one');
SET session_replication_role = replica;
SELECT throws_ok($$UPDATE benchlog_user_format SET patterns = '{(}'$$, '2201B', NULL, 'UPDATE is checked too');
RESET session_replication_role;
SELECT is(value_read(), 1::float8, 'a definition');

BEGIN;
SELECT FROM define('two');
SELECT is(value_read(), 2::float8, 'a new one replaces it');
SAVEPOINT s;
TRUNCATE benchlog_user_format;
SELECT FROM define('one');
SELECT value_read() AS inner_value \gset
ROLLBACK TO s;
SELECT value_read() AS outer_value \gset
COMMIT;
SELECT is(:inner_value || ' ' || :outer_value, '1 2', 'a rollback brings the earlier one back');

BEGIN;
DECLARE c CURSOR FOR SELECT value FROM benchlog_parse(repeat(E'one 1\ntwo 2\n', 1000));
MOVE 1 IN c;
SELECT FROM define('one');
SELECT is(value_read(), 1::float8, 'a change while a cursor is open');
SELECT FROM benchlog_drop_format('t');
SELECT is(benchlog_detect('one 1'), NULL, 'a dropped format is gone');
MOVE 998 IN c;
FETCH 1 FROM c \gset
SELECT is(:value, 2, 'the cursor keeps the definition that it started with');
COMMIT;

SELECT throws_ok($$SELECT benchlog_drop_format('t')$$, '42704', NULL, 'dropping what is not there');
SELECT lives_ok($$SELECT benchlog_drop_format('t', if_exists => true)$$, 'if_exists');

CREATE FUNCTION redefine(times integer) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    right_answers integer := 0;
BEGIN
    FOR i IN 1..times LOOP
        PERFORM define('word' || i);
        right_answers := right_answers + (benchlog_detect('word' || i || ' 1') = 't')::integer;
    END LOOP;
    RETURN right_answers;
END $$;
BEGIN;
SELECT is(redefine(500), 500, 'one call site sees each redefinition');
SELECT cmp_ok(count(*), '<=', 2::bigint, 'earlier definitions are freed')
FROM pg_backend_memory_contexts WHERE name = 'benchlog formats';
COMMIT;

SELECT FROM define('one');
CREATE TABLE logs WITH (parallel_workers = 2) AS SELECT 'one ' || i AS log FROM generate_series(1, 20000) AS i;
SET parallel_setup_cost = 0;
SET parallel_leader_participation = off;
CREATE TABLE totals AS SELECT sum(value) FROM logs, benchlog_parse(log);
RESET parallel_leader_participation;
SELECT is(sum, 200010000::float8, 'in parallel workers') FROM totals;

CREATE ROLE regress_format_user;
SET ROLE regress_format_user;
SELECT is(value_read(), 1::float8, 'any role may use a format');
SELECT throws_ok($$SELECT define('two')$$, '42501', NULL, 'a role needs a grant to define a format');
SELECT throws_ok($$SELECT benchlog_drop_format('t')$$, '42501', NULL, 'a role needs a grant to drop a format');
RESET ROLE;
GRANT INSERT, UPDATE, DELETE ON benchlog_user_format TO regress_format_user;
SET ROLE regress_format_user;
SELECT lives_ok($$SELECT define('two'), benchlog_drop_format('t')$$, 'until it is granted that');
RESET ROLE;
DROP OWNED BY regress_format_user;
DROP ROLE regress_format_user;

-- Foreign tables and loading
SELECT FROM define('one');
SELECT FROM generate_series(1, 8) AS i, write_file(format('%s/logs/%s.log', :'dir', i), lines('one ' || i));
\set logs :dir/logs
CREATE SERVER files FOREIGN DATA WRAPPER benchlog_fdw;
CREATE FOREIGN TABLE named (value float8) SERVER files OPTIONS (format 't', path :'logs');
CREATE FOREIGN TABLE detected (value float8) SERVER files OPTIONS (path :'logs');
PREPARE total AS SELECT sum(value) FROM (TABLE named UNION ALL TABLE detected) AS both_tables;
SELECT results_eq('total', ARRAY[72::float8], 'foreign tables');
SELECT FROM benchlog_define_format('t', ARRAY['one (?<value>[12])$'], signature => 'one');
SELECT results_eq('total', ARRAY[6::float8], 'a prepared query sees a new definition');
SELECT FROM define('one');
SELECT results_eq(format('SELECT DISTINCT status FROM benchlog_ingest(%L)', :'logs'), ARRAY['loaded'], 'loading');
SELECT is(sum(value), 36::float8, 'stores the results') FROM benchlog_measurements WHERE format = 't';
