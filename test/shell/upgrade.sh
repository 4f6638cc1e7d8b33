#!/usr/bin/env bash
# A store that version 1.0 has filled comes through each way of upgrading whole, and its history goes on.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh
# shellcheck source=test/lib/release.sh
source "$ROOT/test/lib/release.sh"
# shellcheck source=test/upgrade/logs.sh
source "$ROOT/test/upgrade/logs.sh"

build_release

# pg_upgrade takes a whole cluster, so the test has its own.
OLD=$SCRATCH/upgrade_old NEW=$SCRATCH/upgrade_new
trap 'stop_cluster "$OLD"; stop_cluster "$NEW"' EXIT
create_cluster "$OLD" fsync=off
start_cluster "$OLD"
export PGHOST=$OLD PGDATABASE=store PGOPTIONS='-c client_min_messages=error'

run_file() {
	psql -XqAt -v ON_ERROR_STOP=1 -v logs="$TEST_DIR/logs" -v secret="$SECRET" -f "$1"
}

# ingest FOLDER [LABELS]
ingest() {
	sql "SELECT count(*) FROM benchlog_ingest('$TEST_DIR/$1', '${2:-{\}}')" >/dev/null
}

# keeps_all DESCRIPTION
keeps_all() {
	is "$(run_file "$ROOT/test/upgrade/facts.sql" 2>&1 | diff facts - | head -n 60)" "" "$1"
}

# How the roles' rights differ from those that granting anew would give.
missing_rights() {
	sql "BEGIN; CREATE ROLE new_reader; CREATE ROLE new_loader;
		DO \$\$ BEGIN PERFORM benchlog_grant_read('new_reader'), benchlog_grant_load('new_loader'); END \$\$;
		SELECT concat_ws(' ', oid::regclass, kind, privilege)
		FROM pg_class, unnest('{reader,loader}'::text[]) AS kind, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS privilege
		WHERE relnamespace IN ('public'::regnamespace, 'benchlog_internal'::regnamespace) AND relkind IN ('r', 'v')
			AND relname NOT IN ('benchlog_pause', 'benchlog_writer', 'benchlog_stale', 'benchlog_window')
			AND has_table_privilege('new_' || kind, oid, privilege) <> has_table_privilege('upgrade_' || kind, oid, privilege)
		UNION ALL SELECT 'guest' WHERE NOT has_table_privilege('upgrade_guest', 'benchlog_latest', 'SELECT')
			OR has_table_privilege('upgrade_guest', 'benchlog_internal.passage', 'SELECT');
		ROLLBACK"
}

# update WAY
update() {
	sql 'ALTER EXTENSION benchlog UPDATE'
	keeps_all "$1 keeps results, edits, changes, decisions and views"
	is "$(missing_rights)" "" "$1 keeps each role's rights, and extends them to what is new"
}

# new_database NAME: later commands use it.
new_database() {
	createdb "$1"
	PGDATABASE=$1
}

new_database store
create_release
sql "CREATE ROLE upgrade_reader; CREATE ROLE upgrade_loader; CREATE ROLE upgrade_guest;
	SELECT benchlog_define_format('link', ARRAY['^link (?<benchmark>\w+): (?<value>\S+) (?<unit>\S+)']),
		benchlog_define_format('sizes', ARRAY['^(?<time>\S+) (?<benchmark>\w+) takes (?<size>\d+) bytes'], '{\"size\": {\"unit\": \"B\"}}')" >/dev/null
mkdir logs
echo 'Nothing to see' >logs/notes.txt
go_log 1 100 | gzip | head -c 40 >logs/broken.log.gz
for night in {1..18}; do
	write_night "$night"
	ingest logs
done
mkdir -p copied/suite=llama_kept
cp -a logs/suite=llama_kept/2026-01-16.md copied/suite=llama_kept
mkdir copied/suite=damaged
tar -c -C members a.txt b.txt | head -c 1700 >copied/suite=damaged/cut.tar
run_file "$ROOT/test/upgrade/edits.sql" >/dev/null
run_file "$ROOT/test/upgrade/facts.sql" >facts
is "$(grep -c '^change .* accepted as planned' facts)" 12 "1.0 has found the changes, and users have decided on them"
is "$(grep -c -m 1 '^result damaged' facts)" 1 "1.0 has read what it could of a damaged tar file"
pg_dump >dump.sql
pg_dump --exclude-schema own >without_views.sql
pg_dump --format=custom >dump.custom
install_new_library
createdb --template store untouched

update "ALTER EXTENSION"
sed -n '/^CREATE VIEW loose_ends/,/;$/p' "$ROOT/test/lib/store.sql" | run_file -
is "$(sql 'TABLE loose_ends')" "" "no row is left that leads nowhere"
is "$(sql "SELECT format('SELECT count(*) FROM %s;', oid::regclass) FROM pg_class WHERE relnamespace = 'own'::regnamespace" |
	run_file - 2>&1 | grep -v '^[0-9]*$')" "" "users' views on every table and view can be read"
