// SPDX-License-Identifier: GPL-2.0
#include "model/model.h"

#include "base/text.h"

/* Whether the object exists; *@at is where it is or belongs. */
static bool locate(const struct model *model, enum object_kind kind, const char *name, size_t *at)
{
	size_t low = 0, high = model->count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct object *object = model->objects[middle];
		int order = kind == object->kind ? strcmp(name, object->name) :
						   (int)kind - (int)object->kind;

		if (!order) {
			*at = middle;
			return true;
		}
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	*at = low;
	return false;
}

size_t model_first_of(const struct model *model, int kind)
{
	size_t at;

	locate(model, kind, "", &at);
	return at;
}

struct model *model_new(void)
{
	struct model *model = xzalloc(sizeof(*model));

	*array_push(model->objects, model->count) = object_new(OBJECT_SETTINGS, "");
	*array_push(model->objects, model->count) = object_new(OBJECT_HA, "");
	*array_push(model->objects, model->count) = object_new(OBJECT_DIRECT, "");
	*array_push(model->objects, model->count) = object_new(OBJECT_ROUTES, "");
	return model;
}

struct model *model_copy(const struct model *model)
{
	struct model *copy = xzalloc(sizeof(*copy));

	for (size_t i = 0; i < model->count; i++)
		*array_push(copy->objects, copy->count) = object_hold(model->objects[i]);
	return copy;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	for (size_t i = 0; i < model->count; i++)
		object_release(model->objects[i]);
	free(model->objects);
	free(model);
}

void model_replace(struct model **model, struct model *next)
{
	model_free(*model);
	*model = next;
}

bool model_same(const struct model *a, const struct model *b)
{
	return a->count == b->count &&
	       !memcmp(a->objects, b->objects, a->count * sizeof(struct object *));
}

bool model_equal(const struct model *a, const struct model *b)
{
	if (a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!streq(a->objects[i]->title, b->objects[i]->title) ||
		    !object_equal(a->objects[i], b->objects[i]))
			return false;
	return true;
}

struct object *model_find(const struct model *model, enum object_kind kind, const char *name)
{
	size_t at;

	return locate(model, kind, name, &at) ? model->objects[at] : NULL;
}

static struct object *adopt(struct model *model, struct object *object)
{
	size_t at;

	if (locate(model, object->kind, object->name, &at)) {
		object_release(model->objects[at]);
	} else {
		*array_push(model->objects, model->count) = NULL;
		memmove(&model->objects[at + 1], &model->objects[at],
			(model->count - 1 - at) * sizeof(struct object *));
	}
	model->objects[at] = object;
	return object;
}

void model_put(struct model *model, struct object *object)
{
	adopt(model, object_hold(object));
}

struct object *model_edit(struct model *model, enum object_kind kind, const char *name)
{
	struct object *object = model_find(model, kind, name);

	if (object && object->references == 1)
		return object;
	return adopt(model, object ? object_copy(object) : object_new(kind, name));
}

void model_delete(struct model *model, enum object_kind kind, const char *name)
{
	size_t at;

	if (!locate(model, kind, name, &at))
		return;
	object_release(model->objects[at]);
	model->count--;
	memmove(&model->objects[at], &model->objects[at + 1],
		(model->count - at) * sizeof(struct object *));
}

const struct object *model_resembling(const struct model *model, enum object_kind kind,
				      const char *name)
{
	const struct object *object;

	model_for_each(object, model, kind)
		if (!strcasecmp(object->name, name))
			return object;
	model_for_each(object, model, kind)
		if (one_slip_apart(object->name, name))
			return object;
	return NULL;
}

int model_fail_missing(const struct model *model, enum object_kind kind, const char *name,
		       const char *owner, unsigned int line, struct error *error)
{
	const struct object *similar =
		error_is_full(error) ? NULL : model_resembling(model, kind, name);
	const char *class = object_classes[kind].name;
	char hint[NAME_LENGTH_MAX + 32] = "";

	if (similar)
		snprintf(hint, sizeof(hint), "did you mean \"%s\"? ", similar->name);
	return fail_at(error, line, ERROR_NOT_FOUND, "%s%sno %s \"%s\" (%ssee gwctl %s list)",
		       owner ? owner : "", owner ? ": " : "", class, name, hint, class);
}
