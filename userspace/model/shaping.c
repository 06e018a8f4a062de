// SPDX-License-Identifier: GPL-2.0
#include "model/shaping.h"

#include "model/zone.h"

#define POOL_QUEUES_MAX 1024
#define QUEUES_MAX 4095

static bool has_rate(const struct object *zone, enum item_id id)
{
	return zone_rates(zone, id).of[DOWNLOAD];
}

static bool is_shaped(const struct object *zone)
{
	return has_rate(zone, ITEM_BANDWIDTH) || has_rate(zone, ITEM_NODE_RATE);
}

static bool needs_pool(const struct model *model, const struct object *zone)
{
	return has_rate(zone, ITEM_NODE_RATE) && !zone_is_uplink(model, zone);
}

bool model_shapes(const struct model *model)
{
	const struct object *zone;

	model_for_each(zone, model, OBJECT_ZONE)
		if (is_shaped(zone))
			return true;
	return false;
}

struct pools pools_of(const struct model *model)
{
	struct pools pools = { .count = 1 };
	const struct object *zone;
	unsigned int size;

	model_for_each(zone, model, OBJECT_ZONE)
		if (needs_pool(model, zone) && zone_is_active(model, zone) &&
		    pools.count < POOLS_MAX)
			pools.list[pools.count++].zone = zone;
	size = QUEUES_MAX / pools.count;
	if (size > POOL_QUEUES_MAX)
		size = POOL_QUEUES_MAX;
	for (size_t i = 0; i < pools.count; i++) {
		pools.list[i].first = 1 + i * size;
		pools.list[i].count = size;
	}
	return pools;
}

struct uplinks shaped_uplinks(const struct model *model, const struct links *links,
			      const struct interface_names *default_routes)
{
	struct uplinks uplinks = { 0 };
	size_t kept = 0;
	bool all;

	if (!model_shapes(model))
		return uplinks;
	all = pools_of(model).count > 1;
	uplinks = uplinks_find(model, links, default_routes);
	for (size_t i = 0; i < uplinks.count; i++)
		if (all || is_shaped(uplinks.list[i].zone))
			uplinks.list[kept++] = uplinks.list[i];
	uplinks.count = kept;
	return uplinks;
}

struct bit_rates node_rates(const struct uplink *uplink, const struct object *inside)
{
	struct bit_rates cap = zone_rates(uplink->zone, ITEM_NODE_RATE);

	for (int direction = 0; inside && direction < DIRECTION_COUNT; direction++) {
		uint64_t own = zone_rates(inside, ITEM_NODE_RATE).of[direction];

		if (own && (!cap.of[direction] || own < cap.of[direction]))
			cap.of[direction] = own;
	}
	return cap;
}

void shaping_validate(const struct model *model, struct error *error)
{
	const struct object *zone;
	unsigned int pools = 1;

	model_for_each(zone, model, OBJECT_ZONE) {
		/* It would throttle what this host serves to the nodes. */
		if (has_rate(zone, ITEM_BANDWIDTH) && zone_holds_nodes(model, zone) &&
		    !object_masquerades(zone))
			fail_at(error, object_find(zone, ITEM_BANDWIDTH, "")->line, ERROR_CONFLICT,
				"%s: bandwidth is an uplink's, and this zone holds nodes; give it to "
				"the uplink's zone, or use node-rate",
				zone->title);
		if (needs_pool(model, zone) && ++pools == POOLS_MAX + 1)
			fail_at(error, object_find(zone, ITEM_NODE_RATE, "")->line, ERROR_INVALID,
				"%s: at most %d inside zones can have a node-rate; give the usual one "
				"to the uplink's zone",
				zone->title, POOLS_MAX - 1);
	}
}
