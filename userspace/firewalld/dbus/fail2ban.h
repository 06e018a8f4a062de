/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With ipsettype=firewalld, fail2ban makes and deletes its set with options that firewall-cmd
 * itself rejects, so those calls never arrive. The set comes and goes with its rule instead.
 */
#ifndef GWNAT_FIREWALLD_DBUS_FAIL2BAN_H
#define GWNAT_FIREWALLD_DBUS_FAIL2BAN_H

#include "firewalld/dbus/call.h"

#define FAIL2BAN_PREFIX "f2b-"

/* Both do nothing for a set of another name. */
void fail2ban_make_set(struct call *call, const char *name, int family);
void fail2ban_drop_set(struct call *call, const char *name);

#endif
