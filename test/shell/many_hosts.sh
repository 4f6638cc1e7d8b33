#!/usr/bin/env bash
# Runs the SQL of docs/many_hosts.md on three hosts, and stops one of them.
# shellcheck source=test/lib/tap.sh
source "$ROOT/test/lib/tap.sh"

# example NUMBER: that SQL block of the page.
example() {
	awk -v wanted="$1" '/^```/ { inside = /sql/ && ++count == wanted; next } inside' "$ROOT/docs/many_hosts.md"
}

# run NUMBER [PSQL_OPTION]...
run() {
	example "$1" | psql -XqAt -v ON_ERROR_STOP=1 -v password=made-up "${@:2}"
}

# write_log FILE RATE
write_log() {
	mkdir -p "$(dirname "$1")"
	{
		echo "Namespace(model='net', precision='float16')"
		printf 'Iteration %d, %d.00 images/s in 0.500s.\n' 0 "$2" 1 $(($2 + 2))
	} >"$1"
}

run 2
for number in 1 2 3; do
	host=rig$number
	write_log "$TEST_DIR/$host/branch=main/gpu.log" $((number * 100))
	write_log "$TEST_DIR/$host/branch=trial/gpu.log" 7
	write_log "$TEST_DIR/$host/branch=main/old.log" 9
	touch -d '3 days ago' "$TEST_DIR/$host/branch=main/old.log"

	create_cluster "$SCRATCH/$host" fsync=off shared_buffers=8MB
	start_cluster "$SCRATCH/$host"
	run 1 -h "$SCRATCH/$host" -d postgres -v host="$host" -v path="$TEST_DIR/$host"
	run 3 -v host="$host" -v address="$SCRATCH/$host"
done

is "$(run 4 | sort | xargs)" "rig1|net|2|101 rig2|net|2|201 rig3|net|2|301" "one query answers for all hosts"
plan=$(example 4 | sed 's/^SELECT/EXPLAIN VERBOSE &/' | psql -XqAt -v ON_ERROR_STOP=1)
is "$(grep -c 'Async Foreign Scan' <<<"$plan")" 3 "they are scanned at the same time"
is "$(grep 'Remote SQL.*avg(value).*GROUP BY' <<<"$plan" | grep modified_at | grep -c branch)" 3 \
	"each host gets the conditions and the aggregates"

stop_cluster "$SCRATCH/rig3"
contains "$(run 4 2>&1 || true)" 'could not connect to server "rig3"' "a host that is down is named"
is "$(sql "SELECT count(*) FROM fleet WHERE host <> 'rig3'")" 24 "a condition leaves out a host that is down"

run 5 -v host=rig1
run 5 -v host=rig2
is "$(sql "SELECT count(*) FROM benchlog_measurements")" 24 "the others are loaded"
is "$(sql "SELECT testbed, branch, points, \"time\" < now() - interval '2 days' FROM benchlog_timeseries
	WHERE source_file LIKE 'rig2:%/old.log' AND metric = 'seconds'")" "rig2|main|2|t" \
	"imported rows keep their labels, steps and times"
columns='line, format, run_in_file, benchmark, params, metric, value, unit, better, step, samples, detail, status'
is "$(sql "SELECT source_file, $columns FROM benchlog_measurements" | sort)" \
	"$(sql "SELECT host || ':' || source_file, $columns FROM fleet WHERE host <> 'rig3'" | sort)" \
	"imported rows have every column in its place"
run 5 -v host=rig1
is "$(sql "SELECT count(*) FROM benchlog_measurements")" 24 "loading again adds nothing"

stop_cluster "$SCRATCH/rig1"
stop_cluster "$SCRATCH/rig2"
rm -r "$SCRATCH"/rig[123]
done_testing
