#!/usr/bin/env bash
# benchlog check: its exit codes, and its three forms of output.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh

# store BRANCH COMMIT RUNS VALUES: runs of the (benchmark, seconds) in VALUES, with 0.5% of noise.
store() {
	sql "INSERT INTO benchlog_import (format, benchmark, metric, value, unit, better, time, branch, commit, run)
	     SELECT 'own', benchmark, 'time', seconds * (1 + (n % 3 - 1) * 0.005), 's', 'lower',
	         timestamptz '2026-01-01' + n * interval '1 day', '$1', '$2', '$2-' || n
	     FROM generate_series(1, $3) AS n, ($4) AS given (benchmark, seconds)" 2>/dev/null
}
check() {
	run check --baseline branch=main --contender "commit=$1" "${@:2}"
}
ending() {
	check "$@" | tail -n 2
}

store main base 30 "VALUES ('load', 1), ('sort', 2), ('scan', 4)"
store pr same 3 "VALUES ('load', 1), ('sort', 2), ('scan', 4)"
store pr mixed 3 "VALUES ('load', 0.5), ('sort', 2.2), ('scan', 4), ('join', 8)"
store pr crashed 3 "VALUES ('load', 1), ('sort', 2)"

is "$(ending same)" $'passed: 3 unchanged\nexit 0' "no change passes"
is "$(check mixed | sed -E 's/[-+][0-9.]+% to [-+][0-9.]+%|interval//; s/ +/ /g')" \
	"commit=mixed against branch=main

verdict change baseline contender metric benchmark
regression +10.0% 2 s 2.2 s time sort
improvement -50.0% 1 s 500 ms time load
new 8 s time join
unchanged 0.0% 4 s 4 s time scan

failed: 1 regression, 1 improvement, 1 new, 1 unchanged
exit 1" "a regression comes first, and fails"
is "$(ending crashed)" $'failed: 1 missing, 2 unchanged\nexit 1' "a missing result fails"
is "$(ending crashed --allow-missing)" $'passed: 1 missing (allowed), 2 unchanged\nexit 0' "--allow-missing lets it pass"
contains "$(ending mixed --allow-missing)" "exit 1" "--allow-missing allows no regression"
is "$(run check -b branch=none -c commit=crashed | sed -n 3p)" "verdict  contender  metric  benchmark" \
	"empty columns are left out"
contains "$(ending mixed --min-size 15%)" "exit 0" "a regression below the minimum size passes"
contains "$(ending mixed --min-size 0.05)" "exit 1" "one above it does not"
contains "$(check mixed --min-size 5)" 'written as 5% or 0.05, not "5"' "a bare 5 is not taken for 500%"
contains "$(GITHUB_SHA=mixed run check -b branch=main --git)" "1 regression" "--git names the contender"

label="it's \$1 @. \\"
contains "$(check "$label")" "commit=$label against" "a label is sent as text"
contains "$(check unknown)" $'Push its logs with those labels first.\n\nnothing to compare\nexit 3' \
	"an unknown contender is no success"
is "$(run check -b branch=master -c commit=same | tail -n 2)" $'nothing to compare: 3 new\nexit 3' \
	"nor is an unknown baseline"
store lone one 1 "VALUES ('lone', 1)"
store other two 1 "VALUES ('lone', 1.1)"
is "$(run check -b commit=one -c commit=two | tail -n 2)" $'nothing to compare: 1 with too few samples\nexit 3' \
	"nor are too few samples"
sql "INSERT INTO benchlog_import (suite, benchmark, metric, value, unit, better, branch, commit)
     SELECT 'counted', 'b', metric, value, unit, 'lower', commit, commit FROM (VALUES ('old', 1), ('slower', 1.3), ('faster', 0.7)) AS c (commit, seconds),
         LATERAL (VALUES ('time', seconds, 's'), ('allocs', 3, 'allocs/op')) AS m (metric, value, unit)"
is "$(run check -b commit=old -c commit=slower | tail -n 1) $(run check -b commit=old -c commit=faster | tail -n 1)" "exit 3 exit 0" \
	"an exact count that is the same does not pass a time that looks worse"
contains "$(run check -b commit=one -c commit=two --threshold 5%)" $'failed: 1 regression\nexit 1' "--threshold settles them"
contains "$(run check -b branch=master -c commit=same)" "The baseline matches no results. The store has no branch=master, but has" \
	"a side that matches nothing is told what the store has"

