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

/* Each is padded with zeroes. */
struct interface_names {
	char (*list)[IFNAMSIZ];
	size_t count;
};

/* The kernel's values for those that were left out. */
uint32_t route_metric(const struct route *route);
uint32_t route_table(const struct route *route);

#define ROUTE_KEY_MAX (ADDRESS_TEXT_MAX + 24)

/* The kernel holds only one route for each key. Returns @key. */
const char *route_key(const struct route *route, char key[ROUTE_KEY_MAX]);
/* Whether @route has all that @pattern states. */
bool route_matches(const struct route *route, const struct route *pattern);

#endif
