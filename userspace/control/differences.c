// SPDX-License-Identifier: GPL-2.0
#include "control/differences.h"

json_t *difference_to_json(const struct difference *difference, const struct model *after)
{
	const struct item *item = difference->after ? difference->after : difference->before;
	const struct object *object = difference->object;
	bool added = item ? difference->after != NULL :
			    model_find(after, object->kind, object->name) != NULL;
	const char *name = item ? item_kind(item)->name : NULL;
	bool replaced = difference->before && difference->after;

	if (streq(difference->key, KEY_ORDER))
		name = KEY_ORDER;
	return json_pack("{s:s, s:s, s:s, s:s*, s:s*, s:s*}", "change", added ? "add" : "remove",
			 "kind", object_classes[object->kind].name, "name", object->name, "item",
			 name, "value", item && *item->text ? item->text : NULL, "was",
			 replaced ? difference->before->text : NULL);
}

struct listing {
	json_t *array;
	const struct model *after;
};

static void list_difference(const struct difference *difference, void *context)
{
	const struct listing *listing = context;

	json_array_append_new(listing->array, difference_to_json(difference, listing->after));
}

json_t *differences_to_json(const struct model *before, const struct model *after)
{
	struct listing listing = { json_array(), after };

	if (after)
		for_each_difference(before, after, list_difference, &listing);
	return listing.array;
}
