// SPDX-License-Identifier: GPL-2.0
#include "model/coverage.h"

#include "model/direct.h"
#include "model/zone.h"

static bool same_items(const struct object *a, const struct object *b, enum item_id id)
{
	const struct item *item;

	if (a->counts[id] != (b ? b->counts[id] : 0))
		return false;
	object_for_each(item, a, id)
		if (!object_has(b, item))
			return false;
	return true;
}

static bool translates_directly(const struct object *direct, const struct object *before)
{
	const struct item *item;

	object_for_each(item, direct, ITEM_DIRECT_RULE)
		if (((const struct direct_rule *)item->value.detail)->chain.hook ==
			    DIRECT_POSTROUTING &&
		    !object_has(before, item))
			return true;
	return false;
}

static bool gains_masquerading_rule(const struct object *object, const struct object *before)
{
	const struct item *item;

	object_for_each(item, object, ITEM_RULE)
		if (item_masquerades(item) && !(before && object_has(before, item)))
			return true;
	return false;
}

static bool translates_more(const struct object *object, const struct object *other)
{
	static const enum item_id deciding[] = { ITEM_MASQUERADE,
						 ITEM_SNAT,
						 ITEM_INTERFACE,
						 ITEM_FROM,
						 ITEM_TO,
						 ITEM_DEFAULT_ZONE,
						 ITEM_SOURCE,
						 ITEM_POLICY_SOURCE,
						 ITEM_POLICY_DESTINATION };

	if (object == other)
		return false;
	if (object->kind == OBJECT_DIRECT)
		return translates_directly(object, other);
	if (!object_masquerades(object) && object->kind != OBJECT_SETTINGS)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(deciding); i++)
		if (!same_items(object, other, deciding[i]))
			return true;
	return gains_masquerading_rule(object, other);
}

bool masquerades_more(const struct model *before, const struct model *after)
{
	for (size_t i = 0; i < after->count; i++) {
		const struct object *object = after->objects[i];

		if (translates_more(object, model_find(before, object->kind, object->name)))
			return true;
	}
	return false;
}
