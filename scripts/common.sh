# shellcheck shell=bash disable=SC2034
# Sourced by the scripts in this folder.
set -euo pipefail
shopt -s inherit_errexit

scripts=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
top=$(dirname "$scripts")
cache=${GWNAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gwnat}
PATH=$PATH:/usr/sbin:/sbin

# GWNAT_ARCH=arm64 gives the VM, and all that is unpacked for it, that architecture.
host_cache=$cache guest_machine=$(uname -m)
if [[ ${GWNAT_ARCH:-} ]]; then
	cache=$cache/$GWNAT_ARCH guest_machine=${GWNAT_ARCH/arm64/aarch64}
fi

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

# Runs a program of Debian 13, unpacked in ROOT, with that release's C library.
exec_unpacked() {
	local libraries=$1/usr/lib/x86_64-linux-gnu
	exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$1/$2" "${@:3}"
}
