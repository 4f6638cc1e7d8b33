#!/usr/bin/env bash
# benchlog run: what it shows and stores, how it marks failures, and when it runs again.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh
install_packages git

# ./bench NANOSECONDS...: prints a log with the next of those times, and counts its calls in "calls".
export -f fresh_log
cat >bench <<'END'
#!/usr/bin/env bash
echo >>calls
call=$(wc -l <calls)
CART=${!call} fresh_log
END
chmod +x bench

# stored COMMIT: its runs and good results.
stored() {
	sql "SELECT count(DISTINCT run_id), count(*) FROM benchlog_timeseries WHERE commit = '$1'"
}
# last_line NAME: of the stored log.
last_line() {
	sql "SELECT line.content FROM benchlog_source, benchlog_lines(source_id) AS line WHERE source_file = '$PWD/$1'
	     ORDER BY line.line DESC LIMIT 1"
}
failed() {
	sql "SELECT count(*) > 0 FROM benchlog_problems WHERE source_file = '$PWD/$1' AND status = 'failed'"
}

fresh_log >plain.txt
is "$(run run -l commit=plain cat -u plain.txt)" "$(<plain.txt)
logs: 1 loaded, 0 replaced, 0 unchanged, 0 skipped, 0 failed; results: 4
exit 0" "the output is shown and pushed, and options after the command are the command's"
is "$(stored plain) $(last_line cat.log)" "1|4 PASS" "the log is named after the command"
run run -l commit=errors -- bash -c 'fresh_log >&2' >/dev/null
is "$(stored errors)" "1|4" "standard error is part of the log"
contains "$(run run -- printf 'no end of line')" $'no end of line\nbenchlog: warning' "an unfinished line is ended"
contains "$(run run -- true)" $'no log held a result\nexit 3' "a command that gives no result is no success"
contains "$(run run -- ./absent)" $'could not run "./absent": No such file or directory\nexit 2' "a missing command is named"
contains "$(run run -d absent -- touch ran; echo ran*)" $'exit 2\nran*' "without a connection, the command is not started"

contains "$(run run --name status.log -- bash -c 'fresh_log | head -n 3; exit 2')" \
	$'error: command exited with non-zero status 2\nexit 1' "a non-zero exit fails"
is "$(last_line status.log) $(failed status.log)" "Command exited with non-zero status 2 t" "a non-zero exit marks the run as failed"
contains "$(run run --name killed.log -- bash -c 'fresh_log | head -n 3; kill -9 $$')" \
	$'error: command terminated by signal 9\nexit 1' "a killed command fails"
is "$(last_line killed.log) $(failed killed.log)" "Command terminated by signal 9 t" "a killed command marks the run as failed"
contains "$(run run -- false)" "exit 1" "a failure without any output is still a failure"
run run --name large.log -- bash -c 'fresh_log | head -n 3; yes ........................................ | head -n 900000; exit 3' >/dev/null
is "$(last_line large.log)" "Command exited with non-zero status 3" "a log that is compressed for its size is marked too"

benchlog run --name stopped.log -- bash -c 'fresh_log | head -n 3; exec sleep 600' >stopped.out 2>&1 &
until grep -qs Search stopped.out; do sleep 0.1; done
is "$(sql "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'benchlog'")" 0 "no connection is held while the command runs"
kill $!
status=0
wait $! || status=$?
is "$(kill -l $status) $(last_line stopped.log)" "TERM Command terminated by signal 15" \
	"a cancelled job ends its command, and stores what there is as failed"

run run -l commit=daemon -- bash -c 'sleep 600 & echo $! >daemon; fresh_log' >/dev/null
is "$(stored daemon) $(kill "$(<daemon)" && echo alive)" "1|4 alive" "a server that the command leaves running is not waited for"
benchlog run -l commit=unread -- bash -c 'until [[ -e closed ]]; do sleep 0.1; done; fresh_log' 2>/dev/null |
	{ exec <&- && touch closed; } || true
is "$(stored unread)" "1|4" "results are stored even if nobody reads the output"

for commit in size1 size2; do
	run run -l commit=$commit -- echo '{"app": {"file-size": {"value": 1000}}}' >/dev/null
done
is "$(stored size1) $(stored size2)" "1|1 1|1" "a size that does not change is stored for each commit"

mkdir logs
fresh_log >logs/stale.txt
run run -l commit=files --logs logs -- bash -c 'fresh_log >logs/new.txt; fresh_log' >/dev/null
is "$(stored files) $(last_line logs/new.txt)" "1|4 PASS" "--logs pushes what the command wrote, and neither older files nor its output"
contains "$(run run --logs logs -- true)" $'found no file to push\nexit 3' "old logs do not pass for new ones"
run run --logs dead.txt -- bash -c 'fresh_log | head -n 3 >dead.txt; exit 2' >/dev/null
is "$(failed dead.txt) $(wc -l <dead.txt)" "t 3" "a failure marks the stored log, and leaves the file alone"

