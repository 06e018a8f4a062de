/* SPDX-License-Identifier: GPL-2.0 */
/* The methods on direct rules and chains. */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_DIRECT_H
#define GWNAT_FIREWALLD_DBUS_METHODS_DIRECT_H

#include "firewalld/dbus/bridge.h"

void direct_add_methods(struct bridge *bridge);

#endif
