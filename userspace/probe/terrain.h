/* SPDX-License-Identifier: GPL-2.0 */
/* What an imagined packet needs to know of a host: the real one, or one sketched from a file. */
#ifndef GWNAT_PROBE_TERRAIN_H
#define GWNAT_PROBE_TERRAIN_H

#include "net/link.h"
#include "netlink/route.h"

struct terrain {
	const struct links *links;
	const struct host_addresses *addresses;
	/* As route_ask(). */
	int (*route)(struct terrain *terrain, const struct route_question *question,
		     struct route_answer *answer);
	bool (*forwards)(struct terrain *terrain, int family, const char *arrival);
	/* These two may be NULL. The first is as neighbour_mac(). */
	struct prefix (*mac_of)(struct terrain *terrain, const struct prefix *neighbour,
				const char *interface);
	bool (*has_rp_filter)(struct terrain *terrain, const char *arrival);
};

static inline int terrain_lookup(struct terrain *terrain, const struct prefix *address,
				 struct route_answer *answer)
{
	return terrain->route(terrain, &(struct route_question){ .destination = *address }, answer);
}

#endif
