/* SPDX-License-Identifier: GPL-2.0 */
/* Names of ports and protocols, which firewalld looks up and gwnatd does not. */
#ifndef GWNAT_FIREWALLD_DBUS_RESOLVE_H
#define GWNAT_FIREWALLD_DBUS_RESOLVE_H

#include "firewalld/dbus/call.h"

/* A port or a range in numbers, or NULL after a refusal. */
const char *resolve_ports(struct call *call, const char *ports, const char *protocol);
const char *resolve_protocol(struct call *call, const char *protocol);

#endif
