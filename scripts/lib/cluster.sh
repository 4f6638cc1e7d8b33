# shellcheck shell=bash
# Throw-away clusters. Each lives in one folder, which also holds its socket and its log.

# as_server_user COMMAND...: the server refuses to run as root.
as_server_user() {
	if ((EUID == 0)); then
		(cd / && setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@")
	else
		"$@"
	fi
}

# create_cluster FOLDER [SETTING=VALUE]...
create_cluster() {
	local folder=$1 setting
	shift

	mkdir -m 700 "$folder"
	((EUID != 0)) || chown nobody "$folder"
	quietly as_server_user env LC_ALL=C "$BENCHLOG_BINDIR/initdb" --no-sync --auth=trust \
		--username=postgres --encoding=UTF8 --no-locale "$folder/data"
	for setting in "listen_addresses=" "unix_socket_directories=$folder" port=5432 timezone=UTC "$@"; do
		echo "${setting%%=*} = '${setting#*=}'"
	done >>"$folder/data/postgresql.conf"
}

# start_cluster FOLDER
start_cluster() {
	as_server_user "$BENCHLOG_BINDIR/pg_ctl" start --silent --wait --pgdata "$1/data" \
		--log "$1/server.log" || {
		cat "$1/server.log" >&2
		return 1
	}
}

# stop_cluster FOLDER
stop_cluster() {
	[[ ! -f $1/data/postmaster.pid ]] ||
		as_server_user "$BENCHLOG_BINDIR/pg_ctl" stop --silent --mode immediate --pgdata "$1/data"
}
