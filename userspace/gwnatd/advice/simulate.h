/* SPDX-License-Identifier: GPL-2.0 */
/* An imagined first packet, taken through the rules and the kernel's routes. */
#ifndef GWNAT_GWNATD_ADVICE_SIMULATE_H
#define GWNAT_GWNATD_ADVICE_SIMULATE_H

#include <net/if.h>

#include "gwnatd/advice/facts.h"
#include "netlink/route.h"
#include "ruleset/journey.h"

struct probe {
	const struct facts *facts;
	struct endpoint source, destination;
	uint8_t protocol;
	const char *name; /* that the sender has looked up to get the destination, or NULL */
	char arrival[IFNAMSIZ]; /* empty for this host's own packets */
	struct prefix mac;
	char route_back[IFNAMSIZ]; /* where the route to the source leaves; empty if nowhere */
	bool has_route_back; /* by .arrival */
	bool from_afar; /* only a default route leads back, or none */
};

/* What becomes of it. This points into the ruleset. */
struct simulation {
	enum way way;
	struct packet packet; /* as the filter saw it */
	struct endpoint sent_to; /* after any port forward */
	struct route_answer route;
	const struct object *to_zone;
	struct trace port_forward, filter, translation; /* .last is NULL where none applied */
	enum outcome by_rules; /* accept, reject or drop */

	/* What stops the packet, whatever the rules say. */
	enum outcome by_kernel;
	const char *obstacle;
	char cure[160]; /* may be empty */
};

struct simulation simulate(const struct probe *probe, const struct ruleset *rules);

#endif
