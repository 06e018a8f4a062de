/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NET_ROUTE_H
#define GWNAT_NET_ROUTE_H

#include <net/if.h>

#include "base/util.h"
#include "net/address.h"

/* What was left out is zero. */
struct route {
	struct prefix destination;
	struct prefix via;
	char device[IFNAMSIZ];
	uint32_t metric, table, mtu;
};

/* The kernel's values for those that were left out. */
uint32_t route_metric(const struct route *route);
uint32_t route_table(const struct route *route);

/* Whether the kernel can hold only one of the two. */
bool routes_collide(const struct route *a, const struct route *b);
/* Whether @route has all that @pattern states. */
bool route_matches(const struct route *route, const struct route *pattern);

#endif
