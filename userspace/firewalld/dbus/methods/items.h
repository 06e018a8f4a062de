/* SPDX-License-Identifier: GPL-2.0 */
/* The methods that add, remove, query, get and set one field. They are made from its row. */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_ITEMS_H
#define GWNAT_FIREWALLD_DBUS_METHODS_ITEMS_H

#include "firewalld/dbus/bridge.h"

void items_add_methods(struct bridge *bridge);

#endif
