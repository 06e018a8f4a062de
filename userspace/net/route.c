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

const char *route_key(const struct route *route, char key[ROUTE_KEY_MAX])
{
	prefix_text(&route->destination, key);
	sprintf(strchr(key, '\0'), " %u %u", route_table(route), route_metric(route));
	return key;
}

bool route_matches(const struct route *route, const struct route *pattern)
{
	return prefix_equal(&route->destination, &pattern->destination) &&
	       route_table(route) == route_table(pattern) &&
	       (!pattern->via.family || prefix_equal(&route->via, &pattern->via)) &&
	       (!pattern->device[0] || streq(route->device, pattern->device)) &&
	       (!pattern->metric || route_metric(route) == pattern->metric) &&
	       (!pattern->mtu || route->mtu == pattern->mtu);
}
