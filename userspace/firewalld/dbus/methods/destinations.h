/* SPDX-License-Identifier: GPL-2.0 */
/* The methods on a saved service's destinations, of which firewalld has one for each family. */
#ifndef GWNAT_FIREWALLD_DBUS_METHODS_DESTINATIONS_H
#define GWNAT_FIREWALLD_DBUS_METHODS_DESTINATIONS_H

#include "firewalld/dbus/bridge.h"

void destinations_add_methods(struct bridge *bridge);

#endif
