# shellcheck shell=bash
# Bash completion for benchlog. The commands and options come from the program's --help.

_benchlog() {
	local program=${1/#\~\//$HOME/} word=$2 words i

	if ((COMP_CWORD == 1)); then
		words="--help --version $("$program" --help 2>/dev/null | sed -nE '/^Commands:/,/^$/s/^  ([a-z-]+) .*/\1/p')"
	elif [[ $word == -* ]]; then
		# What follows "--" is the benchmark's own command line.
		for ((i = 2; i < COMP_CWORD; i++)); do
			[[ ${COMP_WORDS[i]} != -- ]] || return 0
		done
		words="--help $("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
			sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')"
	else
		return 0
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where the function offers nothing, bash completes a file's name.
complete -o default -F _benchlog benchlog
