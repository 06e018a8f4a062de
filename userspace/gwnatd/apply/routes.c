// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/routes.h"

#include <errno.h>

#include "base/log.h"
#include "netlink/route.h"

struct survey {
	const struct pinger *pinger;
	struct dict missing; /* struct item, by route_key() */
	struct route *unwanted;
	size_t unwanted_count;
	json_t *waiting;
};

static struct route route_for(const struct survey *survey, const struct item *item)
{
	return route_at_health(item->value.detail, pinger_health(survey->pinger, item));
}

static void survey_route(const struct route *route, uint8_t protocol, void *context)
{
	struct survey *survey = context;
	struct route wanted = { 0 };
	struct dict_entry *entry;
	char key[ROUTE_KEY_MAX];

	if (protocol != ROUTE_PROTOCOL_GWNAT || is_uplink_table(route->table))
		return;
	entry = dict_find(&survey->missing, route_key(route, key));
	if (entry && entry->value)
		wanted = route_for(survey, entry->value);
	if (entry && route_is_as_wanted(route, &wanted))
		entry->value = NULL;
	else
		*array_push(survey->unwanted, survey->unwanted_count) = *route;
}

/* A watched route takes its new metric before it gives up the old, so there is always a way. */
static void move_watched(struct netlink *rtnl, struct survey *survey)
{
	pinger_for_each(watched, survey->pinger) {
		const struct route route = route_for(survey, watched->item);
		char key[ROUTE_KEY_MAX];
		struct dict_entry *entry = dict_find(&survey->missing, route_key(&route, key));

		if (entry && entry->value == watched->item && !route_add(rtnl, &route))
			entry->value = NULL;
	}
}

static void add_missing(struct netlink *rtnl, const struct survey *survey, bool by_next_hop)
{
	const struct item *item;

	dict_for_each(item, &survey->missing) {
		const struct route route = route_for(survey, item);
		int error;

		if (!!route.via.family != by_next_hop)
			continue;
		/* One that fails waits for its link or next hop, and is tried at each change. */
		error = route_add(rtnl, &route);
		if (error)
			json_array_append_new(survey->waiting,
					      json_pack("{s:s, s:s}", "route", item->text, "reason",
							netlink_strerror(rtnl, error)));
		else
			log_info("added route %s", item->text);
	}
}

json_t *routes_apply(struct netlink *rtnl, const struct object *routes, const struct pinger *pinger)
{
	struct survey survey = { .pinger = pinger, .waiting = json_array() };
	char key[ROUTE_KEY_MAX];
	const struct item *item;
	int error;

	object_for_each(item, routes, ITEM_ROUTE) {
		const struct route route = route_for(&survey, item);

		/* A demoted route may meet another's metric. */
		if (!dict_find(&survey.missing, route_key(&route, key)))
			dict_add_copy(&survey.missing, key, item);
	}
	error = routes_read(rtnl, survey_route, &survey);
	if (error && error != -EINTR)
		log_warning("cannot read the routes: %s", netlink_strerror(rtnl, error));
	move_watched(rtnl, &survey);
	for (size_t i = 0; i < survey.unwanted_count; i++)
		route_delete(rtnl, &survey.unwanted[i]);
	/* A next hop may be reachable only through one of our own routes. */
	add_missing(rtnl, &survey, false);
	add_missing(rtnl, &survey, true);
	free(survey.unwanted);
	dict_free_keys(&survey.missing);
	return survey.waiting;
}
