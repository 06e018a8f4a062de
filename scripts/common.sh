# shellcheck shell=bash disable=SC2034
# Sourced by the scripts in this folder.
set -euo pipefail
shopt -s inherit_errexit

scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
top=$(dirname "$scripts")
cache=${GWNAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gwnat}
PATH=$PATH:/usr/sbin:/sbin

say() { echo "$*" >&2; }

die() {
	say "${0##*/}: $*"
	exit 1
}

# Prints the comment at the top of the calling script.
usage() {
	sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
	exit 2
}

# shellcheck source=/dev/null
os_release() (. /etc/os-release && echo "$ID ${VERSION_ID:-} ${ID_LIKE:-}")

# Holds a lock until the script ends, so that two builds can share the cache.
lock() {
	mkdir -p "$cache/locks"
	exec {lock_fd}>"$cache/locks/$1"
	flock "$lock_fd"
}
