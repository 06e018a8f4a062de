# shellcheck shell=bash
# Completion for gwctl, which knows the candidates itself.

_gwctl() {
	# Split at spaces alone: readline also splits at the = and : inside a word.
	local line=${COMP_LINE:0:COMP_POINT} typed answer
	local word=${line##*[[:space:]]}
	read -ra typed <<<"${line%"$word"}"
	mapfile -t answer < <("$1" --complete "${typed[@]:1}" "$word" 2>/dev/null)

	if [[ ${answer[0]-} == files ]]; then
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -f -- "${word#--*=}")
		return
	fi
	# readline replaces only what follows the last of those.
	local breaks=${COMP_WORDBREAKS//[^=:]/}
	local kept=${word%"${word##*["$breaks "]}"}
	COMPREPLY=("${answer[@]:1}")
	COMPREPLY=("${COMPREPLY[@]#"$kept"}")
}

complete -F _gwctl gwctl
