#!/usr/bin/env bash
# benchlog push --format table.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh

printf 'name,threads,time_s\nbuild,4,61.52\n' >results.csv
is "$(run push results.csv | grep -c 'it is a table, such as CSV')" 1 "a CSV file is not detected, and the message says what it is"
contains "$(run push results.csv)" "hint: Read it with --format table, or" "the hint names the command's option"
is "$(run push --format table results.csv | tail -n 1)" "exit 0" "it is loaded once its format is named"
is "$(sql 'SELECT benchmark, params, metric, value FROM benchlog_measurements')" 'build|{"threads": 4}|time|61.52' \
	"a pushed table keeps its setting and its figure"
done_testing
