// SPDX-License-Identifier: GPL-2.0
#include "state/unflushed.h"

#include "base/warnings.h"
#include "model/difference.h"
#include "model/edit.h"
#include "model/validate.h"

static void keep_item(const struct difference *difference, void *model)
{
	const struct object *owner = difference->object;
	struct item *item = difference->after;
	struct object *wanted;

	if (!item || difference->before || !model_find(model, owner->kind, owner->name) ||
	    (item->id != ITEM_INTERFACE && item->id != ITEM_ENTRY && owner->kind != OBJECT_DIRECT))
		return;
	wanted = object_new(owner->kind, owner->name);
	object_add(wanted, item);
	model_add_items(model, wanted);
	object_release(wanted);
}

static void keep_sets(const struct model *saved, const struct model *running, struct model *next)
{
	struct object *set;

	model_for_each(set, running, OBJECT_SET)
		if (!model_find(saved, OBJECT_SET, set->name) &&
		    !model_find(next, OBJECT_SET, set->name))
			model_put(next, set);
}

void keep_unflushed(const struct model *saved, const struct model *running, struct model **next,
		    json_t *warnings)
{
	struct error error = { 0 };
	struct model *kept;

	if (object_number(model_settings(*next), ITEM_FLUSH_ON_RELOAD))
		return;
	kept = model_copy(*next);
	keep_sets(saved, running, kept);
	for_each_difference(saved, running, keep_item, kept);
	if (!model_validate(kept, &error)) {
		model_replace(next, kept);
		return;
	}
	warnings_add(warnings, "no runtime change is kept, in spite of flush-on-reload: %s",
		     error.message);
	model_free(kept);
}
