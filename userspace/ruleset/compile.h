/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_COMPILE_H
#define GWNAT_RULESET_COMPILE_H

#include "model/model.h"
#include "ruleset/ruleset.h"

#define CHAIN_INPUT "input"
#define CHAIN_FORWARD "forward"
#define CHAIN_OUTPUT "output"
#define CHAIN_SNAT "postrouting"

/* Forwarded traffic by interface name, counted while the module is not there to do it. */
#define SET_SLOW_RX "slow/rx"
#define SET_SLOW_TX "slow/tx"

/* What the compiler needs to know about the machine. */
struct compile_options {
	bool count_slow;
	/*
	 * On older kernels, only prerouting can look up the route back. A forged source is then
	 * dropped there, instead of falling to its interface's zone.
	 */
	bool early_route_check;
};

/* Pure. The model must be valid; the result does not refer to it. */
struct ruleset *ruleset_compile(const struct model *model, const struct compile_options *options);

#endif
