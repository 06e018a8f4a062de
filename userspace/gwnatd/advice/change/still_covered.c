// SPDX-License-Identifier: GPL-2.0
/* Each costs a pass over all the items of the object. */
#include "gwnatd/advice/change/still_covered.h"

#include "base/warnings.h"

#define ITEMS_CHECKED_MAX 8

static bool service_covers(const struct model *model, const char *name, const struct item *wanted,
			   struct dict *visited)
{
	struct object *service = model_find(model, OBJECT_SERVICE, name);
	const struct item *item;

	if (dict_get(visited, name))
		return false;
	dict_add(visited, name, service);
	dict_for_each(item, &service->items) {
		if (item->id == ITEM_PORT && wanted->id == ITEM_PORT &&
		    ports_overlap(&item->value.ports, &wanted->value.ports))
			return true;
		if (item->id == ITEM_INCLUDE &&
		    ((wanted->id == ITEM_SERVICE && streq(item->text, wanted->text)) ||
		     service_covers(model, item->text, wanted, visited)))
			return true;
	}
	return false;
}

static bool covers(const struct model *model, const struct item *item, const struct item *wanted)
{
	if (item->id == ITEM_SERVICE) {
		struct dict visited = { 0 };
		bool covered = service_covers(model, item->text, wanted, &visited);

		dict_clear(&visited);
		return covered;
	}
	return item->id == wanted->id && (item->id == ITEM_SOURCE || item->id == ITEM_ENTRY) &&
	       item->value.prefix.family && !item_is_host_list(item) &&
	       prefix_contains(&item->value.prefix, &wanted->value.prefix);
}

void warn_if_still_covered(const struct model *model, const struct object *wanted, json_t *warnings)
{
	const struct object *object = model_find(model, wanted->kind, wanted->name);
	const struct item *item, *removed;

	if (!object || wanted->items.count > ITEMS_CHECKED_MAX)
		return;
	dict_for_each(removed, &wanted->items)
		dict_for_each(item, &object->items)
			if (covers(model, item, removed))
				warnings_add(warnings, "%s %s is still covered by %s %s",
					     item_kind(removed)->name, removed->text,
					     item_kind(item)->name, item->text);
}