is "$(sql "SELECT (SELECT count(*) FROM own.benchlog_result) = count(*), own.results() = count(*),
	(SELECT count(*) FROM own.benchlog_last_run) = (SELECT count(*) FROM benchlog_latest) FROM benchlog_results")" "t|t|t" \
	"users' views and functions on the tables that became views see today's rows"
is "$(sql "SELECT string_agg(DISTINCT testbed, ' ') FROM benchlog_results WHERE suite = 'archived' AND source_file ~ 'gz/[ab].txt'")" \
	"Aurora Aurora2 spare" "a tar file that was one log is now its members"
pg_dump >updated.sql
is "$(grep -c "$SECRET" updated.sql)" 0 "a secret is in no row, even of a pruned log"
is "$(sql "SELECT encode(content, 'hex') FROM benchlog_chunk ORDER BY source_id, ordinal" |
	perl -ne 'chomp; print pack "H*", $_' | zstd -d | grep -ac "$SECRET")" 0 "nor in a stored log, nor in a file that was skipped"

sql 'SELECT count(*) FROM benchlog_reparse()' >/dev/null
keeps_all "parsing the logs again changes nothing"
ingest logs
keeps_all "nor does loading them again"
cp -a logs moved
rm moved/suite=archived/2026-01-01* # It is pruned, so its members are not known.
ingest moved
keeps_all "nor from another folder"

sql 'CREATE TABLE old_series AS SELECT suite, count(DISTINCT series_id) AS series, count(*) AS results FROM benchlog_results GROUP BY suite'
write_night 19
ingest logs
sql "SET ROLE upgrade_loader; INSERT INTO benchlog_import (time, suite, benchmark, value, unit, better)
	VALUES ('2026-01-18', 'imported', 'copy', 600, 'Mbit/s', 'higher'), ('2026-01-19', 'imported', 'copy', 601, 'Mbit/s', 'higher')"
is "$(sql "SELECT suite FROM benchlog_results JOIN old_series USING (suite) WHERE suite NOT IN ('twice', 'damaged') GROUP BY suite, results
	HAVING count(*) FILTER (WHERE time < '2026-01-19') <> results OR count(*) = results")" "" "the next night adds only its own results"
is "$(sql "SELECT suite, testbed, params, count(*) FROM benchlog_results WHERE suite NOT IN ('twice', 'damaged') AND testbed <> 'spare'
	GROUP BY series_id, 1, 2, 3 HAVING max(time) < '2026-01-19' OR min(time) > '2026-01-02'")" "" \
	"and continues every series, whether none, some or all of its logs were pruned"
is "$(run_file "$ROOT/test/upgrade/facts.sql" | diff facts - | grep -E '^< |^> (change|series)' | grep -v '^< rows' | sed -E 's/ -?0\.[0-9]+//' |
	cut -c 3- | sort | uniq -u)" "" "with all that users decided"

results=$(sql 'SELECT count(*) FROM benchlog_results')
for suite in appended appended_pruned; do
	mv "logs/suite=$suite/all.log" "logs/suite=$suite/all.log.1"
	gzip "logs/suite=$suite/all.log.1"
	write 20 "logs/suite=$suite/all.log" go_log $((1500 + ${#suite}))
done
ingest logs
is "$(sql "SELECT count(*) - $results FROM benchlog_results")" 6 "rotating a log from 1.0 doubles nothing"
rm logs/suite=link_*/2026-01-19*

new_database after_update
run_file updated.sql >/dev/null
keeps_all "a dump of the updated store has it all"
is "$(missing_rights)" "" "and the rights"
is "$(sql 'SELECT count(*) > 0 FROM benchlog_internal.unread_series')" t "and the series that wait for their next log"

new_database plain
sql "CREATE EXTENSION benchlog VERSION '1.0'"
run_file dump.sql >/dev/null
update "restoring a plain dump"

new_database custom
sql "CREATE EXTENSION benchlog VERSION '1.0'"
pg_restore --exit-on-error --jobs 2 --dbname custom dump.custom
update "restoring a custom dump"

new_database forgotten
contains "$(run_file without_views.sql 2>&1 || echo failed)" "CREATE EXTENSION benchlog VERSION '1.0'" "a restore without that first step stops, and names it"
new_database heedless
contains "$(pg_restore --dbname heedless dump.custom 2>&1)" "CREATE EXTENSION benchlog VERSION '1.0'" "so does pg_restore"

PGDATABASE=untouched
for database in store after_update plain custom forgotten heedless; do dropdb "$database"; done
as_server_user "$BENCHLOG_BINDIR/pg_ctl" stop --silent --pgdata "$OLD/data"
create_cluster "$NEW" fsync=off
quietly as_server_user env -u PGHOST -u PGDATABASE -C "$NEW" "$BENCHLOG_BINDIR/pg_upgrade" --no-sync \
	--old-bindir "$BENCHLOG_BINDIR" --new-bindir "$BENCHLOG_BINDIR" --old-datadir "$OLD/data" --new-datadir "$NEW/data"
start_cluster "$NEW"
PGHOST=$NEW
update pg_upgrade
done_testing
