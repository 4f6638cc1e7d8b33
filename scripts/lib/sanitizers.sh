# shellcheck shell=bash
# Builds benchlog under AddressSanitizer and UndefinedBehaviorSanitizer, for a server built without.
# shellcheck source=scripts/lib/server.sh
source "$(dirname "${BASH_SOURCE[0]}")/server.sh"

install_build_packages
install_packages clang libclang-rt-dev llvm

# clang_runtime NAME EXTENSION
clang_runtime() {
	clang --print-file-name "libclang_rt.$1-$(uname -m).$2"
}

# build_sanitized FOLDER [FLAG]...: later builds, also in scripts that this one starts, are the same.
build_sanitized() {
	export BENCHLOG_BUILD=$ROOT/build/$1 MAKEFLAGS=CC=clang COPT=-w
	export PG_CFLAGS="-O1 -fno-wrapv -fsanitize=address,undefined ${*:2}"
	export PG_CPPFLAGS="-I$ROOT/test/fuzz/unpooled"
	build_extension
}

# preload_sanitizers FOLDER REPORT_PATH: for every program from here on. The server reads the folder.
preload_sanitizers() {
	# A backend leaves its memory to the system when it exits. test/shell/leaks.sh looks for leaks.
	export ASAN_OPTIONS=detect_leaks=0:handle_abort=1:malloc_context_size=8:log_path=$2
	export UBSAN_OPTIONS=print_stacktrace=1:log_path=$2

	# The runtime deadlocks if a library's constructor wakes it from within gettext, as one of the
	# server's does. An empty library that is set up first wakes it earlier.
	clang -shared -fsanitize=address -Wl,-z,initfirst -x c /dev/null -o "$1/first.so"
	LD_PRELOAD="$(clang_runtime asan so) $1/first.so"
	export LD_PRELOAD
}
