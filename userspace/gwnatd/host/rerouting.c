// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/host/rerouting.h"

#include <errno.h>
#include <linux/rtnetlink.h>

struct survey {
	struct rerouting *rerouting;
	const struct host *host;
	const struct object *routes; /* those after the change */
};

/* A watched route may have been demoted. */
static bool is_removed(const struct rerouting *r, const struct prefix *destination, uint32_t metric)
{
	for (size_t i = 0; i < r->removed_count; i++)
		if (prefix_equal(&r->removed[i].destination, destination) &&
		    route_metric(&r->removed[i]) ==
			    (r->removed[i].watched ? metric % ROUTE_DEMOTION : metric))
			return true;
	return false;
}

/* NULL if the route would have to wait for one. */
static const char *device_of(const struct survey *s, const struct route *route)
{
	const struct prefix *hop = route->via.family ? &route->via : &route->destination;
	const struct item *item;

	if (*route->device)
		return link_named(&s->host->links, route->device) ? route->device : NULL;
	host_addresses_for_each(own, &s->host->addresses) {
		struct prefix network = host_address_network(own);

		if (prefix_contains(&network, hop))
			return own->interface;
	}
	object_for_each(item, s->routes, ITEM_ROUTE) {
		const struct route *direct = item->value.detail;

		if (!direct->via.family && prefix_contains(&direct->destination, hop))
			return direct->device;
	}
	return NULL;
}

static void add_candidate(const struct survey *s, const struct route *route)
{
	const char *device = device_of(s, route);
	struct route *candidate;

	if (!device || route_table(route) != RT_TABLE_MAIN)
		return;
	candidate = array_push(s->rerouting->candidates, s->rerouting->candidate_count);
	*candidate = *route;
	snprintf(candidate->device, IFNAMSIZ, "%s", device);
}

static void add_if_hidden(const struct route *route, uint8_t protocol, void *context)
{
	const struct survey *s = context;
	const struct rerouting *r = s->rerouting;
	bool covers = false;

	for (size_t i = 0; !covers && i < r->removed_count; i++)
		covers = prefix_contains(&route->destination, &r->removed[i].destination);
	if (covers && !is_removed(r, &route->destination, route->metric))
		add_candidate(s, route);
}

struct rerouting rerouting_between(struct host *host, const struct model *before,
				   const struct model *after)
{
	struct rerouting r = { 0 };
	struct survey s = { &r, host, model_routes(after) };
	const struct item *item;

	object_for_each(item, model_routes(before), ITEM_ROUTE)
		if (!object_has(s.routes, item) && route_table(item->value.detail) == RT_TABLE_MAIN)
			*array_push(r.removed, r.removed_count) =
				*(struct route *)item->value.detail;
	object_for_each(item, s.routes, ITEM_ROUTE)
		if (!object_has(model_routes(before), item))
			add_candidate(&s, item->value.detail);
	if (r.removed_count)
		routes_read(&host->rtnl, add_if_hidden, &s);
	return r;
}

void rerouting_clear(struct rerouting *rerouting)
{
	free(rerouting->removed);
	free(rerouting->candidates);
	*rerouting = (struct rerouting){ 0 };
}

static bool beats(const struct route *route, unsigned int length, uint32_t metric)
{
	return route->destination.length == length ? route_metric(route) < metric :
						     route->destination.length > length;
}

/* Whether another route would lead to @address. *@best is that one, or NULL for none. */
static bool is_rerouted(const struct rerouting *r, struct host *host, const struct prefix *address,
			const struct route **best)
{
	const struct route_question question = { .destination = *address, .as_listed = true };
	struct route_answer now;
	struct prefix listed;

	*best = NULL;
	if (!r->removed_count && !r->candidate_count)
		return false;
	for (size_t i = 0; i < r->candidate_count; i++)
		if (prefix_contains(&r->candidates[i].destination, address) &&
		    (!*best ||
		     beats(&r->candidates[i], (*best)->destination.length, route_metric(*best))))
			*best = &r->candidates[i];
	if (route_ask(&host->rtnl, &question, &now))
		return *best;
	listed = prefix_shortened(*address, now.prefix_length);
	return now.unicast && (is_removed(r, &listed, now.metric) ||
			       (*best && beats(*best, now.prefix_length, now.metric)));
}

int rerouting_ask(const struct rerouting *rerouting, struct host *host,
		  const struct route_question *question, struct route_answer *answer)
{
	const struct route *route;

	if (!is_rerouted(rerouting, host, &question->destination, &route)) {
		/* The kernel would check the source against the routes that it has now. */
		if (question->arrival && is_rerouted(rerouting, host, &question->source, &route))
			return route_lookup(&host->rtnl, &question->destination, answer);
		return route_ask(&host->rtnl, question, answer);
	}
	*answer = (struct route_answer){ 0 };
	if (!route)
		return -ENETUNREACH;
	*answer = (struct route_answer){ .type = RTN_UNICAST,
					 .unicast = true,
					 .by_default = !route->destination.length,
					 .prefix_length = route->destination.length,
					 .metric = route_metric(route),
					 .via = route->via };
	memcpy(answer->interface, route->device, strlen(route->device));
	return 0;
}
