#!/usr/bin/env bash
# Users' formats across sessions, schemas, encodings and a dump.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"

trap 'dropdb --if-exists formats_old; dropdb --if-exists formats_new' EXIT
createdb --template template0 --encoding LATIN1 --locale C formats_old
createdb --template template0 formats_new

export PGDATABASE=formats_old
sql 'CREATE SCHEMA "odd name"' -c 'CREATE EXTENSION benchlog SCHEMA "odd name"'
define() {
	echo "SELECT FROM \"odd name\".benchlog_define_format('mine', ARRAY['^(?<benchmark>\\w+) größe (?<value>\\d+)'],
		'{\"value\": {\"unit\": \"$1\"}}', failure => 'FATAL');" | tr -d '\n'
}
query="SELECT benchmark, value, status FROM \"odd name\".benchlog_parse('süß größe 5 FATAL');"

sql "$(define µs)"
is "$(sql "$query")" 'süß|5e-06|failed' 'in LATIN1, and in a schema that is not on the path'

define ms >"$TEST_DIR/ms.sql"
define s >"$TEST_DIR/s.sql"
is "$(psql -XqAt -v ON_ERROR_STOP=1 <<SQL | cut -d'|' -f2 | xargs
$query
\\! psql -XqAt -f $TEST_DIR/ms.sql
$query
BEGIN ISOLATION LEVEL REPEATABLE READ;
$query
\\! psql -XqAt -f $TEST_DIR/s.sql
$query
COMMIT;
$query
SQL
)" '5e-06 0.005 0.005 0.005 5' "another session's change shows with the next snapshot"

# A restore creates the table before it loads the format.
echo 'süß größe 7' >"$TEST_DIR/a.log"
sql 'CREATE SERVER logs FOREIGN DATA WRAPPER benchlog_fdw' \
	-c "CREATE FOREIGN TABLE mine (value float8) SERVER logs OPTIONS (format 'mine', path '$TEST_DIR/a.log')"
pg_dump | psql -Xq -v ON_ERROR_STOP=1 formats_new >/dev/null
export PGDATABASE=formats_new
is "$(sql "$query")" 'süß|5|failed' 'a definition survives a dump'
is "$(sql 'TABLE mine')" 7 'a foreign table that uses a definition survives a dump'
sql "SELECT FROM \"odd name\".benchlog_drop_format('mine')"
is "$(sql 'SELECT count(*) FROM "odd name".benchlog_user_format')" 0 'a restored definition can be dropped'

# A format of 1.0 may have the name of a later built-in one. A restore gives it to 1.0's table.
sql 'DROP EXTENSION benchlog CASCADE' -c "CREATE EXTENSION benchlog VERSION '1.0'" 2>/dev/null
sql "INSERT INTO benchlog_user_format (name, patterns) VALUES ('stream', ARRAY['our copy rate (?<value>\d+)'])"
sql 'ALTER EXTENSION benchlog UPDATE'
is "$(sql "SELECT format, value FROM benchlog_parse('our copy rate 5 ')")" 'stream|5' \
	'a format of 1.0 is accepted, survives the upgrade, and wins over a built-in one'

done_testing
