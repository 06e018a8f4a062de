/* SPDX-License-Identifier: GPL-2.0 */
/* The keys of firewalld's settings, and their values in gwnat's words. */
#ifndef GWNAT_FIREWALLD_DBUS_FIELDS_H
#define GWNAT_FIREWALLD_DBUS_FIELDS_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

/* One key of firewalld's settings. */
struct field {
	const char *key, *noun, *plural;
	const char *signature; /* of one value */
	const char *fault; /* the code for a bad one */
	enum item_id id;
	unsigned int kinds;
	/* Both are optional. A refusal is NULL; so is a value that firewalld has no form for. */
	const char *(*to_text)(struct call *call, const struct field *field, const json_t *value);
	json_t *(*to_value)(const struct item *item, enum object_kind kind);
	const char *parts, *whole; /* names of arguments: for one value, and for all of them */
};

/* It ends with a row that has no key. */
extern const struct field field_table[];

/* The caller releases it. */
struct item *field_item(struct call *call, const struct field *field, const json_t *value);
/* A list, a flag or a single value, as the field has it. */
json_t *field_get(struct call *call, const struct field *field, const struct object *object);
bool field_set(struct call *call, const struct field *field, struct object *object, json_t *value);
/* The next arguments as one value of the field. */
json_t *field_take(struct call *call);

#endif
