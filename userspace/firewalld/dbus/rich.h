/* SPDX-License-Identifier: GPL-2.0 */
/* A rich rule as firewalld prints it: the parts in order, with their values as they were typed. */
#ifndef GWNAT_FIREWALLD_DBUS_RICH_H
#define GWNAT_FIREWALLD_DBUS_RICH_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

struct field;

const char *rich_to_text(struct call *call, const struct field *field, const json_t *value);
json_t *rich_to_value(const struct item *item, enum object_kind kind);

#endif
