/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_ROUTE_H
#define GWNAT_MODEL_ROUTE_H

#include <net/if.h>

#include "model/value.h"

/* What was left out is zero. */
struct route {
	struct prefix destination;
	struct prefix via;
	char device[IFNAMSIZ];
	uint32_t metric, table, mtu;
};

/* Takes the words of "ip route". A bare prefix parses too, for deleting. */
bool parse_route(const char *input, struct parsed *out);

/* The kernel's values for those that were left out. */
uint32_t route_metric(const struct route *route);
uint32_t route_table(const struct route *route);

/* Whether the kernel can hold only one of the two. */
bool routes_collide(const struct route *a, const struct route *b);
/* Whether @route has all that @pattern states. */
bool route_matches(const struct route *route, const struct route *pattern);

#endif
