// SPDX-License-Identifier: GPL-2.0
#include "net/route.h"

#include <linux/rtnetlink.h>

#include "base/util.h"

#define IPV6_DEFAULT_METRIC 1024

uint32_t route_metric(const struct route *route)
{
	if (!route->metric && route->destination.family == AF_INET6)
		return IPV6_DEFAULT_METRIC;
	return route->metric;
}

uint32_t route_table(const struct route *route)
{
	return route->table ? route->table : RT_TABLE_MAIN;
}

static bool same_place(const struct route *a, const struct route *b)
{
	return prefix_equal(&a->destination, &b->destination) && route_table(a) == route_table(b);
}

bool routes_collide(const struct route *a, const struct route *b)
{
	return same_place(a, b) && route_metric(a) == route_metric(b);
}

bool route_matches(const struct route *route, const struct route *pattern)
{
	return same_place(route, pattern) &&
	       (!pattern->via.family || prefix_equal(&route->via, &pattern->via)) &&
	       (!pattern->device[0] || streq(route->device, pattern->device)) &&
	       (!pattern->metric || route_metric(route) == pattern->metric) &&
	       (!pattern->mtu || route->mtu == pattern->mtu);
}
