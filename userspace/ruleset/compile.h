/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_COMPILE_H
#define GWNAT_RULESET_COMPILE_H

#include <net/if.h>

#include "model/model.h"
#include "ruleset/ruleset.h"

#define CHAIN_INPUT "input"
#define CHAIN_FORWARD "forward"
#define CHAIN_OUTPUT "output"
#define CHAIN_DNAT "prerouting"
#define CHAIN_SNAT "postrouting"
#define CHAIN_OUTPUT_DNAT "output-nat"
#define CHAIN_MARK "marking"
#define CHAIN_ROUTE_CHECK "route-check"
#define CHAIN_OPT_OUT "no-fastpath"
#define CHAIN_HA_LEAVING "ha/leaving"

/* Forwarded traffic by interface name, counted while the module is not there to do it. */
#define SET_SLOW_RX "slow/rx"
#define SET_SLOW_TX "slow/tx"
/* What zones and policies turned away, by the interface that it came from. */
#define SET_DENIED "denied"

struct host_address {
	char interface[IFNAMSIZ];
	struct prefix address;
	uint8_t subnet_length;
};

/* What the compiler needs to know about the machine. */
struct compile_options {
	const struct host_address *addresses; /* needed only where ports are forwarded */
	size_t address_count;
	const struct prefix *killed; /* nodes whose TCP connections may not be picked up again */
	size_t killed_count;
	unsigned int missing_helpers; /* a bit for each row of helpers[] that the kernel lacks */
	bool count_slow;
	/*
	 * On older kernels, only prerouting can look up the route back. A forged source is then
	 * dropped there, instead of falling to its interface's zone.
	 */
	bool early_route_check;
};

/* Pure. The model must be valid; only the result's origins refer to it. */
struct ruleset *ruleset_compile(const struct model *model, const struct compile_options *options);

struct packet;

/* The service, port or protocol of a zone or policy that lets a packet in, or NULL. */
const struct item *opening_for(const struct model *model, const struct object *object,
			       const struct packet *packet);

#endif
