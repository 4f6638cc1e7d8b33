#!/usr/bin/env bash
# What users have built on the tables that become views outlives the update.
# shellcheck source=test/lib/tap.sh
source test/lib/tap.sh

roles="views_owner, views_guest"
trap 'sql "DROP OWNED BY $roles CASCADE; DROP ROLE $roles"' EXIT
export PGOPTIONS="$PGOPTIONS -c client_min_messages=error"

sql "DROP EXTENSION benchlog; CREATE EXTENSION benchlog VERSION '1.0';
	CREATE ROLE views_owner; CREATE ROLE views_guest;
	CREATE SCHEMA own AUTHORIZATION views_owner; GRANT USAGE ON SCHEMA own TO views_guest;
	GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC;
	SET ROLE views_owner;
	CREATE VIEW own.fenced WITH (security_barrier) AS SELECT value FROM benchlog_result WHERE status = 'ok';
	CREATE VIEW own.stacked AS SELECT sum(value) FROM own.fenced;
	CREATE VIEW own.newest AS SELECT value, level FROM benchlog_latest JOIN benchlog_series_noise USING (series_id);
	CREATE MATERIALIZED VIEW own.\"Kept sums\" (id, total) WITH (fillfactor = 90) AS
		SELECT series_id, sum(value), current_user::text AS filled_by FROM benchlog_result GROUP BY 1;
	CREATE UNIQUE INDEX by_id ON own.\"Kept sums\" (id);
	COMMENT ON MATERIALIZED VIEW own.\"Kept sums\" IS 'by series'; COMMENT ON COLUMN own.\"Kept sums\".total IS 'a sum';
	CREATE VIEW own.on_kept AS SELECT total FROM own.\"Kept sums\";
	CREATE MATERIALIZED VIEW own.twice AS SELECT 2 * total AS total FROM own.\"Kept sums\";
	CREATE MATERIALIZED VIEW own.unfilled AS SELECT time FROM benchlog_last_run WITH NO DATA;
	GRANT SELECT ON own.stacked, own.newest, own.on_kept, own.twice TO views_guest;
	GRANT SELECT (id) ON own.\"Kept sums\" TO PUBLIC"

# The new library cannot load into 1.0's tables.
sql "INSERT INTO benchlog_series (series_id, scored, weight, suite, testbed, format, benchmark, params, metric, unit, summary)
		VALUES (1, true, 1, '', '', 'import', 'a', '{}', 'value', '', 'median');
	INSERT INTO benchlog_source (source_id, size, loaded_at, name, labels, status, problems) VALUES (1, 0, now(), '', '{}', 'imported', '{}');
	INSERT INTO benchlog_run (run_id, time, suite, testbed, branch, key) VALUES (1, '2026-01-01', '', '', '', '');
	INSERT INTO benchlog_part (part_id, source_id, run_id, time, pauses_before, labels, context) VALUES (1, 1, 1, '2026-01-01', 0, '{}', '{}');
	INSERT INTO benchlog_result (series_id, ordinal, part_id, value, run_in_file, points, status) VALUES (1, 1, 1, 7, 1, 1, 'ok')"

# Its definitions apart, since those name what has moved.
dump() {
	pg_dump --schema own --schema-only | grep -E '^(CREATE|ALTER|GRANT|REVOKE|COMMENT)'
}
dump >"$TEST_DIR/before"
sql 'ALTER EXTENSION benchlog UPDATE'
is "$(dump | diff "$TEST_DIR/before" -)" "" "views keep their options, owners, grants, comments and indexes, and are still dumped"
is "$(sql "SET ROLE views_guest; SELECT * FROM own.stacked, own.newest, own.on_kept, own.twice")" "7|7|7|7|14" \
	"and show the stored rows to those who may read them"
is "$(sql 'SELECT filled_by FROM own."Kept sums"')" views_owner "a materialized view is filled as its owner"
is "$(sql "SELECT ispopulated FROM pg_matviews WHERE matviewname = 'unfilled'")" f "and only if it was filled before"
is "$(sql "SET ROLE views_guest; SELECT value FROM benchlog_result")" 7 "what everyone could read, everyone still can"
done_testing
