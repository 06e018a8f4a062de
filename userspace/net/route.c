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
	       (!pattern->mtu || route->mtu == pattern->mtu) &&
	       (!pattern->watched || route->watched) &&
	       (!pattern->probe.family || prefix_equal(&route->probe, &pattern->probe));
}

bool route_is_as_wanted(const struct route *route, const struct route *wanted)
{
	return route_matches(route, wanted) && route->via.family == wanted->via.family &&
	       route->mtu == wanted->mtu;
}

bool route_is_default(const struct route *route)
{
	return route->destination.length <= DEFAULT_ROUTE_LENGTH_MAX &&
	       route_table(route) == RT_TABLE_MAIN;
}

const struct prefix *route_target(const struct route *route)
{
	return route->probe.family ? &route->probe : &route->via;
}

struct route route_at_health(const struct route *route, enum route_health health)
{
	struct route plain = *route;

	plain.watched = false;
	plain.probe = (struct prefix){ 0 };
	plain.metric = route_metric(route) + health * ROUTE_DEMOTION;
	return plain;
}

enum route_health route_health_at(uint32_t metric)
{
	return metric / ROUTE_DEMOTION < ROUTE_DOWN ? metric / ROUTE_DEMOTION : ROUTE_DOWN;
}

bool interface_names_include(const struct interface_names *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (streq(names->list[i], name))
			return true;
	return false;
}
