#!/bin/bash
# What the prolog and the epilog share. /etc/gwnat/slurm.conf may set any of these.
# shellcheck disable=SC2034
{
	export PATH=/usr/local/bin:/usr/bin:/bin
	SET=internet     # the set that a job's nodes are put in
	LICENSE=internet # the Slurm licence with which a job asks for that
	GATEWAYS=''      # host names to reach by SSH; empty if the gateway is this host
	GRACE=300        # seconds that a grant outlasts its job's time limit
	LONGEST=604800   # seconds that it lasts for a job without one
}
# shellcheck disable=SC1091
[[ ! -e /etc/gwnat/slurm.conf ]] || . /etc/gwnat/slurm.conf

# Runs gwctl on each gateway. One that is down must not keep the job from starting.
on_gateways() {
	local gateway status=1 sudo=(sudo -n)
	((EUID)) || sudo=()
	if [[ -z $GATEWAYS ]]; then
		"${sudo[@]}" gwctl "$@"
		return
	fi
	for gateway in $GATEWAYS; do
		ssh -n -o BatchMode=yes -o ConnectTimeout=5 "$gateway" "${sudo[*]} gwctl ${*@Q}" && status=0
	done
	return $status
}
