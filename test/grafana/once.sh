# shellcheck shell=bash
# Sourced by tests that do not depend on the version of PostgreSQL. Ends them under scripts/test-version.
if [[ -n ${BENCHLOG_INSTALL:-} ]]; then
	printf 'ok 1 # SKIP this runs once, with the packaged server\n1..1\n'
	exit
fi
