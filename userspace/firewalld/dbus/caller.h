/* SPDX-License-Identifier: GPL-2.0 */
/* Who is behind a call, for gwnatd's history. */
#ifndef GWNAT_FIREWALLD_DBUS_CALLER_H
#define GWNAT_FIREWALLD_DBUS_CALLER_H

#include "firewalld/dbus/call.h"

/* The "origin" for @request, which the call keeps; or NULL if that saves nothing. */
json_t *caller_origin(struct call *call, const json_t *request);

#endif
