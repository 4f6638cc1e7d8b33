#!/usr/bin/env bash
# benchlog report: the page arrives whole, and a failure leaves the old one.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh

page() {
	sql "SELECT benchlog_report(${1:-})"
}

is "$(benchlog report)" "$(page)" "an empty store's page goes to standard output"

sql "INSERT INTO benchlog_import (format, benchmark, metric, value, unit, better, time, testbed, commit)
     SELECT 'own', 'sort on ' || testbed, 'time', CASE WHEN n > 20 THEN 2 ELSE 1 END + n % 3 * 0.005, 's', 'lower',
         now() - (40 - n) * interval '1 day', testbed, 'c' || n
     FROM generate_series(1, 40) AS n, unnest('{left,right}'::text[]) AS testbed" 2>/dev/null
mkdir site
is "$(umask 027 && run report -o site/all.html) $(stat -c %a site/all.html)" "exit 0 640" \
	"a new file is written quietly, with the usual permissions"
is "$(<site/all.html)" "$(page)" "it holds the server's page"
contains "$(<site/all.html)" "sort on left" "which shows the regressions"
is "$(benchlog report -l testbed=right --base-url vendor/)" "$(page "'{\"testbed\": \"right\"}', 'vendor/'")" \
	"labels and the base URL are passed on"

echo old >site/all.html
fails() {
	is "$(run report -o site/all.html "${@:2}" | tail -n 1) $(<site/all.html) $(ls -A site)" "exit 2 old all.html" "$1"
}
fails "the old file survives a failed connection" -d absent
fails "and an error from the server" -l colour=red
is "$(ulimit -f 1 && run report -o site/all.html) $(<site/all.html) $(ls -A site)" \
	$'benchlog: error: could not write "site/all.html": File too large\nexit 2 old all.html' "and a write that stops halfway"

chmod 604 site/all.html
ln -s site/all.html link.html
benchlog report -o link.html
is "$(<site/all.html) $(stat -c %a site/all.html)" "$(page) 604" "a link's target is replaced, and keeps its permissions"

mkfifo pipe
cat pipe >piped.html &
benchlog report -o pipe
wait
is "$(<piped.html)" "$(page)" "a pipe is written to"
echo first >appended
benchlog report -o /dev/fd/1 >>appended
is "$(<appended)" "first"$'\n'"$(page)" "standard output by another name is still appended to"

contains "$(run report -o absent/a.html)" $'"absent/a.html": No such file or directory\nexit 2' "a missing folder is reported"
contains "$(run report -o site)" $'"site": Is a directory\nexit 2' "so is a folder in the file's place"
contains "$(benchlog report 2>&1 >/dev/full || echo "exit $?")" $'No space left on device\nexit 2' "and a full disk"
contains "$(run report a.html)" 'unexpected "a.html"; name the file with -o' "a file needs -o"
contains "$(run report -o '')" "value is empty" "an unset variable is no file name"
done_testing
