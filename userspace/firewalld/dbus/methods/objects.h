/* SPDX-License-Identifier: GPL-2.0 */
/* The methods on whole zones, policies, services and sets. */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_OBJECTS_H
#define GWNAT_FIREWALLD_DBUS_METHODS_OBJECTS_H

#include "firewalld/dbus/bridge.h"

void objects_add_methods(struct bridge *bridge);

#endif
