// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/new_routes.h"

#include "base/warnings.h"
#include "netlink/route.h"

struct collisions {
	struct dict new_routes; /* struct item, by route_key() */
	const struct item *first;
};

static void find_collision(const struct route *route, uint8_t protocol, void *context)
{
	struct collisions *collisions = context;
	char key[ROUTE_KEY_MAX];

	if (protocol != ROUTE_PROTOCOL_GWNAT && !collisions->first)
		collisions->first = dict_get(&collisions->new_routes, route_key(route, key));
}

static bool has_next_hop(const struct review *r, const struct route *wanted)
{
	const char *device = link_primary_name(&r->facts->host->links, wanted->device);
	const struct item *item;

	if (host_is_neighbour_of(&r->facts->host->addresses, &wanted->via, *device ? device : NULL))
		return true;
	object_for_each(item, model_routes(r->after), ITEM_ROUTE) {
		const struct route *route = item->value.detail;

		if (!route->via.family && prefix_contains(&route->destination, &wanted->via))
			return true;
	}
	return false;
}

static void warn_if_waiting(const struct review *r, const struct item *item)
{
	const struct route *route = item->value.detail;
	char via[ADDRESS_TEXT_MAX];

	if (route->device[0] && !if_nametoindex(route->device))
		warnings_add(r->warnings, "route %s waits for interface %s to appear", item->text,
			     route->device);
	else if (route->via.family && !has_next_hop(r, route))
		warnings_add(r->warnings, "route %s waits, as %s is on no network of %s",
			     item->text, prefix_text(&route->via, via),
			     route->device[0] ? route->device : "this host");
}

struct other_default {
	int family;
	bool found;
};

static bool is_default_of(const struct route *route, int family)
{
	return route->destination.family == family && route_is_default(route);
}

static void find_other_default(const struct route *route, uint8_t protocol, void *context)
{
	struct other_default *other = context;

	other->found |= protocol != ROUTE_PROTOCOL_GWNAT && is_default_of(route, other->family);
}

static bool has_default(const struct model *model, int family)
{
	const struct item *item;

	object_for_each(item, model_routes(model), ITEM_ROUTE)
		if (is_default_of(item->value.detail, family))
			return true;
	return false;
}

static void warn_of_lost_default(const struct review *r, int family)
{
	struct other_default other = { family, false };

	if (!has_default(r->before, family) || has_default(r->after, family))
		return;
	routes_read(&r->facts->host->rtnl, find_other_default, &other);
	if (!other.found)
		warnings_add(
			r->warnings,
			"this leaves the host with no %s default route, which cuts off the nodes "
			"and any SSH session from afar; gwctl route add makes one",
			family == AF_INET ? "IPv4" : "IPv6");
}

int check_new_routes(const struct review *r, struct error *error)
{
	struct collisions collisions = { 0 };
	char key[ROUTE_KEY_MAX];
	const struct item *item;

	object_for_each(item, model_routes(r->after), ITEM_ROUTE)
		if (!object_has(model_routes(r->before), item))
			dict_add_copy(&collisions.new_routes, route_key(item->value.detail, key),
				      item);
	/* Most changes add no route, and need no dump of the kernel's. */
	if (collisions.new_routes.count)
		routes_read(&r->facts->host->rtnl, find_collision, &collisions);
	dict_for_each(item, &collisions.new_routes)
		if (!warnings_are_full(r->warnings))
			warn_if_waiting(r, item);
	dict_free_keys(&collisions.new_routes);
	warn_of_lost_default(r, AF_INET);
	warn_of_lost_default(r, AF_INET6);
	if (!collisions.first)
		return 0;
	return fail_with(error, ERROR_CONFLICT,
			 "route %s: another program has a route there; give this one a metric, "
			 "or delete that one (see ip route)",
			 collisions.first->text);
}
