/* SPDX-License-Identifier: GPL-2.0 */
/* A whole object, in the forms in which clients get it, change it and put it back. */
#ifndef GWNAT_FIREWALLD_DBUS_SETTINGS_H
#define GWNAT_FIREWALLD_DBUS_SETTINGS_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

/* A dictionary, or the older tuple, as @signature says. */
json_t *settings_get(struct call *call, const struct object *object, const char *signature);
bool settings_put(struct call *call, struct object *object, json_t *settings);
/* How long a set keeps its entries; 0 for ever. */
int settings_entry_timeout(const struct object *set);

#endif
