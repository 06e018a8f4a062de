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

static bool loses_object(const struct model *before, const struct model *after)
{
	for (size_t i = 0; i < before->count; i++)
		if (!model_find(after, before->objects[i]->kind, before->objects[i]->name))
			return true;
	return false;
}

static enum coverage coverage_of(const struct object *object, const struct object *other)
{
	static const enum item_id deciding[] = { ITEM_MASQUERADE, ITEM_SNAT, ITEM_INTERFACE,
						 ITEM_FROM,	  ITEM_TO,   ITEM_DEFAULT_ZONE,
						 ITEM_SOURCE,	  ITEM_ENTRY };
	bool translates = object_masquerades(object);

	if (object == other)
		return COVERS_NO_MORE;
	if (object->kind == OBJECT_DIRECT && !object_equal(object, other))
		return translates_directly(object, other) ? COVERS_MORE : MAY_COVER_MORE;
	if (gains_masquerading_rule(object, other))
		return COVERS_MORE;
	/* What one zone gains or loses, another that masquerades may lose or gain. */
	for (size_t i = 0; i < ARRAY_SIZE(deciding); i++)
		if (!same_items(object, other, deciding[i]))
			return translates || object->kind == OBJECT_SETTINGS ? COVERS_MORE :
									       MAY_COVER_MORE;
	return COVERS_NO_MORE;
}

enum coverage masquerade_coverage(const struct model *before, const struct model *after)
{
	enum coverage most = COVERS_NO_MORE;

	for (size_t i = 0; i < after->count; i++) {
		const struct object *object = after->objects[i];
		enum coverage own =
			coverage_of(object, model_find(before, object->kind, object->name));

		most = own > most ? own : most;
	}
	return most == COVERS_NO_MORE && loses_object(before, after) ? MAY_COVER_MORE : most;
}
