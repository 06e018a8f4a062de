/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_ITEM_H
#define GWNAT_MODEL_ITEM_H

#include "base/error.h"
#include "model/item_kinds.h"

/* Immutable, and shared between the copies of an object. */
struct item {
	union value value;
	const char *text; /* canonical; empty for a flag */
	const char *spelling; /* what a file should say: .text, or the same as it was typed */
	unsigned int references;
	unsigned int line; /* where a file had it when that was read, or 0 */
	enum item_id id;
	char key[]; /* unique in an object: "NAME=TEXT", or "NAME" unless several are allowed */
};

#define ITEM_KEY_MAX (VALUE_TEXT_MAX + 64)

static inline const struct item_kind *item_kind(const struct item *item)
{
	return &item_kinds[item->id];
}

static inline bool item_is_helper(const struct item *item)
{
	return item->id == ITEM_HELPER || item->id == ITEM_MODULE;
}

/* Its value is a prefix, or stands for some. */
static inline bool item_has_addresses(const struct item *item)
{
	return item->id == ITEM_SOURCE || item->id == ITEM_ENTRY ||
	       item->id == ITEM_POLICY_SOURCE || item->id == ITEM_POLICY_DESTINATION;
}

static inline bool item_is_host_list(const struct item *item)
{
	return item_has_addresses(item) && item->value.prefix.family == FAMILY_HOST_LIST;
}

/* In an object's JSON, "name" is the object's own. */
static inline const char *item_json_key(enum item_id id)
{
	return id == ITEM_NAME ? "names" : item_kinds[id].name;
}

static inline bool item_applies(enum item_id id, enum object_kind kind)
{
	return item_kinds[id].objects & BIT(kind);
}

/* Both return an enum item_id, or -1. */
int item_id_named(enum object_kind kind, const char *name);
int item_id_resembling(enum object_kind kind, const char *name);

void item_key(char key[ITEM_KEY_MAX], enum item_id id, const char *text);

/* A complaint starts with @owner. A flag ignores @input. Returns NULL on error. */
struct item *item_parse(enum item_id id, const char *input, const char *owner, unsigned int line,
			struct error *error);
struct item *item_hold(struct item *item);
void item_release(struct item *item);

struct reference {
	enum object_kind kind;
	const char *name;
};

#define REFERENCES_MAX 3

/* Lists the objects that an item refers to, and returns their number. */
size_t item_references(const struct item *item, struct reference references[REFERENCES_MAX]);

/* Cuts the next value out of a list, as strsep() does. Returns NULL at its end. */
char *item_next_value(enum item_id id, char **list);

#endif