# A history of main in which one run in a while has a spike.
git init -q -b main
for night in {1..40}; do
	new_commit >/dev/null
	CART=$((night % 13 == 6 ? 2500 : 1000)) fresh_log | benchlog push --git -l suite=gate -l "run=$night" --name night.log - >/dev/null
done

# gate BRANCH ARGUMENT...: the exit code, the command's calls and the stored runs.
gate() {
	git checkout -qb "$1" main
	rm -f calls
	local commit
	commit=$(new_commit)
	run run --git -l suite=gate -b branch=main "${@:2}" >gate.out
	echo "$(tail -n 1 gate.out), $(wc -l <calls) calls, $(stored "$commit" | cut -d'|' -f1) runs"
}
is "$(gate same -- ./bench 1000)" "exit 0, 1 calls, 1 runs" "no change passes at once"
is "$(gate spike -- ./bench 2000 1000)" "exit 0, 2 calls, 2 runs" "a spike is cleared by a second run"
contains "$(<gate.out)" "starting run 2 of at most 3" "the second run is announced"
is "$(gate slow -- ./bench 2000 2000 2000)" "exit 1, 2 calls, 2 runs" "a slowdown is confirmed by a second run"
is "$(gate once --max-runs 1 -- ./bench 2000)" "exit 4, 1 calls, 1 runs" "at the limit, suspect is the outcome"
is "$(gate named -l run=job -- ./bench 2000 1000) $(sql "SELECT string_agg(run, ' ' ORDER BY run) FROM benchlog_run WHERE branch = 'named'")" \
	"exit 0, 2 calls, 2 runs job job+2" "a given run label names the first run, and the second is another"

# The documented workflow: each job has a runner of its own.
git checkout -qb workflow main
commit=$(new_commit)
job() {
	rm -f calls
	GITHUB_SHA=$commit GITHUB_REF=refs/pull/7/merge GITHUB_HEAD_REF=workflow GITHUB_BASE_REF=main \
		GITHUB_RUN_ID=81 GITHUB_RUN_ATTEMPT=1 GITHUB_JOB=$1 benchlog run --git -l suite=gate -- ./bench 2000 >/dev/null
	run check -b branch=main --git -c suite=gate | tail -n 1
}
is "$(job measure) $(job measure)" "exit 4 exit 4" "a repeat in the same job settles nothing"
is "$(job measure-again)" "exit 1" "a second job does"

git checkout -qb edited main
echo first >source
git add source
commit=$(new_commit)
echo second >source
last_run() {
	sql "SELECT branch, commit = '$commit' FROM benchlog_run ORDER BY run_id DESC LIMIT 1"
}
rm -f calls
contains "$(run run --git -l suite=gate -b branch=main -- ./bench 2000 2000)" 'failed: 1 regression' "uncommitted changes can be compared with main"
is "$(last_run) $(git status --short -uno)$(git stash list)" "dirty:edited|f  M source" \
	"they are stored apart from their commit and branch, and the checkout stays as it was"
contains "$(run run --git -l suite=gate -b branch=main -- ./bench 1000)" $'passed: 4 unchanged\nexit 0' "the next edit is judged by itself"
CI=true benchlog run --git -l suite=patched -- ./bench 1000 >/dev/null
is "$(last_run)" "edited|t" "a CI job may patch its checkout"
benchlog run --git -l suite=named -l branch=edited -- ./bench 1000 >/dev/null
is "$(last_run)" "edited|t" "a given branch takes the changes as its own"
contains "$(fresh_log | run push --git -l suite=pushed --name pushed.log -)" "warning: there are uncommitted changes" "push points them out"
git checkout -q source

role=pusher_$$
sql "CREATE ROLE $role LOGIN; SELECT benchlog_grant_push('$role')" >/dev/null
is "$(gate pusher -U $role -- ./bench 1000)" "exit 0, 1 calls, 1 runs" "a role that can only push can run and check"
sql "DROP OWNED BY $role; DROP ROLE $role"

usage() {
	contains "$(run run "${@:2}")" "benchlog: error: $1" "usage: $1"
}
usage 'no command to run' --git
usage '--max-runs is a whole number from 1, not "0"' --max-runs 0 -- true
usage 'no baseline given' --min-size 5% -- true
usage 'no label tells these runs from the baseline' -b branch=main -l suite=gate -- true
usage "--name is for the command's output" --name a.log --logs logs -- true
done_testing
