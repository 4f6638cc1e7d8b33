#!/usr/bin/env bash
# benchlog push: which files it sends, under what names, and what it says.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh
install_packages xz-utils bzip2 python3

# counts LOADED REPLACED UNCHANGED SKIPPED FAILED LOGS_WITH_RESULTS
counts() {
	echo "logs: $1 loaded, $2 replaced, $3 unchanged, $4 skipped, $5 failed; results: $(($6 * 4))"
}
names() {
	sql "SELECT string_agg(replace(source_file, '$PWD/', ''), ' ' ORDER BY source_id)
	     FROM benchlog_source WHERE status = 'loaded' AND source_file LIKE '$PWD/$1%'"
}

mkdir -p logs/{a,testbed=box,.hidden}
for name in a/z.txt a-b.txt B.txt .hidden/x.txt .x.txt; do fresh_log >"logs/$name"; done
fresh_log | gzip >logs/testbed=box/c.txt.gz
touch -d '1999-02-03 04:05:06.789 UTC' logs/B.txt
touch -d '1998-01-01 UTC' logs/testbed=box/c.txt.gz
touch -d '2001-01-01 UTC' logs/a-b.txt
touch -d '2002-01-01 UTC' logs/a/z.txt
ln -s B.txt logs/link.txt
ln -s a logs/other_link
mkfifo logs/pipe
is "$(run push ./logs/a/..// -l 'note=a "b" \ c=d')" \
	"benchlog: warning: skipped 2 symbolic links, such as \"logs/link.txt\"; 1 special file, \"logs/pipe\"
$(counts 4 0 0 3 0 4)
exit 0" "a folder is pushed without its hidden files, and one line counts its links and special files"
is "$(names logs)" "logs/testbed=box/c.txt.gz logs/B.txt logs/a-b.txt logs/a/z.txt" \
	"names are absolute and normal, and files go oldest first"
is "$(sql "SELECT labels ->> 'note', modified_at = '1999-02-03 04:05:06.789Z'
           FROM benchlog_source WHERE name LIKE '%/B.txt'")" 'a "b" \ c=d|t' "labels and times arrive"
is "$(sql "SELECT count(*) FROM benchlog_run WHERE testbed = 'box'")" 1 "folders give labels"
is "$(run push logs/a logs/testbed=box -l 'note=a "b" \ c=d')" "$(counts 0 0 2 0 0 0)
exit 0" "pushing again is a success that changes nothing"
is "$(sql "SELECT count(*) FROM benchlog_ingest('$PWD/logs', '{\"note\": \"a \\\"b\\\" \\\\ c=d\"}')
           WHERE status = 'unchanged'" 2>/dev/null)" 4 "the server knows the same files as the same logs"

mkdir linked
fresh_log >linked/z.txt
fresh_log >target.txt
ln -s linked latest
ln -s target.txt link.txt
run push latest link.txt >/dev/null
is "$(names latest) $(names link)" "latest/z.txt link.txt" "a named link is followed and keeps its name"

is "$(fresh_log | run push -l suite=piped --name piped.txt -; names piped)" "$(counts 1 0 0 0 0 1)
exit 0
piped.txt" "standard input is pushed under its name"

mkdir kept
fresh_log >kept/1.txt
run push -l commit=first kept >/dev/null
contains "$(run push -l commit=first -l run=retry kept)" "exit 0" "a retry of the same commit succeeds"
contains "$(run push -l commit=second kept)" 'error: no log held a new result for commit second
benchlog: detail: The results in "kept/1.txt" were stored before, under commit first.' "stale logs are explained"
contains "$(run push -l commit=second kept)" "exit 3" "stale logs fail however often they are pushed"
contains "$(run push -l commit=second target.txt)" "stored before, without a commit" "logs that had no commit are stale too"
fresh_log >kept/2.txt
contains "$(run push -l commit=second kept)" $'results: 4\nexit 0' "one new log among stale ones succeeds"

mkdir sweep
for name in a100_tp4 h100_tp8; do fresh_log >sweep/$name.txt; done
run push -l suite=sweep --path-pattern '(?<testbed>\w+)_tp(?<tp>\d+)' sweep >/dev/null
is "$(sql "SELECT string_agg(DISTINCT concat(testbed, ':', params ->> 'tp'), ' ') FROM benchlog_series WHERE suite = 'sweep'")" \
	"a100:4 h100:8" "--path-pattern gives labels and parameters"

for pack in 'tar cf' 'tar czf' 'tar cJf' 'tar cjf' 'python3 -m zipfile -c'; do
	for name in a100_tp4 h100_tp8; do fresh_log >sweep/$name.txt; done
	$pack "archive$tests_run" sweep
	contains "$(run push "archive$tests_run")" "$(counts 2 0 0 0 0 2)" "each member counts as a log: $pack"
done

head -c 50 logs/testbed=box/c.txt.gz >cut.gz
mkfifo pipe
fresh_log >good.txt
is "$(run push -l suite=bad absent pipe cut.gz good.txt | grep -v hint:)" \
	"benchlog: warning: could not read \"absent\": No such file or directory
benchlog: warning: could not read \"pipe\": not a regular file; send a pipe's output with --name NAME -
benchlog: warning: could not read \"cut.gz\": the archive is cut off
$(counts 1 0 0 0 3 1)
exit 1" "bad files fail the push but do not stop it"

mkdir empty odd
echo 'to do' | tee odd/{1..30}.txt >/dev/null
output=$(run push odd | grep -v 'hint:\|detail:')
is "$(wc -l <<<"$output") ${output#*$'\n'}" "4 $(counts 0 0 0 30 0 0)
benchlog: error: no log held a result
exit 3" "skipped files share one warning, and no result is no success"
contains "$(run push $'\e[2J\n\xc2\x9b\xff.txt')" '"\u001b[2J\u000a\u009b\xff.txt"' "control characters stay off the terminal"
contains "$(run push empty)" $'found no file to push\nexit 3' "an empty folder is no success"
run push --format gpu_perf odd >/dev/null
contains "$(run push --format gpu_perf odd)" $'no log held a result\nexit 3' "a second try without results is no success"
: >logs/B.txt
contains "$(run push logs/B.txt)" "exit 3" "an empty log where a good one was is no success"

fresh_log | iconv -f UTF-8 -t UTF-16LE >wide.txt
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
is "$(benchlog --version)" "benchlog $(sql "SELECT extversion FROM pg_extension WHERE extname = 'benchlog'")" \
	"--version is the extension's"
done_testing
