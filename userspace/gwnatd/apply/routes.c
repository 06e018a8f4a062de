// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/apply/routes.h"

#include <errno.h>

#include "base/log.h"
#include "netlink/route.h"

struct survey {
	struct dict missing; /* struct item, by route_key() */
	struct route *unwanted;
	size_t unwanted_count;
	json_t *waiting;
};

static void survey_route(const struct route *route, uint8_t protocol, void *context)
{
	struct survey *survey = context;
	const struct route *wanted = NULL;
	struct dict_entry *entry;
	char key[ROUTE_KEY_MAX];

	if (protocol != ROUTE_PROTOCOL_GWNAT)
		return;
	entry = dict_find(&survey->missing, route_key(route, key));
	if (entry && entry->value)
		wanted = ((const struct item *)entry->value)->value.detail;
	if (wanted && route_matches(route, wanted) && route->via.family == wanted->via.family &&
	    route->mtu == wanted->mtu)
		entry->value = NULL;
	else
		*array_push(survey->unwanted, survey->unwanted_count) = *route;
}

static void add_missing(struct netlink *rtnl, const struct survey *survey, bool by_next_hop)
{
	const struct item *item;

	dict_for_each(item, &survey->missing) {
		const struct route *route = item->value.detail;
		int error;

		if (!!route->via.family != by_next_hop)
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

json_t *routes_apply(struct netlink *rtnl, const struct object *routes)
{
	struct survey survey = { .waiting = json_array() };
	char key[ROUTE_KEY_MAX];
	const struct item *item;
	int error;

	object_for_each(item, routes, ITEM_ROUTE)
		dict_add_copy(&survey.missing, route_key(item->value.detail, key), item);
	error = routes_read(rtnl, survey_route, &survey);
	if (error && error != -EINTR)
		log_warning("cannot read the routes: %s", netlink_strerror(rtnl, error));
	for (size_t i = 0; i < survey.unwanted_count; i++)
		route_delete(rtnl, &survey.unwanted[i]);
	/* A next hop may be reachable only through one of our own routes. */
	add_missing(rtnl, &survey, false);
	add_missing(rtnl, &survey, true);
	free(survey.unwanted);
	dict_free_keys(&survey.missing);
	return survey.waiting;
}
