// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/way_out.h"

#include "model/way_out.h"
#include "model/zone.h"

struct dict uplinks_of(const struct model *model)
{
	struct dict uplinks = { 0 };
	struct object *zone;

	model_for_each(zone, model, OBJECT_ZONE)
		if (object_masquerades(zone) && zone_is_active(model, zone))
			dict_add(&uplinks, zone->name, zone);
	return uplinks;
}

bool way_out_is_settled(const struct model *model, const struct object *from,
			const struct object *to)
{
	const struct object *policy;

	model_for_each(policy, model, OBJECT_POLICY)
		if (policy_covers(policy, from, to) && policy_ending(policy) != TARGET_DEFAULT)
			return true;
	return way_out_of(model, from, to);
}

const struct object *unreached_uplink(const struct model *model, const struct dict *uplinks,
				      const struct object *zone)
{
	const struct object *other, *uplink = NULL;

	if (!zone || !zone_is_bound(zone) || object_masquerades(zone) ||
	    object_number(zone, ITEM_TARGET) != TARGET_DEFAULT)
		return NULL;
	dict_for_each(other, uplinks) {
		if (way_out_is_settled(model, zone, other))
			return NULL;
		uplink = other;
	}
	return uplink;
}