sql "INSERT INTO benchlog_import (suite, benchmark, params, metric, value, unit, better)
     SELECT 'sweep', 'serve', jsonb_build_object('gpus', gpus, 'rate', rate, 'prompts', prompts), 'speed', speed, 'tokens/s', 'higher'
     FROM (VALUES (4, 1, 10, 100), (8, 1, 10, 400), (4, 2, 20, 100), (8, 2, 30, 100)) AS t (gpus, rate, prompts, speed)" 2>/dev/null
contains "$(run check -b gpus=4 -c gpus=8)" "Geometric mean of contender / baseline:
    4.000x  speed (1 pair)

1 series had too few runs to show the noise, so a change of 5% counted; --threshold sets that.

Not paired (--ignore leaves a parameter out of the pairing):
  2 series kept apart by prompts

failed: 1 missing, 1 improvement, 1 new" "two setups get a geometric mean, and a reason for what did not pair"
# shellcheck disable=SC2016
contains "$(run check -b gpus=4 -c gpus=8 --format markdown)" '- 2 series kept apart by `prompts`' "Markdown has the reason too"
is "$(benchlog check -b gpus=4 -c gpus=8 --ignore prompts --format json |
	python3 -c 'import json, sys; r = json.load(sys.stdin); print(r["outcome"], r["geomeans"][0]["pairs"], round(r["speedup"], 6))')" \
	"passed 2 2" "--ignore pairs them, and JSON has the means"
contains "$(run check -b gpus=4 -c gpus=3 --format json)" '"no_match": "The contender matches no results. The store has no gpus=3, but has 4, 8."' \
	"JSON says why a side matches nothing"
contains "$(run check -c commit=same)" "no baseline given" "the baseline is required"
contains "$(benchlog check -b branch=main -c commit=same 2>&1 >/dev/full || echo $?)" $'No space left on device\n2' \
	"a report that cannot be written is an error"

sql "INSERT INTO benchlog_import (format, benchmark, metric, value, unit, better, commit)
     SELECT 'own', 'parse', metric, value, 'allocs', better, commit
     FROM (VALUES ('before', 'lower', 'grows', 0), ('after', 'lower', 'grows', 3),
                  ('before', NULL, 'moves', 1), ('after', NULL, 'moves', 2)) AS given (commit, better, metric, value)" 2>/dev/null
is "$(run check -b commit=before -c commit=after | sed -n '4,5s/  */ /gp')" "regression +inf% 0 allocs 3 allocs grows parse
unchanged (shifted) +100.0% 1 allocs 2 allocs moves parse" "exact metrics need no interval, and a shift with no direction shows"

