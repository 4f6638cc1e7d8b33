#compdef benchlog
# Zsh completion for benchlog. The commands and options come from the program's --help.

local program=${~words[1]} line action
local -a specs match mbegin mend

if ((CURRENT == 2)); then
	specs=(${(f)"$($program --help 2>/dev/null | sed -nE '/^Commands:/,/^$/s/^  ([a-z-]+) +/\1:/p')"})
	_describe command specs || compadd -- --help --version
	return
fi

for line in ${(f)"$($program $words[2] --help 2>/dev/null)"}; do
	[[ $line =~ '^  ((-.), |    )(--[a-z-]+)(=([^ ]+))? *(.*)' ]] || continue
	local short=$match[2] long=$match[3] value=$match[5] text="[${match[6]//(#m)[][:]/\\$MATCH}]"

	[[ $value == (FILE|PATH|DIR|FOLDER) ]] && action=_files || action=' '
	[[ -z $value ]] || text+=":${value//:/\\:}:$action"
	specs+=("*$long${value:+=}$text" ${short:+"*$short${value:++}$text"})
done

shift words
((CURRENT--))
if [[ $words[1] == run ]]; then
	specs+=('*:::command:_normal')
else
	specs+=('*:file:_files')
fi
_arguments -s -S '--help[show the options and an example]' $specs
