#!/usr/bin/env bash
# How the benchlog command connects, and finds the extension.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh

fresh_log >log.txt
server=$SCRATCH/push_connection
create_cluster "$server" fsync=off client_min_messages=error default_transaction_isolation=serializable
printf '%s\n' 'local all ci scram-sha-256' 'local all all trust' >"$server/data/pg_hba.conf"
start_cluster "$server"
trap 'stop_cluster "$server"' EXIT
export PGHOST=$server PGDATABASE=postgres PGPASSFILE=$PWD/no_passwords

contains "$(run push log.txt)" 'database "postgres" does not have the benchlog extension' \
	"a missing extension is named"
contains "$(run push -h "$PWD" log.txt)" $'accepting connections on that socket?\nexit 2' "a missing server is named"

sql "CREATE SCHEMA \"Odd @. name\"; CREATE EXTENSION benchlog SCHEMA \"Odd @. name\";
     CREATE ROLE ci LOGIN PASSWORD 'secret'"
contains "$(PGHOST=$PWD PGUSER=nobody PGDATABASE=none run push -h "$server" -p 5432 -U postgres -d postgres log.txt)" \
	"1 loaded" "options beat variables, and the extension is found in any schema"
contains "$(PGPASSWORD=secret run push -U ci log.txt)" $'benchlog_grant_push(role) push.\nexit 2' \
	"a role without rights is told how to get them"

sql "SELECT \"Odd @. name\".benchlog_grant_push('ci')" >/dev/null
contains "$(run push -d "postgresql://ci:secret@/postgres?host=$server" log.txt)" \
	$'1 unchanged, 0 skipped, 0 failed; results: 0\nexit 0' "a URI works, and the grant is enough"
contains "$(run push -U ci log.txt)" $'no password supplied\nexit 2' "without a terminal, nothing is asked"

# on_terminal COMMAND: types the password once it is asked for.
# shellcheck disable=SC2094
on_terminal() {
	: >screen
	{
		for _ in {1..600}; do
			grep -q 'Password\|error' screen || { sleep 0.1 && continue; }
			echo secret
			break
		done
	} | script -qfc "$1" /dev/null >>screen
	cat screen
}
output=$(on_terminal 'benchlog push -U ci log.txt')
contains "$output" "Password for user ci:" "a terminal is asked for the password"
contains "$output" "] 0 of 1 files" "a terminal shows progress"
contains "$(on_terminal 'benchlog push -w -U ci log.txt')" "no password supplied" "-w never asks"

sql "UPDATE pg_extension SET extversion = '0.9' WHERE extname = 'benchlog'"
contains "$(run push log.txt)" $'run ALTER EXTENSION benchlog UPDATE.\nexit 2' "an older extension is refused before anything is sent"

createdb --encoding LATIN1 --template template0 latin
PGDATABASE=latin sql 'CREATE EXTENSION benchlog'
mkdir names
fresh_log >names/é.txt
fresh_log >names/é速😀.txt
contains "$(run push -d latin names)" "2 loaded" "a name that the database's encoding lacks stops nothing"
is "$(PGDATABASE=latin sql "SELECT string_agg(status, ' ') FROM benchlog_ingest('$PWD/names')")" \
	"unchanged unchanged" "a name that the encoding lacks is spelled as the server spells it"
done_testing
