// SPDX-License-Identifier: GPL-2.0
#include "config/format.h"

#include "model/way_out.h"
#include "model/zone.h"

struct ends {
	const struct model *model;
	const struct object *cluster_out;
	bool has_uplink;
};

static struct ends ends_of(const struct model *model)
{
	struct ends ends = { model, model_find(model, OBJECT_POLICY, POLICY_CLUSTER_OUT), false };
	const struct object *zone;

	model_for_each(zone, model, OBJECT_ZONE)
		ends.has_uplink |= object_masquerades(zone);
	return ends;
}

static bool is_from_nodes(const struct ends *ends, const struct object *policy)
{
	const struct item *from;

	object_for_each(from, policy, ITEM_FROM)
		if (streq(from->text, ZONE_ANY) ||
		    object_find(ends->cluster_out, ITEM_FROM, from->text) ||
		    (object_find(ends->cluster_out, ITEM_FROM, ZONE_ANY) &&
		     !streq(from->text, ZONE_HOST)))
			return true;
	return false;
}

static bool is_to_uplink(const struct ends *ends, const struct object *policy)
{
	const struct item *to;

	object_for_each(to, policy, ITEM_TO) {
		const struct object *zone = model_find(ends->model, OBJECT_ZONE, to->text);

		if (zone ? object_masquerades(zone) : streq(to->text, ZONE_ANY) && ends->has_uplink)
			return true;
	}
	return false;
}

/* A policy with a target leaves nothing for cluster-out, in either format. */
static bool differs(const struct ends *ends, const struct object *policy)
{
	return ends->cluster_out && is_from_nodes(ends, policy) && is_to_uplink(ends, policy) &&
	       object_number(policy, ITEM_TARGET) == TARGET_DEFAULT &&
	       (object_find(policy, ITEM_FROM, ZONE_ANY) ||
		object_find(policy, ITEM_TO, ZONE_ANY) || !policy_looks_like_allow_list(policy));
}

void migrate_from_format_1(struct model *model)
{
	const struct ends ends = ends_of(model);
	const struct object *policy;

	model_for_each(policy, model, OBJECT_POLICY)
		if (policy != ends.cluster_out && differs(&ends, policy) &&
		    !object_has_any(policy, ITEM_ALLOW_LIST))
			object_add_text(model_edit(model, OBJECT_POLICY, policy->name),
					ITEM_ALLOW_LIST, "yes");
}

bool format_matters(const struct model *model)
{
	const struct ends ends = ends_of(model);
	const struct object *policy;

	model_for_each(policy, model, OBJECT_POLICY)
		if (policy != ends.cluster_out && differs(&ends, policy))
			return true;
	return false;
}
