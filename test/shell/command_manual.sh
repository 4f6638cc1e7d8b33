#!/usr/bin/env bash
# The help, the manual page and the completions name exactly the options that the command accepts.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh
install_packages man-db zsh

share=$(dirname "$(realpath "$(command -v benchlog)")")/../share
export LC_ALL=C

long_options() {
	grep -oE -- '--[a-z][a-z-]*' | sort -u | grep -vx -- --help | xargs
}

# An empty name fits every option, so getopt_long lists its whole table.
accepted() {
	run "$1" --= | grep -o 'possibilities:.*' | long_options
}

# bash_offers WORD...: for the last word of "benchlog WORD...".
bash_offers() {
	local COMP_WORDS=(benchlog "$@") COMP_CWORD=$# COMPREPLY=()
	# shellcheck source=client/completion.bash
	source "$share/bash-completion/completions/benchlog"
	_benchlog benchlog "${!#}"
	echo "${COMPREPLY[*]}"
}

# zsh_offers TEXT: what an interactive zsh shows after "benchlog TEXT" and a tab.
zsh_offers() {
	zsh -fs "$share/zsh/site-functions" "$1" <<-'END'
		zmodload zsh/zpty
		zpty shell TERM=dumb zsh -fi
		zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -uD; LISTMAX=999; stty cols 200 rows 99"
		# Keys that come before the line editor starts would be the terminal's to edit.
		zpty -w shell "announce() { echo rea''dy }; zle -N zle-line-init announce"
		zpty -r shell shown '*ready*'
		zpty -w shell "benchlog $2"$'\t\C-u'"echo fini''shed"
		zpty -r shell shown '*finished*'
		print -r -- $shown
	END
}

manual=$(MANWIDTH=200 man --warnings -l "$share/man/man1/benchlog.1" 2>warnings)
is "$(cat warnings)" '' 'the manual page renders without warnings'

read -ra commands < <(bash_offers '' | sed 's/--[a-z]* //g')
contains "${commands[*]}" 'push check run report' 'bash completes the subcommands'
contains "$(zsh_offers pu)" push 'zsh completes a subcommand'
for command in "${commands[@]}"; do
	options=$(accepted "$command")
	contains "$options" --dbname "$command lists the options that it accepts"
	contains "$(run "$command" --help | grep -A1 -E '^Examples?:')" "benchlog $command" "$command --help has an example"
	is "$(run "$command" --help | grep -oE '^  (-., |    )--[a-z-]+' | long_options)" "$options" \
		"$command --help describes each option"
	is "$(sed -nE "/^(BENCHLOG ${command^^}|CONNECTING)\$/,/^[A-Z]/p; /^CONNECTING/,\$p" <<<"$manual" |
		grep -oE '^ {7}(-., )?--[a-z-]+' | long_options)" "$options" "the manual page describes each option of $command"
	is "$(bash_offers "$command" -- | long_options)" "$options" "bash completes each option of $command"
	is "$(zsh_offers "$command --" | grep -oE '^--[a-z-]+' | long_options)" "$options" "zsh completes each option of $command"
done
is "$(bash_offers run -- ./bench --)" '' "bash offers none of benchlog's options to the benchmark's own command"
touch nightly.log
contains "$(zsh_offers 'push nigh')" tly.log 'zsh completes the name of a log'
done_testing
