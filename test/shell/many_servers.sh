#!/usr/bin/env bash
# Runs the SQL of docs/many_servers.md. Two databases stand for its servers, and the test's own is the reader.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"
install_packages python3

# run NUMBER [PSQL_OPTION]...: that SQL block of the page.
run() {
	awk -v wanted="$1" '/^```/ { inside = /sql/ && ++count == wanted; next } inside' "$ROOT/docs/many_servers.md" |
		PGOPTIONS='-c client_min_messages=warning' psql -XqAt -v ON_ERROR_STOP=1 -v password=made-up "${@:2}"
}

# on_both QUERY
on_both() {
	sql "$1" -d east
	sql "$1" -d west
}

clean_up() {
	dropdb --force east
	dropdb --force west
	sql 'DROP OWNED BY benchlog_grafana'
	sql 'DROP ROLE benchlog_reader, benchlog_grafana'
}

examples/make-history "$TEST_DIR"
for server in east west; do
	createdb --template benchlog "$server"
done
psql -Xq -f grafana/role.sql
run 1 -d east >/dev/null
trap clean_up EXIT
sql "SELECT benchlog_grant_read('benchlog_reader')" -d west >/dev/null

mapfile -t eastern < <(find "$TEST_DIR" -type d \( -name torchbench -o -name gpu_perf \))
quietly benchlog push -d east "${eastern[@]}"
rm -r "${eastern[@]}"
quietly benchlog push -d west "$TEST_DIR"
psql -Xq -v ON_ERROR_STOP=1 -d west -f test/grafana/sweeps.sql
is "$(on_both 'SELECT count(*) FROM benchlog_series WHERE series_id = 1' | xargs)" "1 1" "the two stores' ids collide"

for server in east west; do
	run 2 -v server="$server" -v address="$PGHOST" -v database="$server"
done
run 3 >/dev/null
is "$(run 4 | sort)" "$(on_both 'SELECT suite, benchmark, present_size FROM benchlog_events' | sort)" "a joined view has the rows of both"
is "$(sql 'SELECT count(*) FROM everywhere.benchlog_timeseries')" \
	"$(($(on_both 'SELECT count(*) FROM benchlog_timeseries' | paste -sd+)))" "and so has every result"
contains "$(sql "EXPLAIN VERBOSE SELECT value FROM everywhere.benchlog_points WHERE suite = benchlog_from_var('aio')")" \
	"WHERE ((suite = 'aio'" "a dashboard's condition on the suite goes to the servers"

suites_of() {
	python3 -c 'import json, re, sys
for suite in json.loads(re.search("id=.data.>(.*?)</script>", sys.stdin.read())[1])["suites"]:
    print(json.dumps(suite))'
}
is "$(run 5 | suites_of | sort | cksum)" "$(for server in east west; do benchlog report -d "$server" | suites_of; done | sort | cksum)" \
	"the joint report holds just what the servers' own reports hold"
is "$(run 5 | suites_of | wc -l)" "$(on_both 'SELECT suite FROM benchlog_suite_reports' | wc -l)" "which is every suite"

run 6
PGOPTIONS='' PYTHONPATH=bench python3 test/lib/joined_dashboards.py east west >"$TEST_DIR/answers"
while IFS='|' read -r dashboard answered differing; do
	is "$answered $differing" "True []" "Grafana's $dashboard shows on the reader what it shows on the suite's own server"
done <"$TEST_DIR/answers"

contains "$(sql "SELECT benchlog_join_servers('again', '{east}', 'information_schema')" 2>&1 || true)" \
	'in its schema "information_schema"' "a server without benchlog in that schema is refused"
contains "$(sql "SELECT benchlog_join_servers('again', '{}')" 2>&1 || true)" "at least one" "and so is no server at all"
done_testing
