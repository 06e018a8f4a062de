/* SPDX-License-Identifier: GPL-2.0 */
/* An object's methods and signals, as XML. firewalld's Python clients take signatures from it. */
#ifndef GWNAT_FIREWALLD_DBUS_INTROSPECT_H
#define GWNAT_FIREWALLD_DBUS_INTROSPECT_H

#include "firewalld/dbus/call.h"

json_t *introspect(struct call *call);

#endif
