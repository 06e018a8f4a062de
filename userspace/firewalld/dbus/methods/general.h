/* SPDX-License-Identifier: GPL-2.0 */
/* The methods on the firewall as a whole, and on what is built into it. */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_GENERAL_H
#define GWNAT_FIREWALLD_DBUS_METHODS_GENERAL_H

#include "firewalld/dbus/bridge.h"

void general_add_methods(struct bridge *bridge);

#endif
