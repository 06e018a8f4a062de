/* SPDX-License-Identifier: GPL-2.0 */
/* An imagined first packet, taken through the rules and a host's routes. */
#ifndef GWNAT_PROBE_SIMULATE_H
#define GWNAT_PROBE_SIMULATE_H

#include <net/if.h>

#include "probe/terrain.h"
#include "ruleset/journey.h"

#define OBSTACLE_FORWARDING "the kernel's forwarding is off"
#define OBSTACLE_RP_FILTER "rp_filter drops it, as the route back to its source leaves elsewhere"

struct probe {
	struct terrain *terrain;
	struct endpoint source, destination;
	uint8_t protocol;
	const char *name; /* that the sender has looked up to get the destination, or NULL */
	bool passes_blocks;
	bool holds_all_shares; /* as if this member of a group were the only one left */

	/* These are set by probe_find_arrival(). */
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
	struct trace port_forward, filter, translation; /* .last is NULL where none applied */
	enum outcome by_rules; /* accept, reject or drop */

	/* What stops the packet, whatever the rules say. */
	enum outcome by_kernel;
	const char *obstacle;
};

/* Unless @interface names one, its packets come the way that their answers would go. */
int probe_find_arrival(struct probe *probe, const char *interface, struct error *error);
struct simulation simulate(const struct probe *probe, const struct ruleset *rules);
/* The zone that it leaves to, or NULL. This searches all of @model's sources. */
const struct object *simulation_to_zone(const struct simulation *sim, const struct model *model);

static inline enum outcome simulation_verdict(const struct simulation *sim)
{
	return sim->obstacle ? sim->by_kernel : sim->by_rules;
}

#endif
