/* SPDX-License-Identifier: GPL-2.0 */
/* The bus paths of saved objects. Each ends in a number, which a renamed object keeps. */
#ifndef GWNAT_FIREWALLD_DBUS_PATHS_H
#define GWNAT_FIREWALLD_DBUS_PATHS_H

#include "firewalld/dbus/call.h"

const char *path_of_object(struct call *call, enum object_kind kind, const char *name);
void path_follow_rename(struct bridge *bridge, enum object_kind kind, const char *from,
			const char *to);
/* Fills in the call's .own_interface and .name. False if the path leads nowhere. */
bool path_locate(struct call *call, const char *path);

#endif
