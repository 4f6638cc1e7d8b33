#!/usr/bin/env bash
# The tour of test/tour gives the same answers however the database is set up.
# shellcheck source=test/lib/tap.sh
source test/lib/tap.sh

install_packages python3
cp -r examples/logs "$TEST_DIR/logs"
examples/make-history "$TEST_DIR/history"

# tour SCHEMA PSQL_OPTION...: prints the rows in a fixed order, or the error.
tour() {
	psql -XqAt -v ON_ERROR_STOP=1 -v home="$1" -v logs="$TEST_DIR/logs" -v history="$TEST_DIR/history" \
		"${@:2}" 2>&1 | sort || true
}

# same GOT_FILE WANTED_FILE DESCRIPTION
same() {
	is "$(diff "$1" "$2" | grep -a '^<' | head -n 5; cmp "$1" "$2" 2>&1)" "" "$3"
}

# in_new_database NAME ENCODING SCHEMA PSQL_OPTION...
in_new_database() {
	local -x PGDATABASE=$1
	PGDATABASE=postgres createdb --template template0 --encoding "$2" "$1"
	sql "SET client_min_messages = warning; CREATE SCHEMA IF NOT EXISTS \"$3\"; CREATE EXTENSION benchlog SCHEMA \"$3\""
	tour "$3" "${@:4}" -f test/tour/writing.sql -f test/tour/reading.sql
	PGDATABASE=postgres dropdb "$1"
}

whole=$TEST_DIR/whole
reading=$TEST_DIR/reading
tour public -f test/tour/writing.sql -f test/tour/reading.sql >"$whole"
tour public -f test/tour/reading.sql >"$reading"
is "$(grep -a 'ERROR:  ' "$whole")" "" "the tour runs"
contains "$(cat "$reading")" "|Cirrus-80GB|" "the tour gives rows"

for encoding in LATIN1 SQL_ASCII; do
	in_new_database encoded "$encoding" public >"$TEST_DIR/got"
	same "$TEST_DIR/got" "$whole" "in a $encoding database"
done

in_new_database awkward UTF8 'Our benchmarks; %s.é' >"$TEST_DIR/got"
same "$TEST_DIR/got" "$whole" "in a schema with an awkward name, which is not on the search path"

in_new_database hostile UTF8 public -f test/tour/traps.sql >"$TEST_DIR/got"
same "$TEST_DIR/got" "$whole" "under a hostile search_path"

PGOPTIONS="-c standard_conforming_strings=off -c transform_null_equals=on -c row_security=off -c work_mem=64
	-c default_transaction_isolation=serializable -c plan_cache_mode=force_generic_plan -c bytea_output=escape" \
	in_new_database unusual UTF8 public >"$TEST_DIR/got"
same "$TEST_DIR/got" "$whole" "under unusual settings"

load="SELECT FROM benchlog_ingest('$TEST_DIR/logs')"
tour public -c 'BEGIN READ ONLY' -f test/tour/reading.sql >"$TEST_DIR/got"
same "$TEST_DIR/got" "$reading" "in a read-only transaction"
contains "$(tour public -c 'BEGIN READ ONLY' -c "$load")" "in a read-only transaction" "where a load is refused"

standby=$SCRATCH/standby
create_cluster "$standby"
rm -r "$standby/data"
as_server_user "$BENCHLOG_BINDIR/pg_basebackup" --pgdata "$standby/data" --write-recovery-conf --checkpoint fast --no-sync
echo "unix_socket_directories = '$standby'" >>"$standby/data/postgresql.conf"
start_cluster "$standby"
PGHOST=$standby tour public -f test/tour/reading.sql >"$TEST_DIR/got"
same "$TEST_DIR/got" "$reading" "on a standby"
contains "$(PGHOST=$standby tour public -c "$load")" "in a read-only transaction" "where a load is refused"
stop_cluster "$standby"
done_testing
