# shellcheck shell=bash
# Builds benchlog apart from the sources, and installs it into a private copy of the server.

# The commit of version 1.0, from which upgrades are tested, and the package that only its build needs.
# shellcheck disable=SC2034
RELEASE=848a8c4 RELEASE_NEEDS=zlib1g-dev

# Sets MAKE_OPTIONS. A server built elsewhere, as conda-forge's is, names a compiler, flags and
# a header that this machine lacks.
adapt_to_foreign_compiler() {
	MAKE_OPTIONS=()
	! command -v "$("$PG_CONFIG" --cc | cut -d' ' -f1)" >/dev/null || return 0

	echo '#include <locale.h>' >"$BUILD/xlocale.h"
	MAKE_OPTIONS=(CC=gcc "CFLAGS=-g -O2 -fPIC -fwrapv -fno-strict-aliasing -I$BUILD ${COPT:-}")
}

# Sets BUILD. Each server version has its own folder of objects beside links to the sources.
build_extension() {
	local folder

	BUILD=${BENCHLOG_BUILD:-$ROOT/build}/$("$PG_CONFIG" --version | cut -d' ' -f2)
	if ! mkdir -p "$BUILD" 2>/dev/null || [[ ! -O $BUILD ]]; then
		BUILD=$SCRATCH/build
		mkdir "$BUILD"
	fi
	find "$BUILD" -type l -delete
	rm -f "$BUILD"/benchlog--*.sql
	ln -s "$ROOT/Makefile" "$ROOT/benchlog.control" "$ROOT/benchlog--1.0.sql" "$ROOT/web" "$BUILD"
	for folder in src formats install upgrade sql expected client prebuilt; do
		[[ -d $ROOT/$folder ]] || continue
		cp -rsn "$ROOT/$folder" "$BUILD"
	done
	find "$BUILD" -type l \( -name '*.o' -o -name benchlog -o -name benchlog.1 \) -delete
	adapt_to_foreign_compiler
	quietly make -s -C "$BUILD" -j"$(nproc)" PG_CONFIG="$PG_CONFIG" "${MAKE_OPTIONS[@]}"
}

# install_extension DESTDIR
install_extension() {
	build_extension
	quietly make -s -C "$BUILD" install DESTDIR="$1" PG_CONFIG="$PG_CONFIG" "${MAKE_OPTIONS[@]}"
}

# Sets BENCHLOG_BINDIR. A server finds its files relative to its own binary, so a copy of the binary
# among links to the rest sees benchlog while the system's directories stay untouched.
# conda-forge's builds cannot be moved like that: BENCHLOG_INSTALL=yes installs into them instead.
stage_server() {
	local stage=$SCRATCH/stage option directory

	[[ -z ${BENCHLOG_INSTALL:-} ]] || stage=
	install_extension "$stage"
	export BENCHLOG_BINDIR
	BENCHLOG_BINDIR=$stage$("$PG_CONFIG" --bindir)
	PATH=$BENCHLOG_BINDIR:$PATH
	[[ -n $stage ]] || return 0

	mkdir -p "$BENCHLOG_BINDIR"
	cp "$("$PG_CONFIG" --bindir)"/{postgres,initdb,pg_ctl,pg_config} "$BENCHLOG_BINDIR"
	for option in --bindir --pkglibdir --sharedir; do
		directory=$("$PG_CONFIG" $option)
		cp -rsn "$directory/." "$stage$directory" 2>/dev/null || [[ -d $stage$directory ]]
	done
	chmod -R a+rX "$stage"
}
