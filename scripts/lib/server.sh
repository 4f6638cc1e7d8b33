# shellcheck shell=bash
# From a checkout to a private server that has benchlog. It goes away when the script ends.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
source "$ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/build.sh
source "$ROOT/scripts/lib/build.sh"
# shellcheck source=scripts/lib/cluster.sh
source "$ROOT/scripts/lib/cluster.sh"

remove_private_server() {
	local data
	for data in "$SCRATCH"/*/data; do
		stop_cluster "${data%/data}" || true
	done
	chmod -R u+w "$SCRATCH"
	rm -rf "$SCRATCH"
}

# start_private_server [SETTING=VALUE]...
# Points libpq at the database "benchlog". SCRATCH is a folder that the server can read.
start_private_server() {
	install_build_packages

	# Not under TMPDIR, which may be private or too long a path for a socket.
	export SCRATCH
	SCRATCH=$(mktemp -d /tmp/benchlog.XXXXXX)
	chmod 755 "$SCRATCH"
	trap remove_private_server EXIT
	trap 'exit 130' INT TERM

	stage_server

	# Nothing that the user has set for another server may reach this one.
	# shellcheck disable=SC2046
	unset $(compgen -e PG | grep -vx PG_CONFIG)
	export PGHOST=$SCRATCH/main PGPORT=5432 PGUSER=postgres PGDATABASE=benchlog
	create_cluster "$PGHOST" "$@"
	start_cluster "$PGHOST"
	createdb
	psql -Xq -c 'CREATE EXTENSION benchlog'
}
