/* SPDX-License-Identifier: GPL-2.0 */
/* Which zone an interface or a source is in. */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_BINDINGS_H
#define GWNAT_FIREWALLD_DBUS_METHODS_BINDINGS_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

void bindings_add_methods(struct bridge *bridge);
/* Appends the edits that take interfaces along to a new default zone. */
void bindings_plan_default_zone(struct call *call, json_t *edits, const char *from, const char *to);

#endif
