/* SPDX-License-Identifier: GPL-2.0 */
/* A direct rule or chain on the bus: family, table, chain and, for a rule, its priority and words. */
#ifndef GWNAT_FIREWALLD_DBUS_TUPLE_H
#define GWNAT_FIREWALLD_DBUS_TUPLE_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

#define PLACE_PARTS 3
/* A passthrough's -I goes before the rules that are there, and its -A after them. */
#define PASSTHROUGH_PRIORITY 1000000

/* What these return lasts as long as the call. */
json_t *tuple_of_item(struct call *call, const struct item *item);
/* NULL, without a refusal, if gwnat could not have it. */
struct item *tuple_to_item(struct call *call, const json_t *tuple, struct error *error);
const char *tuple_text(struct call *call, const json_t *tuple);

/* Refuses a family or a table that does not exist. */
const char *tuple_check_place(struct call *call, const json_t *tuple);
bool tuple_begins_with(const json_t *tuple, const json_t *start);

static inline json_int_t tuple_priority(const json_t *tuple)
{
	return json_integer_value(json_array_get(tuple, PLACE_PARTS));
}

#endif