json=$(check mixed --format json | sed '$d')
is "$(psql -XqAt -v json="$json" <<<"SELECT j ->> 'outcome', j #> '{counts,regression}', j #>> '{series,0,benchmark}',
	round((j #> '{series,0,change}')::numeric, 2), jsonb_array_length(j -> 'series') FROM CAST(:'json' AS jsonb) AS j")" \
	"failed|1|sort|0.10|4" "JSON has the outcome, the counts and every series"

names="SELECT name, 1 FROM unnest(ARRAY['a|b', 'c\\|d', '\`e\`\`', '<img src=x> @all #1', E'f\\x1b[2J\\n\\u009b\\u202e\"']) AS name"
store odd odd 1 "$names"
odd=(check -b branch=none -c commit=odd)
# shellcheck disable=SC2016
is "$(run "${odd[@]}" --format markdown | sed -n 's/^| new .*`time` //p' | LC_ALL=C sort)" \
	'| `<img src=x> @all #1` |
| ``` `e`` ``` |
| `a\|b` |
| `c\\\|d` |
| `f\u001b[2J\u000a\u009b\u202e"` |' "names stay text in Markdown"
contains "$(run "${odd[@]}")" 'f\u001b[2J\u000a\u009b\u202e"' "on a terminal"
contains "$(run "${odd[@]}" --format json)" 'f\u001b[2J\n\u009b\u202e\""' "and in JSON"
store odd service 1 "VALUES ('##[error]a ###vso[task.complete]b ## c[1]', 1)"
contains "$(run check -b branch=none -c commit=service)" '#\u0023[error]a ##\u0023vso[task.complete]b ## c[1]' \
	"and give no orders to a CI service"

sql "INSERT INTO benchlog_import (format, benchmark, params, metric, value, unit, commit)
     VALUES ('own', 'b', '{\"n\": 1, \"seed\": 7}', '速度', 1, 's', 'wide'),
            ('own', 'b', '{\"n\": 2, \"seed\": 7}', 'time', 1, 's', 'wide')" 2>/dev/null
is "$(run check -b branch=none -c commit=wide | sed -n 's/^new.* s  //p' | LC_ALL=C sort)" "time    b n=2
速度    b n=1" "wide characters keep columns in line, and names take the parameters that differ"

many="SELECT 'b' || i, 1 FROM generate_series(1, 2000) AS i"
store large large 10 "$many"
store pr few 3 "SELECT 'b' || i, CASE i WHEN 77 THEN 2 ELSE 1 END FROM generate_series(1, 2000) AS i"
output=$(run check -b branch=large -c commit=few)
is "$(grep -c ' time ' <<<"$output")" 1 "thousands of unchanged series take no rows"
contains "$output" "Showing 1 of 2000 series" "but are counted"
is "$(run check -b branch=large -c commit=few --all | grep -c ' time ')" 2000 "--all lists them"

store long long 1 "SELECT repeat('x', 1000) || i, 1 FROM generate_series(1, 100) AS i"
output=$(run check -b branch=long -c commit=same --format markdown)
is "$((${#output} > 50000 && ${#output} < 65536))" 1 "Markdown fits in a pull request's comment"

# shared QUERY: runs of eight times and four rates, each with a factor for its runner and one for the first benchmark.
# The twentieth run has a spike.
shared() {
	sql "INSERT INTO benchlog_import (format, suite, testbed, benchmark, value, unit, better, time, branch, commit, run)
	     SELECT 'own', 'shared', 'cloud', 'b' || b, CASE WHEN b > 8 THEN 1 / cost ELSE cost END,
	         CASE WHEN b > 8 THEN 'ops/s' ELSE 's' END, CASE WHEN b > 8 THEN 'higher' ELSE 'lower' END,
	         timestamptz '2026-01-01' + n * interval '1 day', branch, commit, commit || n
	     FROM ($1) AS runs (branch, commit, n, runner, first), generate_series(1, 12) AS b,
	         LATERAL (SELECT b * runner * (1 + sin(n * b * 12.9 + b) / 200) * CASE WHEN b = 1 THEN first
	             WHEN (b, n) = (5, 20) THEN 2 ELSE 1 END) AS given (cost)" 2>/dev/null
}
shared "SELECT 'main', 'm' || n, n, 1 + sin(n * 2.3) / 10, 1 FROM generate_series(1, 40) AS n"
shared "VALUES ('busy', 'busy', 41, 1.08, 1), ('spike', 'spike', 42, 1, 2), ('all', 'all', 43, 2, 1)"
contains "$(check busy | sed -E 's/was [6-9]\.[0-9]%/was 8%/')" 'The changes in shared on cloud allow for a runner that was 8% slower than usual.

passed: 12 unchanged' "a slow runner passes, and the allowance is stated"
contains "$(check spike)" 'Run these again as a new run, best on another runner: b1

suspect: 1 suspect, 11 unchanged
exit 4' "a suspect result exits with 4, and is named"
output=$(check spike --format markdown)
contains "$output" '### Benchmarks need another run: 1 suspect' "Markdown asks for another run"
contains "$output" $'another runner: `b1`\nexit 4' "Markdown names what to run"
is "$(psql -XqAt -v json="$(check spike --format json | sed '$d')" <<<"SELECT j ->> 'outcome', j #> '{counts,suspect}', j -> 'run_again'
	FROM CAST(:'json' AS jsonb) AS j")" 'suspect|1|["b1"]' "JSON names what to run"
contains "$(check all | sed -E 's/ran (9|10|11)[0-9]\.[0-9]%/ran 100%/')" "The whole suite shared on cloud ran 100% slower." \
	"a slowdown of the whole suite is stated"
shared "VALUES ('spike', 'spike', 44, 1.03, 2)"
is "$(ending spike)" $'failed: 1 regression, 11 unchanged\nexit 1' "a second run settles what was suspect"

# The documented job: several tools share one suite.
job() {
	GITHUB_SHA=$2 GITHUB_REF_NAME=$1 run push --git -l suite=ci -l testbed=box -l "run=$2" "${@:3}" >/dev/null
	GITHUB_SHA=$2 run check -b branch=main --git -c testbed=box
}
measure() {
	fresh_log >go.log
	echo "test sum ... bench: 1,00$1 ns/iter (+/- $1)" >rust.log
}
measure 1
contains "$(job main first go.log rust.log)" "exit 3" "the first job has no baseline"
for night in {2..7}; do
	measure "$night"
	job main "night$night" go.log rust.log >/dev/null
done
measure 8
contains "$(job pr whole go.log rust.log)" "exit 0" "a later job has a baseline"
measure 9
: >rust.log
contains "$(job pr silent go.log rust.log)" $'\nfailed: 1 missing' "a tool that printed nothing is missed in its suite"
done_testing
