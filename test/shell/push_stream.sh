#!/usr/bin/env bash
# benchlog push with large logs, many logs, files that change, and interruptions.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh
install_packages python3

stored() {
	sql "SELECT count(*) FROM benchlog_source WHERE status = 'loaded' AND name LIKE '$PWD/$1%'"
}

# large MEGABYTES: a log whose results come after that much of one line.
large() {
	head -n $(($1 * 1024)) < <(yes "$(printf '%01023d' 0)")
	fresh_log
}
contains "$(large 1100 | run push --format go_bench --name huge.txt -)" "1 loaded" \
	"a repetitive log of over 1 GB goes in"
is "$(sql "SELECT size FROM benchlog_source")" $((1100 * 1024 * 1024 + $(fresh_log | wc -c))) "it arrives whole"

large 41 >large.txt
# In lower case, chance makes nothing that would be masked as a secret.
{ head -c 39000000 /dev/urandom | base32 -w 1000 | tr '[:upper:]' '[:lower:]' && fresh_log; } >noise.txt
zstd -q -1 noise.txt
run push --format go_bench large.txt noise.txt.zst >/dev/null
is "$(sql "SELECT encode(hash, 'hex') FROM benchlog_source WHERE name !~ 'huge' ORDER BY name")" \
	"$(sha256sum large.txt noise.txt | cut -d' ' -f1)" "large files and archives arrive byte for byte"

mkdir packed
for pack in 'tar cf' 'python3 -m zipfile -c'; do
	fresh_log >packed/small.txt
	head -c 34000000 /dev/urandom >packed/noise.bin
	$pack "archive$tests_run" packed
	contains "$(run push "archive$tests_run")" "1 loaded, 0 replaced, 0 unchanged, 1 skipped" "a large archive is still an archive: $pack"
done
rm -r large.txt noise.txt* packed archive*

# The push then waits for the lock, after it has listed its files and before it has read them all.
hold_lock() {
	coproc psql -XqAt
	echo "BEGIN; ${1:-LOCK benchlog_inbox; SELECT 1};" >&"${COPROC[1]}"
	read -r <&"${COPROC[0]}"
}
release_lock() {
	local holder=$COPROC_PID
	echo '\q' >&"${COPROC[1]}"
	wait "$holder"
}
pushing="FROM pg_stat_activity WHERE application_name = 'benchlog' AND datname = current_database()"

mkdir moving
fresh_log >moving/a.txt
for name in b_padding c_grows d_shrinks e_vanishes f_stays; do large 4 >moving/$name.txt; done
hold_lock
run push --format go_bench moving >moving.out &
wait_for "SELECT count(*) = 1 $pushing AND wait_event_type = 'Lock'"
fresh_log >>moving/c_grows.txt
fresh_log >moving/d_shrinks.txt
rm moving/e_vanishes.txt
release_lock
wait
contains "$(<moving.out)" "5 loaded, 0 replaced, 0 unchanged, 0 skipped, 1 failed" "files may change during a push"
is "$(sql "SELECT encode(hash, 'hex') FROM benchlog_source WHERE name ~ 'moving' ORDER BY name")" \
	"$(sha256sum moving/* | cut -d' ' -f1)" "a changing file is stored as it was when it was read"

# A background job starts with SIGINT ignored.
fresh_log >stopped.txt
for signal in INT TERM; do
	hold_lock
	env --default-signal=INT benchlog push stopped.txt &
	pusher=$!
	wait_for "SELECT count(*) = 1 $pushing AND wait_event_type = 'Lock'"
	kill -s $signal $pusher
	status=0
	wait $pusher || status=$?
	wait_for "SELECT count(*) = 0 $pushing"
	release_lock
	is "$(kill -l $status) $(stored stopped)" "$signal 0" "SIG$signal ends the server's work, and nothing is stored"
done

fresh_log >waits.txt
hold_lock "SELECT benchlog_internal.lock_suites('{busy}')"
run push -l suite=busy waits.txt >waits.out &
wait_for "SELECT count(*) = 1 $pushing AND wait_event_type = 'Lock'"
release_lock
wait
contains "$(<waits.out)" 'benchlog: note: waiting for suite "busy"' "a push that waits says so"

# The client stops while the server waits for the suite, and the server then commits without it.
fresh_log >stalls.txt
hold_lock "SELECT benchlog_internal.lock_suites('{busy}')"
benchlog push -l suite=busy -l run=stalled stalls.txt >/dev/null 2>&1 &
pusher=$!
wait_for "SELECT count(*) = 1 $pushing AND wait_event_type = 'Lock'"
kill -STOP $pusher
release_lock
wait_for "SELECT count(*) = 1 $pushing AND state = 'idle'"
is "$(stored stalls) $(sql "SELECT count(*) FROM pg_locks WHERE pid IN (SELECT pid $pushing)")" "1 0" "a stalled client holds no lock"
kill -CONT $pusher
wait $pusher

mkdir many
for i in {10000..20000}; do fresh_log >"many/$i.txt"; done
contains "$(run push many)" "10001 loaded" "a huge push counts all its batches"
is "$(sql "SELECT count(DISTINCT loaded_at) FROM benchlog_source WHERE name ~ '/many/'")" 2 \
	"a huge push commits between its batches"
done_testing
