// SPDX-License-Identifier: GPL-2.0
/* Keeps the kernel's routes in step with the model's, and touches nobody else's. */
#include <errno.h>

#include "gwnatd/host.h"

struct survey {
	const struct object *wanted;
	bool *present; /* by position in wanted->items */
	struct route *unwanted;
	size_t unwanted_count;
	json_t *waiting;
};

struct collisions {
	const struct object *wanted;
	bool *taken; /* by position in wanted->items */
};

static void survey_route(const struct route *route, uint8_t protocol, void *context)
{
	struct survey *survey = context;
	const struct item *item;

	if (protocol != ROUTE_PROTOCOL_GWNAT)
		return;
	object_for_each(item, survey->wanted, ITEM_ROUTE) {
		const struct route *wanted = item->value.detail;

		if (routes_collide(route, wanted) && route_matches(route, wanted) &&
		    route->via.family == wanted->via.family && route->mtu == wanted->mtu) {
			survey->present[item_at] = true;
			return;
		}
	}
	*array_push(survey->unwanted, survey->unwanted_count) = *route;
}

static void add_missing(struct netlink *rtnl, const struct survey *survey, bool by_next_hop)
{
	const struct item *item;

	object_for_each(item, survey->wanted, ITEM_ROUTE) {
		const struct route *route = item->value.detail;
		int error;

		if (survey->present[item_at] || !!route->via.family != by_next_hop)
			continue;
		/* One that fails waits for its link or next hop, and is tried at each change. */
		error = route_add(rtnl, route);
		if (error)
			json_array_append_new(survey->waiting,
					      json_pack("{s:s, s:s}", "route", item->text, "reason",
							netlink_strerror(rtnl, error)));
		else
			log_info("added route %s", item->text);
	}
}

void routes_sync(struct netlink *rtnl, const struct object *routes, json_t **waiting)
{
	struct survey survey = { routes, xzalloc(routes->items.used + 1), NULL, 0, json_array() };
	int error = routes_read(rtnl, survey_route, &survey);

	if (error && error != -EINTR)
		log_warning("cannot read the routes: %s", netlink_strerror(rtnl, error));
	for (size_t i = 0; i < survey.unwanted_count; i++)
		route_delete(rtnl, &survey.unwanted[i]);
	/* A next hop may be reachable only through one of our own routes. */
	add_missing(rtnl, &survey, false);
	add_missing(rtnl, &survey, true);
	json_decref(waiting ? *waiting : survey.waiting);
	if (waiting)
		*waiting = survey.waiting;
	free(survey.unwanted);
	free(survey.present);
}

static void mark_collisions(const struct route *route, uint8_t protocol, void *context)
{
	struct collisions *collisions = context;
	const struct item *item;

	if (protocol == ROUTE_PROTOCOL_GWNAT)
		return;
	object_for_each(item, collisions->wanted, ITEM_ROUTE)
		collisions->taken[item_at] |= routes_collide(route, item->value.detail);
}

static bool *find_taken(struct netlink *rtnl, const struct object *routes)
{
	struct collisions collisions = { routes, xzalloc(routes->items.used) };

	routes_read(rtnl, mark_collisions, &collisions);
	return collisions.taken;
}

static bool is_neighbour(const struct host *host, const struct model *model,
			 const struct route *wanted)
{
	const struct prefix *address = &wanted->via;
	const struct item *item;

	for (size_t i = 0; i < host->address_count; i++) {
		if (subnet_contains(&host->addresses[i], address) &&
		    (!wanted->device[0] || streq(wanted->device, host->addresses[i].interface)))
			return true;
	}
	object_for_each(item, model_routes(model), ITEM_ROUTE) {
		const struct route *route = item->value.detail;

		if (!route->via.family && prefix_contains(&route->destination, address))
			return true;
	}
	return false;
}

static void warn_if_waiting(struct request *request, const struct model *model,
			    const struct item *item)
{
	const struct route *route = item->value.detail;
	char via[ADDRESS_TEXT_MAX];

	if (route->device[0] && !if_nametoindex(route->device))
		request_warn(request, "route %s waits for interface %s to appear", item->text,
			     route->device);
	else if (route->via.family && !is_neighbour(request->daemon->host, model, route))
		request_warn(request, "route %s waits, as %s is on no network of %s", item->text,
			     prefix_text(&route->via, via),
			     route->device[0] ? route->device : "this host");
}

int routes_check(struct request *request, const struct model *before, const struct model *after)
{
	const struct item *item, *refused = NULL;
	bool *taken = NULL;

	object_for_each(item, model_routes(after), ITEM_ROUTE) {
		if (object_has(model_routes(before), item))
			continue;
		/* Most changes add no route, and need no dump of the kernel's. */
		if (!taken)
			taken = find_taken(&request->daemon->rtnl, model_routes(after));
		if (taken[item_at]) {
			refused = item;
			break;
		}
		warn_if_waiting(request, after, item);
	}
	free(taken);
	if (!refused)
		return 0;
	return fail_with(&request->error, ERROR_CONFLICT,
			 "route %s: another program has a route there; give this one a metric, "
			 "or delete that one (see ip route)",
			 refused->text);
}
