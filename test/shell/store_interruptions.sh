#!/usr/bin/env bash
# A load that is cancelled, or whose server is killed, leaves nothing and can be run again.
# shellcheck source=test/lib/store.sh
source test/lib/store.sh

# The interrupted load would replace a log that has grown, and add others.
write_nights logs 1 20
load logs >/dev/null
before=$(contents)
pg_dump --file before.sql
write_nights logs 20 30 a b c
write_long_log logs
after=$(contents_after logs)

# load_until TABLE: starts a load, and returns when it is about to write there.
load_until() {
	hold "LOCK $1 IN SHARE MODE"
	load logs >load.out &
	loader=$!
	wait_until_blocked 1
}

for stage in "${STAGES[@]}"; do
	load_until "$stage"
	sql "SELECT pg_cancel_backend(pid) $BLOCKED" >/dev/null
	wait "$loader" || true
	release COMMIT
	contains "$(cat load.out)" "canceling statement" "a load is cancelled at $stage"
	is "$(contents)" "$before" "and leaves the store as it was"
done
is "$(load logs | xargs)" "loaded|11 replaced|1 unchanged|19" "the next load does its work"
is "$(contents)" "$after" "in full"

export PGHOST=$SCRATCH/killed

# As a child of this shell, a killed server leaves no zombie to hold its lock file.
# It refuses to start while a killed backend still has the shared memory.
start_server() {
	server=
	for _ in {1..600}; do
		if ! kill -0 "$server" 2>/dev/null; then
			as_server_user "$BENCHLOG_BINDIR/postgres" -D "$PGHOST/data" 2>>server.log &
			server=$!
		fi
		! pg_isready --quiet || return 0
		sleep 0.1
	done
	return 1
}
kill_server() {
	local processes
	mapfile -t processes < <(sql "SELECT pid FROM pg_stat_activity
		WHERE pid <> pg_backend_pid() AND backend_type <> 'autovacuum worker'")
	# A backend may have ended by itself since.
	kill -9 "$(head -n 1 "$PGHOST/data/postmaster.pid")" "${processes[@]}" 2>/dev/null || true
	wait "$server" 2>/dev/null || true
}

create_cluster "$PGHOST" autovacuum=off
start_server
createdb
psql -Xq -v ON_ERROR_STOP=1 -f before.sql >/dev/null

for stage in "${STAGES[@]}"; do
	load_until "$stage"
	sql CHECKPOINT
	kill_server
	wait "$loader" || true
	release COMMIT 2>/dev/null || true
	start_server
	contains "$(cat load.out)" "connection" "the server is killed at $stage"
	is "$(contents)" "$before" "and comes back with the store as it was"
done
is "$(load logs | xargs)" "loaded|11 replaced|1 unchanged|19" "the next load does its work"
kill_server
start_server
is "$(grep -c 'automatic recovery in progress' server.log)" 4 "each start after a kill was a recovery"
is "$(contents)" "$after" "a load that had finished survives a kill"
is "$(load logs)" "unchanged|31" "and is not done again"
stop_cluster "$PGHOST"

done_testing
