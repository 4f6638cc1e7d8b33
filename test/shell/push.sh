#!/usr/bin/env bash
# benchlog push: which files it sends, under what names, and what it says.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh

log=$FIXTURES/core/gpu_perf.txt
results=$(sql "SELECT results FROM benchlog_ingest('$log')")
counts() {
	echo "logs: $1 loaded, $2 replaced, $3 unchanged, $4 skipped, $5 failed; results: $(($6 * results))"
}
names() {
	sql "SELECT string_agg(replace(source_file, '$PWD/', ''), ' ' ORDER BY source_id)
	     FROM benchlog_source WHERE status = 'loaded' AND source_file LIKE '$PWD/$1%'"
}

mkdir -p logs/{a,testbed=box,.hidden}
for name in a/z.txt a-b.txt B.txt .hidden/x.txt .x.txt; do cp "$log" "logs/$name"; done
gzip <"$log" >logs/testbed=box/c.txt.gz
touch -d '1999-02-03 04:05:06.789 UTC' logs/B.txt
ln -s B.txt logs/link.txt
is "$(run push ./logs/a/..// -l 'note=a "b" \ c=d')" \
	"benchlog: warning: could not read \"logs/link.txt\": symbolic link not followed
$(counts 4 0 0 1 0 4)
exit 0" "a folder is pushed without its hidden files and links"
is "$(names logs)" "logs/B.txt logs/a-b.txt logs/a/z.txt logs/testbed=box/c.txt.gz" \
	"names are absolute, normal and in byte order"
is "$(sql "SELECT labels ->> 'note', modified_at = '1999-02-03 04:05:06.789Z'
           FROM benchlog_source WHERE name LIKE '%/B.txt'")" 'a "b" \ c=d|t' "labels and times arrive"
is "$(sql "SELECT count(*) FROM benchlog_run WHERE testbed = 'box'")" 1 "folders give labels"
is "$(run push logs/a logs/testbed=box -l 'note=a "b" \ c=d')" "$(counts 0 0 2 0 0 0)
exit 0" "pushing again is a success that changes nothing"
is "$(sql "SELECT count(*) FROM benchlog_ingest('$PWD/logs', '{\"note\": \"a \\\"b\\\" \\\\ c=d\"}')
           WHERE status = 'unchanged'")" 4 "the server knows the same files as the same logs"

ln -s logs/a latest
run push latest logs/link.txt >/dev/null
is "$(names latest) $(names logs/link)" "latest/z.txt logs/link.txt" "a named link is followed and keeps its name"

is "$(run push --name piped.txt - <"$log"; names piped)" "$(counts 1 0 0 0 0 1)
exit 0
piped.txt" "standard input is pushed under its name"

head -c 50 logs/testbed=box/c.txt.gz >cut.gz
mkfifo pipe
is "$(run push absent pipe cut.gz logs/B.txt | grep -v hint:)" \
	"benchlog: warning: could not read \"absent\": No such file or directory
benchlog: warning: could not read \"pipe\": not a regular file; send a pipe's output with --name NAME -
benchlog: warning: could not read \"cut.gz\": the archive is cut off
$(counts 1 0 0 0 3 1)
exit 1" "bad files fail the push but do not stop it"

mkdir empty odd
echo 'to do' >$'odd/\e[2J\n\xc2\x9b\xff.txt'
is "$(run push odd | grep -v hint:)" \
	"benchlog: warning: could not read \"odd/\\u001b[2J\\u000a\\u009b\\xff.txt\": its format is not recognised
$(counts 0 0 0 1 0 0)
benchlog: error: no log held a result
exit 3" "control characters stay off the terminal, and no result is no success"
contains "$(run push empty)" $'found no file to push\nexit 3' "nor is an empty folder"
run push --format gpu_perf odd >/dev/null
contains "$(run push --format gpu_perf odd)" "$(counts 0 0 1 0 0 0)
benchlog: error: no log held a result" "nor is a second try"
: >logs/B.txt
contains "$(run push logs/B.txt)" "exit 3" "nor is an empty log where a good one was"

iconv -f UTF-8 -t UTF-16LE "$log" >wide.txt
contains "$(run push --encoding UTF-16LE wide.txt)" "$(counts 1 0 0 0 0 1)" "--encoding is passed on"
contains "$(run push --format nonsense wide.txt)" '"nonsense"' "an unknown format is named"

usage() {
	local expected=$1
	shift
	is "$(run "$@" | grep -v hint:)" "benchlog: error: $expected"$'\nexit 2' "usage: $expected"
}
usage 'no command given'
usage 'unknown command "pull"' pull
usage 'no path given' push
usage 'a path is empty' push ''
usage 'standard input needs a --name, such as train.log' push -
usage 'a label is written KEY=VALUE, not "main"' push -l main logs
usage 'the value of "commit" is empty' push -l commit= logs
usage '"a" is given as both "1" and "2"' push -l a=1 -l a=2 logs
contains "$(run push --help)" '--label=KEY=VALUE' "--help lists the options"
is "$(benchlog --version)" "benchlog $(sql "SELECT extversion FROM pg_extension WHERE extname = 'benchlog'")" \
	"--version is the extension's"
done_testing
