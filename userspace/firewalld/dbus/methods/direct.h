/* SPDX-License-Identifier: GPL-2.0 */
/* Direct rules and chains. One is a tuple: family, table, chain and, for a rule, its number and words. */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_DIRECT_H
#define GWNAT_FIREWALLD_DBUS_METHODS_DIRECT_H

#include "firewalld/dbus/bridge.h"

void direct_add_methods(struct bridge *bridge);

#endif
