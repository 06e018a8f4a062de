// SPDX-License-Identifier: GPL-2.0
#include "model/difference.h"

static struct item *item_of(const struct object *object, const char *key)
{
	return object ? dict_get(&object->items, key) : NULL;
}

static bool items_differ(const struct item *a, const struct item *b)
{
	return a && b ? !streq(a->text, b->text) : a != b;
}

static void compare(const struct object *before, const struct object *after, difference_fn *receive,
		    void *context)
{
	const struct object *object = before ? before : after;
	struct item *item, *moved;

	if (before == after)
		return;
	if (!before || !after)
		receive(&(struct difference){ object, "", NULL, NULL }, context);
	if (before) {
		dict_for_each(item, &before->items) {
			struct item *other = item_of(after, item->key);

			if (items_differ(item, other))
				receive(&(struct difference){ object, item->key, item, other },
					context);
		}
	}
	if (after) {
		dict_for_each(item, &after->items)
			if (!item_of(before, item->key))
				receive(&(struct difference){ object, item->key, NULL, item },
					context);
	}
	if (before && after && object_order_differs(before, after, &item, &moved))
		receive(&(struct difference){ object, KEY_ORDER, item, moved }, context);
}

static const struct object *namesake(const struct model *model, const struct object *object)
{
	return model_find(model, object->kind, object->name);
}

void for_each_difference(const struct model *before, const struct model *after,
			 difference_fn *receive, void *context)
{
	for (size_t i = 0; i < before->count; i++)
		compare(before->objects[i], namesake(after, before->objects[i]), receive, context);
	for (size_t i = 0; i < after->count; i++)
		if (!namesake(before, after->objects[i]))
			compare(NULL, after->objects[i], receive, context);
}

bool differ_at(const struct model *a, const struct model *b, const struct difference *where)
{
	const struct object *in_a = namesake(a, where->object), *in_b = namesake(b, where->object);
	struct item *first, *second;

	if (streq(where->key, KEY_ORDER))
		return in_a && in_b && object_order_differs(in_a, in_b, &first, &second);
	if (!*where->key)
		return !in_a != !in_b;
	return items_differ(item_of(in_a, where->key), item_of(in_b, where->key));
}

void difference_apply(struct model *model, const struct model *after,
		      const struct difference *difference)
{
	const struct object *object = difference->object, *wanted = namesake(after, object);
	struct object *edited;

	if (!wanted) {
		if (!*difference->key)
			model_delete(model, object->kind, object->name);
		else if (namesake(model, object))
			object_remove(model_edit(model, object->kind, object->name),
				      difference->before);
		return;
	}
	edited = model_edit(model, object->kind, object->name);
	if (streq(difference->key, KEY_ORDER))
		object_sort_like(edited, wanted);
	else if (difference->after)
		object_add(edited, difference->after);
	else if (difference->before)
		object_remove(edited, difference->before);
}
