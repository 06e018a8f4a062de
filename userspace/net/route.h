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
	bool watched;
	struct prefix probe; /* what is pinged in place of the next hop */
};

/* 2000::/3 and the two halves of IPv4 are default routes in all but name. */
#define DEFAULT_ROUTE_LENGTH_MAX 3

/* Each uplink has a table of gwnat's own: this number, plus its own from 1 on. */
#define UPLINK_TABLES 7100000
#define UPLINKS_MAX 15

/*
 * A watched route never leaves the kernel. Each step down this list adds ROUTE_DEMOTION to its
 * metric, so the best that is left is always in use, and a new daemon finds how things stood.
 */
enum route_health {
	ROUTE_UP,
	ROUTE_RETURNING, /* it answers, but has not done so for long */
	ROUTE_DOWN,
};

#define ROUTE_DEMOTION 1000000000U

/* Each is padded with zeroes. */
struct interface_names {
	char (*list)[IFNAMSIZ];
	size_t count;
};

bool interface_names_include(const struct interface_names *names, const char *name);

/* The kernel's values for those that were left out. */
uint32_t route_metric(const struct route *route);
uint32_t route_table(const struct route *route);

#define ROUTE_KEY_MAX (ADDRESS_TEXT_MAX + 24)

/* The kernel holds only one route for each key. Returns @key. */
const char *route_key(const struct route *route, char key[ROUTE_KEY_MAX]);
/* Whether @route has all that @pattern states. */
bool route_matches(const struct route *route, const struct route *pattern);
/* Whether the kernel's route is just what @wanted would add. */
bool route_is_as_wanted(const struct route *route, const struct route *wanted);
/* Of the main table. */
bool route_is_default(const struct route *route);

/* What is pinged for a watched route. */
const struct prefix *route_target(const struct route *route);
/* The route as the kernel is to have it. */
struct route route_at_health(const struct route *route, enum route_health health);
enum route_health route_health_at(uint32_t metric);

static inline bool is_uplink_table(uint32_t table)
{
	return table > UPLINK_TABLES && table <= UPLINK_TABLES + UPLINKS_MAX;
}

#endif
