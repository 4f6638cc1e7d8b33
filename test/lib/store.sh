# shellcheck shell=bash
# Sourced by the shell tests of the store. It adds test/lib/store.sql to their database.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh
psql -Xq -v ON_ERROR_STOP=1 -f "$ROOT/test/lib/store.sql"

# write_nights FOLDER FIRST LAST [MODEL]...: a GPU log a night. Models slow down on night 15.
write_nights() {
	local folder=$TEST_DIR/$1 first=$2 last=$3
	shift 3
	sql "SELECT put(format('$folder/%s.txt', day), string_agg(gpu_log(model, 1, speed, speed + 1), '' ORDER BY place), day::text)
		FROM generate_series($first, $last) AS night, unnest(string_to_array('${*:-a b}', ' ')) WITH ORDINALITY AS m (model, place),
			LATERAL (SELECT date '2026-01-01' + night AS day, 900 + night % 3 - 200 * (night >= 15)::integer AS speed) AS s
		GROUP BY day" >/dev/null
}

# load FOLDER: how many files had each status, as in "loaded|2". Lines that match HIDDEN are left out.
load() {
	sql "SELECT status, count(*) FROM benchlog_ingest('$TEST_DIR/$1') GROUP BY 1 ORDER BY 1" 2>&1 |
		grep -v "${HIDDEN:-NOTICE:  waiting for}"
}

# What users see of the store, without the numbers that depend on the order of loading.
contents() {
	sql "SELECT count(*), md5(string_agg(item, '' ORDER BY item)) FROM (
		SELECT (source_file, line, time, benchmark, metric, value)::text FROM benchlog_measurements
		UNION ALL SELECT (name, line, content)::text FROM benchlog_source, benchlog_lines(source_id)
			WHERE source_id IN (SELECT source_id FROM benchlog_chunk)
		UNION ALL SELECT (time, benchmark, metric, value)::text FROM benchlog_latest
		UNION ALL SELECT (time, round(score::numeric, 6), benchmarks, missing)::text FROM benchlog_scores
		UNION ALL SELECT (time, benchmark, metric, size)::text FROM benchlog_changes
		UNION ALL SELECT (benchmark, metric)::text FROM benchlog_series
		UNION ALL TABLE loose_ends) AS items (item)"
}

# contents_after FOLDER...: of an empty store, were it to load these undisturbed.
contents_after() {
	local folder
	createdb --template benchlog undisturbed
	(
		export PGDATABASE=undisturbed
		psql -Xq -f "$ROOT/test/lib/store.sql"
		for folder; do load "$folder" >/dev/null; done
		contents
	)
	dropdb undisturbed
}

# hold STATEMENT: runs it in a transaction that stays open until "release".
hold() {
	coproc psql -XqAt -v ON_ERROR_STOP=1
	holder=$COPROC_PID
	printf 'BEGIN;\n%s \\g /dev/null\n\\echo done\n' "$1" >&"${COPROC[1]}"
	read -r <&"${COPROC[0]}"
}

# release COMMIT | ROLLBACK
release() {
	# One line, since a psql that has lost its server would be gone before a second.
	printf '%s; \\q\n' "$1" >&"${COPROC[1]}"
	wait "$holder"
}

BLOCKED="FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"

wait_until_blocked() {
	wait_for "SELECT count(*) = $1 $BLOCKED"
}

# A load that finds one of these locked stops there: with its logs' chunks written, with their
# parts written too, and with everything but its scores.
# shellcheck disable=SC2034
STAGES=(benchlog_source benchlog_internal.block benchlog_internal.run_score)

# Enough results to be written in several batches.
write_long_log() {
	sql "SELECT put('$TEST_DIR/$1/long.txt', repeat(gpu_log('long', 1, 2, 3), 10000))" >/dev/null
}
