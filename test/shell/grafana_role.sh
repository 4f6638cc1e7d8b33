#!/usr/bin/env bash
# The role of grafana/role.sql reads the store, in whatever schema, and does nothing else.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"

as_grafana() {
	PGUSER=benchlog_grafana PGOPTIONS='' sql "$@" 2>&1 || true
}

sql 'DROP EXTENSION benchlog; CREATE SCHEMA "My Logs"; CREATE EXTENSION benchlog SCHEMA "My Logs"'
quietly benchlog push examples/logs/gpu_perf
psql -Xq -f grafana/role.sql
is "$(psql -Xq -f grafana/role.sql 2>&1)" "" "the script can be run again"

is "$(as_grafana 'SELECT count(DISTINCT gpu) FROM gpu_perf_leaderboard')" 3 "the role finds the views"
is "$(as_grafana 'SHOW statement_timeout')" 30s "its queries have a time limit"
for statement in 'DELETE FROM benchlog_run' "INSERT INTO benchlog_inbox (log) VALUES ('')" \
	'SELECT benchlog_set_min_size(0.5)' "SELECT benchlog_read('$FIXTURES/core')"; do
	contains "$(as_grafana 'SET default_transaction_read_only = off' -c "$statement")" "permission denied" \
		"it may not ${statement%%(*}"
done
done_testing
