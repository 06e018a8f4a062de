// SPDX-License-Identifier: GPL-2.0
#include "gwctl/check/placement.h"

#include <linux/rtnetlink.h>

#include "model/address_syntax.h"
#include "model/uplinks.h"
#include "model/zone.h"

/* A route's next hop may lie behind another route. */
#define HOPS_MAX 2

typedef bool zone_test(const struct model *model, const struct object *zone, int family);

static void add_interface(struct placement *placement, const char *name)
{
	struct interface_names *names = &placement->interfaces;

	if (!interface_names_include(names, name))
		memcpy(memset(array_push(names->list, names->count), 0, IFNAMSIZ), name,
		       strlen(name));
}

static void add_interfaces_of(struct placement *placement, const struct object *zone)
{
	const struct item *item;

	object_for_each(item, zone, ITEM_INTERFACE)
		add_interface(placement, item->text);
}

static void add_zones(struct placement *placement, const struct model *model, zone_test *test,
		      int family)
{
	const struct object *zone;

	model_for_each(zone, model, OBJECT_ZONE)
		if (test(model, zone, family))
			add_interfaces_of(placement, zone);
}

/* The first of the zone's sources that @wanted lies in, or with a length of 0, of its family. */
static const struct prefix *source_of(const struct model *model, const struct object *zone,
				      const struct prefix *wanted)
{
	const struct item *source, *entry;

	object_for_each(source, zone, ITEM_SOURCE) {
		const struct prefix *prefix = &source->value.prefix;
		const struct object *set =
			prefix->family ?
				NULL :
				model_find(model, OBJECT_SET, source_set_name(source->text));

		if (prefix_contains(prefix, wanted) || prefix_contains(wanted, prefix))
			return prefix;
		if (!set)
			continue;
		object_for_each(entry, set, ITEM_ENTRY)
			if (prefix_contains(&entry->value.prefix, wanted) ||
			    prefix_contains(wanted, &entry->value.prefix))
				return &entry->value.prefix;
	}
	return NULL;
}

static bool is_uplink(const struct model *model, const struct object *zone, int family)
{
	return zone_is_uplink(model, zone);
}

static bool is_inside(const struct model *model, const struct object *zone, int family)
{
	return !zone_is_uplink(model, zone);
}

static bool is_inside_without_sources(const struct model *model, const struct object *zone,
				      int family)
{
	return is_inside(model, zone, family) &&
	       !source_of(model, zone, &(struct prefix){ .family = family });
}

static void place_by_source(struct placement *placement, const struct model *model,
			    const struct prefix *address)
{
	const struct object *zone;

	placement->ground = GROUND_SOURCE;
	model_for_each(zone, model, OBJECT_ZONE) {
		const struct prefix *source = object_has_any(zone, ITEM_INTERFACE) ?
						      source_of(model, zone, address) :
						      NULL;

		if (!source || source->length < placement->source.length)
			continue;
		if (source->length > placement->source.length) {
			free(placement->interfaces.list);
			placement->interfaces = (struct interface_names){ 0 };
		}
		placement->source = *source;
		add_interfaces_of(placement, zone);
	}
}

/* The longest of the main table, and of those the one with the lowest metric. */
static const struct route *route_to(const struct model *model, const struct prefix *address)
{
	const struct route *best = NULL;
	const struct item *item;

	object_for_each(item, model_routes(model), ITEM_ROUTE) {
		const struct route *route = item->value.detail;
		int lead = best ? route->destination.length - best->destination.length : 1;

		if (route_table(route) == RT_TABLE_MAIN &&
		    prefix_contains(&route->destination, address) &&
		    (lead > 0 || (!lead && route_metric(route) < route_metric(best))))
			best = route;
	}
	return best;
}

static void place_outside(struct placement *placement, const struct model *model,
			  const struct route *route)
{
	if (route && *route->device) {
		add_interface(placement, route->device);
		return;
	}
	add_zones(placement, model, is_uplink, 0);
	if (zone_is_uplink(model, zone_default(model)))
		add_interface(placement, INTERFACE_UNNAMED);
}

static void place_by_kind(struct placement *placement, const struct model *model,
			  const struct prefix *address, const struct route *default_route)
{
	bool is_private = prefix_is_private(address);

	placement->ground = is_private ? GROUND_PRIVATE : GROUND_PUBLIC;
	if (is_private)
		add_zones(placement, model, is_inside_without_sources, address->family);
	else
		place_outside(placement, model, default_route);
	if (placement->interfaces.count)
		return;
	placement->ground = GROUND_NONE;
	add_zones(placement, model, is_inside, 0);
	add_interface(placement, INTERFACE_UNNAMED);
	if (!zone_of_source(model, address))
		place_outside(placement, model, default_route);
}

static struct placement place(const struct model *model, const struct prefix *address, int hops)
{
	const struct route *route = route_to(model, address);
	struct placement placement = { .ground = GROUND_ROUTE };

	if (route && !route_is_default(route) && *route->device) {
		add_interface(&placement, route->device);
	} else if (route && !route_is_default(route) && hops < HOPS_MAX &&
		   !prefix_contains(&route->destination, &route->via)) {
		placement = place(model, &route->via, hops + 1);
		if (placement.ground == GROUND_SOURCE)
			placement.ground = GROUND_ROUTE;
	} else {
		place_by_source(&placement, model, address);
		if (!placement.interfaces.count)
			place_by_kind(&placement, model, address, route);
	}
	return placement;
}

struct placement place_address(const struct model *model, const struct prefix *address,
			       const char *interface)
{
	struct placement placement = { .ground = GROUND_LINE };

	if (!*interface)
		return place(model, address, 0);
	add_interface(&placement, interface);
	return placement;
}

const struct object *placement_zone(const struct placement *placement, const struct model *model,
				    const struct prefix *address)
{
	const struct object *first = NULL;

	for (size_t i = 0; i < placement->interfaces.count; i++) {
		const struct object *zone = zone_of_end(
			model, address, placement->interfaces.list[i], ITEM_INGRESS_PRIORITY);

		if (first && zone != first)
			return NULL;
		first = zone;
	}
	return first;
}

const char *ground_text(enum ground ground)
{
	static const char *const texts[] = {
		[GROUND_OWN] = "a line says so",
		[GROUND_GROUP] = "it is a multicast or broadcast address",
		[GROUND_LINE] = "the line says so",
		[GROUND_ROUTE] = "a route of the file leads there",
		[GROUND_SOURCE] = "a zone has both that interface and a source that holds it",
		[GROUND_SAME_SIDE] = "assumed, as its sender is on the same side",
		[GROUND_PUBLIC] = "assumed, as a public address is behind the uplink",
		[GROUND_PRIVATE] =
			"assumed, as a private address is in an inside zone that lists no sources",
		[GROUND_NONE] = "nothing places it, so each was tried",
	};

	return texts[ground];
}
