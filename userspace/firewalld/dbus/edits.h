/* SPDX-License-Identifier: GPL-2.0 */
/* Changes, as the edits that gwnatd makes in one step. */
#ifndef GWNAT_FIREWALLD_DBUS_EDITS_H
#define GWNAT_FIREWALLD_DBUS_EDITS_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

/* Appends the edits that turn one form of an object into another. Either may be NULL. */
bool edits_plan(struct call *call, json_t *edits, const struct object *old,
		const struct object *next);
/* Sends them as one change. @fault is as for daemon_request(). */
json_t *edits_commit(struct call *call, const char *fault, json_t *edits);
/* Checks, plans and commits the change of one object, and sends its signal. */
json_t *edits_store(struct call *call, const struct object *old, const struct object *next);

#endif
