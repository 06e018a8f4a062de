/* SPDX-License-Identifier: GPL-2.0 */
/* From a message to its method, for a caller who may. */
#ifndef GWNAT_FIREWALLD_DBUS_DISPATCH_H
#define GWNAT_FIREWALLD_DBUS_DISPATCH_H

#include "firewalld/dbus/bridge.h"

/* Adds every method, and listens for calls. Returns a negative errno on failure. */
int dispatch_open(struct bridge *bridge);

#endif
