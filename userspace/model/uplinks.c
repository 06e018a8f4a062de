// SPDX-License-Identifier: GPL-2.0
#include "model/uplinks.h"

#include "model/zone.h"

#define WATCHED_MAX 16

bool zone_holds_nodes(const struct model *model, const struct object *zone)
{
	const struct object *policy = model_find(model, OBJECT_POLICY, POLICY_CLUSTER_OUT);

	return policy && object_find(policy, ITEM_FROM, zone->name);
}

/* Whether a policy lets it out through another zone that masquerades. */
static bool is_let_out(const struct model *model, const struct object *zone)
{
	const struct object *policy, *to;
	const struct item *item;

	model_for_each(policy, model, OBJECT_POLICY) {
		if (!object_find(policy, ITEM_FROM, zone->name))
			continue;
		object_for_each(item, policy, ITEM_TO) {
			to = model_find(model, OBJECT_ZONE, item->text);
			if (to && to != zone && object_masquerades(to) &&
			    !zone_holds_nodes(model, to))
				return true;
		}
	}
	return false;
}

/* Provisioners have the inside masquerade too. */
bool zone_is_uplink(const struct model *model, const struct object *zone)
{
	return zone_rates(zone, ITEM_BANDWIDTH).of[DOWNLOAD] ||
	       (object_masquerades(zone) && !zone_holds_nodes(model, zone) &&
		!object_has_any(zone, ITEM_FORWARD_TO) && !is_let_out(model, zone));
}

static int compare_uplinks(const void *a, const void *b)
{
	const struct uplink *x = a, *y = b;

	return strcmp(x->link->name, y->link->name);
}

struct uplinks uplinks_find(const struct model *model, const struct links *links,
			    const struct interface_names *default_routes)
{
	struct dict zones = zones_by_interface(model);
	struct uplinks uplinks = { 0 };

	for (const struct link *link = links->list; link < links->list + links->count; link++) {
		const struct uplink found = { link, zone_in_index(model, &zones, link->name),
					      interface_names_include(default_routes, link->name) };

		if (!link_is_routable(link) || (!found.routed && !zone_binding(&zones, link->name)))
			continue;
		if (zone_is_uplink(model, found.zone) ||
		    (found.routed && !zone_holds_nodes(model, found.zone)))
			*array_push(uplinks.list, uplinks.count) = found;
	}
	dict_clear(&zones);
	if (uplinks.count)
		qsort(uplinks.list, uplinks.count, sizeof(*uplinks.list), compare_uplinks);
	return uplinks;
}

const struct uplink *uplink_named(const struct uplinks *uplinks, const char *name)
{
	for (size_t i = 0; i < uplinks->count; i++)
		if (streq(uplinks->list[i].link->name, name))
			return &uplinks->list[i];
	return NULL;
}

bool model_watches_uplinks(const struct model *model)
{
	const struct object *routes = model_routes(model);
	const struct item *item;

	object_for_each(item, routes, ITEM_ROUTE) {
		const struct route *route = item->value.detail;

		if (route->watched && route_is_default(route))
			return true;
	}
	return false;
}

uint32_t uplink_mark_mask(const struct model *model)
{
	return object_number(model_settings(model), ITEM_UPLINK_MARK);
}

void uplinks_validate(const struct model *model, struct error *error)
{
	const struct object *routes = model_routes(model), *settings = model_settings(model);
	unsigned int watched = 0;
	const struct item *item;

	object_for_each(item, routes, ITEM_ROUTE) {
		const struct route *route = item->value.detail;

		if (route->watched && !route->via.family && !route->probe.family)
			fail_at(error, item->line, ERROR_INVALID,
				"route %s has no next hop to watch; put an address after watch",
				item->text);
		if (route->watched && ++watched == WATCHED_MAX + 1)
			fail_at(error, item->line, ERROR_INVALID,
				"route %s: at most %d routes can be watched; use a routing daemon",
				item->text, WATCHED_MAX);
	}
	if (model_watches_uplinks(model) &&
	    (uplink_mark_mask(model) & (uint32_t)object_number(settings, ITEM_NO_FASTPATH_MARK)))
		fail_with(error, ERROR_CONFLICT,
			  "a watched default route needs the bits of uplink-mark %s, but "
			  "no-fastpath-mark %s has some of them; change one with gwctl settings",
			  object_text(settings, ITEM_UPLINK_MARK),
			  object_text(settings, ITEM_NO_FASTPATH_MARK));
}
