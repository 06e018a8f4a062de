// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/change/review.h"

#include "model/zone.h"

struct dict zones_to_review(const struct model *model, const struct model *other)
{
	struct dict zones = { 0 };
	struct object *zone;

	for (int unchanged = 0; unchanged < 2; unchanged++)
		model_for_each(zone, model, OBJECT_ZONE)
			if (zones.count < ZONES_REVIEWED_MAX && zone_is_bound(zone) &&
			    object_equal(zone, model_find(other, OBJECT_ZONE, zone->name)) ==
				    unchanged)
				dict_add(&zones, zone->name, zone);
	return zones;
}
