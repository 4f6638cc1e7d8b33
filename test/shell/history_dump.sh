#!/usr/bin/env bash
# Changes and decisions in a schema of their own, through a dump, and for a role that only reads.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"

trap 'dropdb --if-exists history_old; dropdb --if-exists history_new; dropuser --if-exists history_reader' EXIT
createdb --template template0 history_old
createdb --template template0 history_new
createuser history_reader

export PGDATABASE=history_old PGOPTIONS='-c search_path='
sql 'CREATE SCHEMA b' -c 'CREATE EXTENSION benchlog SCHEMA b' -c "SELECT FROM b.benchlog_grant_read('history_reader')"

# load FIRST_NIGHT LAST_NIGHT: five series that get 20% slower on nights 11 and 31.
load() {
	sql "INSERT INTO b.benchlog_import (time, branch, commit, benchmark, metric, value, better)
		SELECT date '2020-01-01' + n, 'main', 'c' || n, name, 'time', 100 * 1.2 ^ ((n + 9) / 20) + n % 3 / 10.0, 'lower'
		FROM generate_series($1, $2) AS n, unnest('{accepted,muted,open,series,small}'::text[]) AS name"
}
statuses() {
	sql "SELECT string_agg(status, ' ' ORDER BY time, benchmark) FROM b.benchlog_changes"
}
everything() {
	sql 'TABLE b.benchlog_changes ORDER BY change_id' -c 'TABLE b.benchlog_regressions ORDER BY change_id' \
		-c 'TABLE b.benchlog_series_noise' \
		-c "SELECT * FROM b.benchlog_compare('{\"commit\": \"c10\"}', '{\"commit\": \"c11\"}')" \
		-c "SELECT * FROM b.benchlog_compare('{}', '{\"commit\": \"c1\"}')"
}

load 1 20
sql "SELECT b.benchlog_accept(change_id, 'meant') FROM b.benchlog_changes WHERE benchmark = 'accepted'" \
	-c "SELECT b.benchlog_mute(change_id) FROM b.benchlog_changes WHERE benchmark = 'muted'" \
	-c "SELECT b.benchlog_mute_series(ARRAY[series_id]) FROM b.benchlog_series WHERE benchmark = 'series'" \
	-c "SELECT b.benchlog_set_min_size(0.5, 'small')" >/dev/null
is "$(statuses)" 'accepted muted open muted muted' 'decisions work in a schema that is not on the path'
before=$(everything)

pg_dump --format custom --file "$TEST_DIR/dump"
pg_restore --exit-on-error --dbname history_new "$TEST_DIR/dump"
export PGDATABASE=history_new
is "$(everything)" "$before" 'changes, decisions and verdicts survive a dump'
is "$(PGUSER=history_reader everything)" "$before" 'a reading role sees the same'
is "$(PGUSER=history_reader PGOPTIONS='-c default_transaction_read_only=on' everything)" "$before" \
	'also in a read-only transaction'
for call in 'benchlog_accept(1)' 'benchlog_set_min_size(1)' "benchlog_mute_series('{1}')"; do
	contains "$(PGUSER=history_reader sql "SELECT b.$call" 2>&1)" 'permission denied' "but may not call $call"
done

load 21 40
is "$(statuses)" 'accepted muted open muted muted open open open muted muted' 'the restored history goes on'

sql "SELECT FROM b.benchlog_grant_load('history_reader')"
is "$(PGUSER=history_reader sql 'SELECT b.benchlog_accept(max(change_id), whole_group => true) FROM b.benchlog_changes')" \
	5 'a loading role may decide'

done_testing
