/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_PROPERTIES_H
#define GWNAT_FIREWALLD_DBUS_METHODS_PROPERTIES_H

#include "firewalld/dbus/bridge.h"

void properties_add_methods(struct bridge *bridge);

#endif
