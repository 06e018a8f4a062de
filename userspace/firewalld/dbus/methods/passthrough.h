/* SPDX-License-Identifier: GPL-2.0 */
/* Passthroughs. One that adds a rule or a chain becomes a direct rule or chain like any other. */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_PASSTHROUGH_H
#define GWNAT_FIREWALLD_DBUS_METHODS_PASSTHROUGH_H

#include "firewalld/dbus/bridge.h"

void passthrough_add_methods(struct bridge *bridge);

#endif
