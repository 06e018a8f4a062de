/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runtime direct rules that gwnat cannot compile. They are handed to iptables, as firewalld does
 * with all of them, and listed in a file under /run for the next bridge of the same boot.
 */
#ifndef GWNAT_FIREWALLD_DBUS_HANDED_H
#define GWNAT_FIREWALLD_DBUS_HANDED_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

void handed_load(struct bridge *bridge);
bool handed_has(const struct call *call, const json_t *tuple);
/* @why is gwnat's own reason for not taking it. */
bool handed_add(struct call *call, json_t *tuple, const char *why);
bool handed_remove(struct call *call, const json_t *tuple);
/* Removes them all, unless flush-on-reload is off. */
void handed_follow_reload(struct call *call);
/* Refuses, if a rule is one that somebody would expect to have been saved. */
bool handed_check_saved(struct call *call);
/* The start of a command of the family's program, which waits for iptables' lock. */
json_t *handed_command(struct call *call, const char *family);

#endif
