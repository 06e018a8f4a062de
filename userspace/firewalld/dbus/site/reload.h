/* SPDX-License-Identifier: GPL-2.0 */
/* A reload: gwnat.conf, with what has changed in /etc/firewalld since the last one, in one step. */
#ifndef GWNAT_FIREWALLD_DBUS_SITE_RELOAD_H
#define GWNAT_FIREWALLD_DBUS_SITE_RELOAD_H

#include "firewalld/dbus/call.h"

enum reload_mode {
	RELOAD,
	RELOAD_CHECK, /* changes nothing */
	RELOAD_IF_CHANGED, /* keeps the runtime changes, unless a file makes a difference */
};

bool site_reload(struct call *call, enum reload_mode mode);

#endif
