# shellcheck shell=bash
# Sourced by the files of test/shell. Each has a database of its own, which libpq's variables
# name, an empty folder TEST_DIR, a copy of test/fixtures in FIXTURES, and the checkout in ROOT.
set -euo pipefail
# shellcheck source=scripts/lib/packages.sh
source "$ROOT/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/cluster.sh
source "$ROOT/scripts/lib/cluster.sh"

tests_run=0

sql() {
	psql -XqAt -v ON_ERROR_STOP=1 -c "$@"
}

# is GOT WANTED DESCRIPTION
is() {
	tests_run=$((tests_run + 1))
	if [[ $1 == "$2" ]]; then
		echo "ok $tests_run - $3"
	else
		printf 'not ok %d - %s\n#    got: %s\n# wanted: %s\n' "$tests_run" "$3" "$1" "$2"
	fi
}

# contains GOT PART DESCRIPTION
contains() {
	if [[ $1 == *"$2"* ]]; then is "$2" "$2" "$3"; else is "$1" "... $2 ..." "$3"; fi
}

done_testing() {
	echo "1..$tests_run"
}
