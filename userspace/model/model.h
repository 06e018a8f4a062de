/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_MODEL_H
#define GWNAT_MODEL_MODEL_H

#include "model/object.h"

/* A whole configuration. Copies are cheap: they share every object until it is edited. */
struct model {
	struct object **objects; /* sorted by kind, then name */
	size_t count;
};

/* Holds one empty object of each kind that has no names, and nothing else. */
struct model *model_new(void);
struct model *model_copy(const struct model *model);
void model_free(struct model *model);
/* Frees *@model, and puts @next in its place. */
void model_replace(struct model **model, struct model *next);
/* Whether they share every object, as a copy does until it is edited. */
bool model_same(const struct model *a, const struct model *b);
bool model_equal(const struct model *a, const struct model *b);

struct object *model_find(const struct model *model, enum object_kind kind, const char *name);
/* An object of this model alone, which may be changed. It is made if it is missing. */
struct object *model_edit(struct model *model, enum object_kind kind, const char *name);
/* Adds an object or replaces its namesake. The caller keeps its reference. */
void model_put(struct model *model, struct object *object);
void model_delete(struct model *model, enum object_kind kind, const char *name);

/* An object whose name is one slip away from @name, or NULL. */
const struct object *model_resembling(const struct model *model, enum object_kind kind,
				      const char *name);
/* Complains that there is no such object, and suggests one. @owner may be NULL. */
int model_fail_missing(const struct model *model, enum object_kind kind, const char *name,
		       const char *owner, unsigned int line, struct error *error);

static inline const struct object *model_settings(const struct model *model)
{
	return model_find(model, OBJECT_SETTINGS, "");
}

static inline const struct object *model_ha(const struct model *model)
{
	return model_find(model, OBJECT_HA, "");
}

static inline const struct object *model_direct(const struct model *model)
{
	return model_find(model, OBJECT_DIRECT, "");
}

static inline const struct object *model_routes(const struct model *model)
{
	return model_find(model, OBJECT_ROUTES, "");
}

/* Where the objects of a kind begin. */
size_t model_first_of(const struct model *model, int kind);

#define model_for_each(object, model, wanted)                              \
	for (size_t object##_at = model_first_of(model, wanted);           \
	     object##_at < (model)->count &&                               \
	     ((object) = (model)->objects[object##_at])->kind == (wanted); \
	     object##_at++)

#endif
