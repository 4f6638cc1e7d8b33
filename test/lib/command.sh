# shellcheck shell=bash
# Sourced by the tests of the benchlog command. They run in TEST_DIR, as if outside CI.
# shellcheck source=test/lib/tap.sh
source test/lib/tap.sh
cd -P "$TEST_DIR"

# shellcheck disable=SC2046
unset CI $(compgen -e | grep -E '^(GITHUB|GIT|CI|BUILDKITE|CIRCLE|BUILD|BITBUCKET|CHANGE|BRANCH|TAG|SYSTEM|TF|GITLAB|JENKINS)_')
export GIT_CEILING_DIRECTORIES=${PWD%/*} GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.com

# fresh_log: four Go benchmarks, with digits that no other log has. The first takes CART nanoseconds.
fresh_log() {
	local pair
	echo 'pkg: shop'
	for pair in "Cart ${CART:-1000}" 'Search 3000' 'Login 5000' 'Pay 9000'; do
		printf 'Benchmark%s-4 \t%d\t%d.%05d ns/op\n' "${pair% *}" 50000 $((${pair#* } * (1000 + RANDOM % 8) / 1000)) $RANDOM
	done
	echo PASS
}

# new_commit: makes one on the current branch, and prints it.
new_commit() {
	git commit -q --allow-empty -m "$RANDOM$RANDOM"
	git rev-parse HEAD
}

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
