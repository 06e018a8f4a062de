// SPDX-License-Identifier: GPL-2.0
/* Questions about zones and the policies between them. */
#include "model/zone.h"

bool zone_name_is_symbolic(const char *name)
{
	return streq(name, ZONE_ANY) || streq(name, ZONE_HOST) || streq(name, ZONE_UPLINK);
}

bool parse_zone_name(const char *input, struct parsed *out)
{
	if (zone_name_is_symbolic(input))
		return parse_refuse(out, "policies reserve that name; choose another");
	return parse_name(input, out);
}

const struct object *zone_default(const struct model *model)
{
	return model_find(model, OBJECT_ZONE,
			  object_text(model_settings(model), ITEM_DEFAULT_ZONE));
}

static const struct object *zone_binding(const struct model *model, const char *interface)
{
	const struct object *zone;

	model_for_each(zone, model, OBJECT_ZONE)
		if (object_find(zone, ITEM_INTERFACE, interface))
			return zone;
	return NULL;
}

const struct object *zone_of_interface(const struct model *model, const char *interface)
{
	const struct object *zone = zone_binding(model, interface);
	char wildcard[32];

	for (int length = (int)strlen(interface); !zone && length >= 0; length--) {
		snprintf(wildcard, sizeof(wildcard), "%.*s+", length, interface);
		zone = zone_binding(model, wildcard);
	}
	return zone ? zone : zone_default(model);
}

bool zone_is_bound(const struct object *zone)
{
	return object_has_any(zone, ITEM_SOURCE) || object_has_any(zone, ITEM_INTERFACE);
}

bool zone_is_active(const struct model *model, const struct object *zone)
{
	return zone == zone_default(model) || zone_is_bound(zone);
}

bool object_masquerades(const struct object *object)
{
	return object_flag(object, ITEM_MASQUERADE);
}

static bool end_is_active(const struct model *model, const struct object *policy, enum item_id end)
{
	const struct item *item;

	object_for_each(item, policy, end)
		if (zone_name_is_symbolic(item->text) ||
		    zone_is_bound(model_find(model, OBJECT_ZONE, item->text)))
			return true;
	return false;
}

bool policy_is_active(const struct model *model, const struct object *policy)
{
	return end_is_active(model, policy, ITEM_FROM) && end_is_active(model, policy, ITEM_TO);
}

static bool end_covers(const struct object *policy, enum item_id end, const struct object *zone)
{
	return object_find(policy, end, zone->name) || object_find(policy, end, ZONE_ANY);
}

bool cluster_out_applies(const struct model *model, const struct object *from,
			 const struct object *to)
{
	const struct object *policy = model_find(model, OBJECT_POLICY, POLICY_CLUSTER_OUT);

	if (!policy || !object_find(policy, ITEM_TO, ZONE_UPLINK) ||
	    !end_covers(policy, ITEM_FROM, from) || from == to || !object_masquerades(to))
		return false;
	model_for_each(policy, model, OBJECT_POLICY)
		if (end_covers(policy, ITEM_FROM, from) && end_covers(policy, ITEM_TO, to))
			return false;
	return true;
}

bool model_forwards(const struct model *model)
{
	const struct object *object;

	model_for_each(object, model, OBJECT_ZONE)
		if (zone_is_active(model, object) &&
		    (object_masquerades(object) || object_has_any(object, ITEM_FORWARD_TO)))
			return true;
	model_for_each(object, model, OBJECT_POLICY)
		if (policy_is_active(model, object) && !object_find(object, ITEM_FROM, ZONE_HOST) &&
		    !object_find(object, ITEM_TO, ZONE_HOST) &&
		    !object_find(object, ITEM_TO, ZONE_UPLINK))
			return true;
	return false;
}

bool model_may_masquerade_more(const struct model *before, const struct model *after)
{
	const struct object *object;

	for (size_t i = 0; i < after->count; i++) {
		object = after->objects[i];
		/* A policy's reach depends on other objects; a zone's, on sets and settings. */
		if (object->kind == OBJECT_POLICY && object_masquerades(object))
			return true;
		if ((object->kind == OBJECT_SETTINGS || object->kind == OBJECT_SET ||
		     object_masquerades(object)) &&
		    object != model_find(before, object->kind, object->name))
			return true;
	}
	/* What one zone lets go of may fall to another that masquerades. */
	model_for_each(object, before, OBJECT_ZONE) {
		const struct object *now = model_find(after, OBJECT_ZONE, object->name);

		if (!now || !object_contains(now, object))
			return true;
	}
	return false;
}
