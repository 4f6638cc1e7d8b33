#!/usr/bin/env bash
# Warnings that name files, and the command in docs/pimsim.md that saves a program.
# shellcheck source=test/lib/tap.sh
source test/lib/tap.sh
cd "$TEST_DIR"

mkdir logs
cp "$FIXTURES/core/gpu_perf.txt" logs/good.txt
gzip <logs/good.txt | head -c 50 >logs/cut.gz
echo 'to do' >logs/notes.txt
ln -s good.txt logs/link.txt
is "$(sql "SELECT count(*) FROM benchlog_read('$PWD/logs')" 2>&1 | grep -v ^HINT)" \
	"WARNING:  could not read \"$PWD/logs/cut.gz\": the archive is cut off
WARNING:  could not read \"$PWD/logs/link.txt\": symbolic link not followed
WARNING:  could not read \"$PWD/logs/notes.txt\": its format is not recognised
8" "each bad file among many is named, and the others are read"

mkdir -p sweeps/{a,b}
cp "$FIXTURES/core/aio.txt" sweeps/a
cp "$FIXTURES/core/aio.txt" sweeps/b
head -n 3 "$FIXTURES/core/aio.txt" >sweeps/b/killed.txt
output=$(sql "SELECT read_speed FROM aio_best_param('$PWD/sweeps')" 2>&1)
contains "$output" "1 of 3 benchmarks failed or did not finish, the first in \"$PWD/sweeps/b/killed.txt\"" \
	"a ranking reports unfinished benchmarks"
contains "$output" "several sweeps are ranked as one: a, b" "a ranking reports the sweeps that it merges"

mkdir program
printf '%s\n' '{"core_cnt": 1, "note": "a|b\\c"}' >program/config.json
echo '[{"op": "ld", "size": 8}]' >program/core_0.json
save() {
	bash -c "$(grep -A1 '^rows=' "$ROOT/docs/pimsim.md" |
		sed "s,/var/lib/bench/program,$PWD/program,")" 2>/dev/null && echo saved || echo refused
}
is "$(save; cat program_8bit/*)" 'saved
{"core_cnt":1,"note":"a|b\\c"}
[{"op":"ld","size":2}]' "the documented command saves a program"

echo mine >program_8bit/config.json
is "$(save; cat program_8bit/config.json)" $'refused\nmine' "it leaves an existing folder alone"

rm -r program_8bit
echo '[{"op": "ld", "size": 7}]' >program/core_0.json
is "$(save; ls -d program*)" $'refused\nprogram' "it makes no folder for a program that cannot be converted"
done_testing
