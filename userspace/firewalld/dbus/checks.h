/* SPDX-License-Identifier: GPL-2.0 */
/* What firewalld refuses and gwnatd would take. What gwctl put there before stops no change. */
#ifndef GWNAT_FIREWALLD_DBUS_CHECKS_H
#define GWNAT_FIREWALLD_DBUS_CHECKS_H

#include "firewalld/dbus/call.h"

/* In each of these, the old object may be NULL. */
bool object_lacks(const struct object *object, const struct item *item);
bool check_change(struct call *call, const struct object *old, const struct object *next);

/* Whether each object that the item names exists. */
bool check_references(struct call *call, const struct item *item);

#endif
