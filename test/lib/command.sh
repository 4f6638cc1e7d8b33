# shellcheck shell=bash
# Sourced by the tests of the benchlog command. They run in TEST_DIR, as if outside CI.
# shellcheck source=test/lib/tap.sh
source test/lib/tap.sh
cd -P "$TEST_DIR"

# shellcheck disable=SC2046
unset $(compgen -e | grep -E '^(GITHUB|GIT|CI|BUILDKITE|CIRCLE|BUILD|BITBUCKET|CHANGE|BRANCH)_')
export GIT_CEILING_DIRECTORIES=${PWD%/*}

# run ARGUMENT...: all that benchlog prints, with paths made short, and then its exit code.
run() {
	local status=0
	benchlog "$@" >"$TEST_DIR/.output" 2>&1 || status=$?
	sed "s,$TEST_DIR/,,g" "$TEST_DIR/.output"
	echo "exit $status"
}

# wait_for QUERY: until it gives true.
wait_for() {
	for _ in {1..600}; do
		[[ $(sql "$1") != t ]] || return 0
		sleep 0.1
	done
	echo "never true: $1"
	return 1
}
