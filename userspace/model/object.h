/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_OBJECT_H
#define GWNAT_MODEL_OBJECT_H

#include "base/dict.h"
#include "model/item.h"

struct object_class {
	const char *name;
	const char *plural;
	/* NULL for a kind with one, nameless, object. */
	bool (*parse_name)(const char *input, struct parsed *out);
	/* Deleting a shipped object removes it, rather than restoring it as shipped. */
	bool stock_is_deletable;
};

extern const struct object_class object_classes[OBJECT_KIND_COUNT];

/* A zone, policy, service or set. Shared between models, and copied before a change. */
struct object {
	enum object_kind kind;
	unsigned int references;
	const char *name;
	char *title; /* "zone internal" */
	struct dict items; /* struct item, by key */
	uint32_t counts[ITEM_ID_COUNT]; /* so that a search for an absent kind costs nothing */
};

/* Returns an enum object_kind, or -1. */
int object_kind_named(const char *name);

/* Checks the name first. Returns NULL on error. */
struct object *object_parse(enum object_kind kind, const char *name, unsigned int line,
			    struct error *error);
struct object *object_new(enum object_kind kind, const char *name);
struct object *object_copy(const struct object *object);
struct object *object_hold(struct object *object);
void object_release(struct object *object);

/* The caller keeps its reference to the item. */
void object_add(struct object *object, struct item *item);
void object_remove(struct object *object, const struct item *item);

/* Parses and adds a list of values. Two values for a single item are an error. */
int object_add_list(struct object *object, enum item_id id, const char *list, unsigned int line,
		    struct error *error);

/* For a value that the program made. Returns false if it is not valid. */
bool object_add_text(struct object *object, enum item_id id, const char *format, ...) PRINTF(3, 4);
/* The gwctl line that adds or removes its items, as @verb says. The caller frees it. */
char *object_command(const struct object *object, const char *verb);

/* @text is canonical, and matters only where several values are allowed. */
const struct item *object_find(const struct object *object, enum item_id id, const char *text);
/* Counts a single item's fallback as present. */
bool object_has(const struct object *object, const struct item *item);
bool object_contains(const struct object *whole, const struct object *part);
/* The order of items counts where it decides something, as between two rules. */
bool object_equal(const struct object *a, const struct object *b);
/* Finds the first place where the ordered items that both objects have come in another order. */
bool object_order_differs(const struct object *a, const struct object *b, struct item **in_a,
			  struct item **in_b);
/* Puts the ordered items in the order of @pattern. Those that it lacks come last. */
void object_sort_like(struct object *object, const struct object *pattern);

/* A single item's value, or its fallback. */
const char *object_text(const struct object *object, enum item_id id);
int object_number(const struct object *object, enum item_id id);

static inline bool object_has_any(const struct object *object, enum item_id id)
{
	return object->counts[id];
}

static inline bool object_flag(const struct object *object, enum item_id id)
{
	return object_has_any(object, id);
}

/* ITEM_at is the item's position in .items. */
#define object_for_each(item, object, wanted)                                             \
	for (uint32_t item##_at = 0, item##_left = (object)->counts[wanted]; item##_left; \
	     item##_at++)                                                                 \
		if (((item) = (object)->items.entries[item##_at].value) &&                \
		    (item)->id == (wanted) && item##_left--)

#endif
