# shellcheck shell=bash
# Runs version 1.0, built from its commit, on a server that has this version installed.
# shellcheck source=scripts/lib/build.sh
source "$ROOT/scripts/lib/build.sh"

if ! git -C "$ROOT" cat-file -e "$RELEASE^{commit}" 2>/dev/null; then
	echo "ok 1 # SKIP version 1.0 is built from commit $RELEASE, which this copy lacks"
	echo 1..1
	exit
fi

# Leaves the library where the server can read it. The build is kept for the next time.
build_release() {
	local BUILD
	BUILD=${BENCHLOG_BUILD:-$ROOT/build}/$RELEASE-$("$PG_CONFIG" --version | cut -d' ' -f2)
	mkdir -p "$BUILD" 2>/dev/null && [[ -O $BUILD ]] || BUILD=$(mktemp -d -p "$TEST_DIR")
	if [[ ! -f $BUILD/benchlog.so ]]; then
		git -C "$ROOT" archive "$RELEASE" | tar -x -C "$BUILD"
		install_packages "$RELEASE_NEEDS"
		adapt_to_foreign_compiler
		COPT=-w quietly make -s -C "$BUILD" -j"$(nproc)" PG_CONFIG="$PG_CONFIG" "${MAKE_OPTIONS[@]}" benchlog.so
	fi
	cp "$BUILD/benchlog.so" "$TEST_DIR/release.so"
	cp -r "$BUILD/test/fixtures" "$TEST_DIR/fixtures"
}

# The installed files belong to all tests, so only this database is pointed at the old library.
create_release() {
	sql "CREATE EXTENSION benchlog VERSION '1.0';
		UPDATE pg_proc SET probin = '$TEST_DIR/release' WHERE probin = '\$libdir/benchlog'"
}

install_new_library() {
	sql "UPDATE pg_proc SET probin = '\$libdir/benchlog' WHERE probin = '$TEST_DIR/release'"
}
