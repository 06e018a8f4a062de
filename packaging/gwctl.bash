# shellcheck shell=bash
# Completion for gwctl. Commands, verbs and options come from its help, and names from the daemon.

_gwctl_names() {
	"${gwctl[@]}" "$1" list 2>/dev/null | cut -d' ' -f1
}

_gwctl_interfaces() {
	local path
	for path in /sys/class/net/*/; do
		path=${path%/}
		echo "${path##*/}"
	done
}

_gwctl_options() {
	"${gwctl[@]}" "$@" --help | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u
	echo --help --json --socket
}

# The words that begin the indented rows of a help text.
_gwctl_rows() {
	"${gwctl[@]}" "$@" --help | sed -nE '/^  gwctl/d; s/^  ([a-z][a-z-]*) .*/\1/p'
}

# Fails if the option or keyword takes no value.
_gwctl_values() {
	case $1 in
	--service | --include) _gwctl_names service ;;
	--forward-to | --default-zone) _gwctl_names zone ;;
	--from | --to) _gwctl_names zone && echo ANY HOST ;;
	--interface | --uplink | --inside | --outside | --sync | dev) _gwctl_interfaces ;;
	--sort) echo rate bytes connections address ;;
	--source) _gwctl_names set | sed 's/^/set:/' ;;
	--target) echo default accept reject drop ;;
	--family) echo ipv4 ipv6 ;;
	--log-denied) echo off all unicast broadcast multicast ;;
	--entries-from | --socket | --output | --directory | --stock | --keepalived | --conntrackd) compgen -f -- "$word" ;;
	--*)
		case $("${gwctl[@]}" "${words[@]:0:1}" --help | grep -E -- "^  $1 [^ ]") in
		'') return 1 ;;
		*'on|off'*) echo on off ;;
		esac
		;;
	*) return 1 ;;
	esac
}

_gwctl_candidates() {
	_gwctl_values "$previous" && return
	[[ $word == -* ]] && _gwctl_options "${words[@]:0:1}" && return
	case ${words[*]} in
	'' | help) _gwctl_rows ;;
	zone | policy | service | set | ha) _gwctl_rows "${words[0]}" ;;
	route) echo add delete list ;;
	direct) echo add remove list ;;
	import) echo firewalld ;;
	connections) echo kill && _gwctl_options connections ;;
	fastpath) echo on off direct ;;
	'fastpath direct') echo on off ;;
	apply | 'import firewalld') compgen -f -- "$word" ;;
	'zone of' | 'ha check') _gwctl_interfaces ;;
	'route add '* | 'route delete '*) echo via dev metric table mtu ;;
	*' '*' '* | *' list' | 'route '*) _gwctl_options "${words[0]}" ;;
	'zone '* | 'policy '* | 'service '* | 'set '*) _gwctl_names "${words[0]}" ;;
	*) _gwctl_options "${words[0]}" ;;
	esac
}

_gwctl() {
	# Split at spaces alone: readline also splits at the = and : inside a value.
	local line=${COMP_LINE:0:COMP_POINT} typed gwctl=("$1") words=() i
	local word=${line##*[[:space:]]}
	read -ra typed <<<"${line%"$word"}"
	local previous=${typed[-1]}

	for ((i = 1; i < ${#typed[@]}; i++)); do
		case ${typed[i]} in
		--socket) gwctl+=("--socket=${typed[++i]}") ;;
		--socket=*) gwctl+=("${typed[i]}") ;;
		--json) ;;
		*) words+=("${typed[i]}") ;;
		esac
	done
	[[ $word == --*=* ]] && previous=${word%%=*} word=${word#*=}

	# Not compgen -W, which would expand the candidates.
	local candidates candidate kept=${word%"${word##*:}"} separators=$' \n'
	if [[ $previous =~ ^(apply|firewalld|--entries-from|--socket|--output|--directory|--stock|--keepalived|--conntrackd)$ ]]; then
		separators=$'\n'
		compopt -o filenames 2>/dev/null
	fi
	[[ $COMP_WORDBREAKS == *:* ]] || kept=''
	IFS=$separators read -rd '' -a candidates < <(_gwctl_candidates 2>/dev/null)
	COMPREPLY=()
	for candidate in "${candidates[@]}"; do
		[[ $candidate != "$word"* ]] || COMPREPLY+=("${candidate#"$kept"}")
	done
}

complete -F _gwctl gwctl
