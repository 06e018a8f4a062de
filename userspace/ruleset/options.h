/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_OPTIONS_H
#define GWNAT_RULESET_OPTIONS_H

#include "base/util.h"
#include "model/supplement.h"
#include "net/host_address.h"
#include "net/link.h"
#include "net/route.h"
#include "ruleset/learned.h"

/* What the compiler needs to know about the machine. */
struct compile_options {
	struct links links;
	struct host_addresses addresses; /* needed only where ports or IPv6 are forwarded */
	struct interface_names default_routes; /* the interfaces that they leave by */
	bool forwards_ipv6; /* whether or not the model asks for it */
	const struct prefix *killed; /* nodes whose TCP connections may not be picked up again */
	size_t killed_count;
	unsigned int missing_helpers; /* a bit for each row of helpers[] that the kernel lacks */
	const struct supplement *supplement; /* these two may be NULL */
	const struct learned *learned;
	bool lacks_nft_queue, lacks_nflog;
	bool count_slow;
	/*
	 * On older kernels, only prerouting can look up the route back. A forged source is then
	 * dropped there, instead of falling to its interface's zone.
	 */
	bool early_route_check;
};

#endif
