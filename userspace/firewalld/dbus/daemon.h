/* SPDX-License-Identifier: GPL-2.0 */
/* The configuration as firewalld would have it: gwnatd's, laid over what packages install. */
#ifndef GWNAT_FIREWALLD_DBUS_DAEMON_H
#define GWNAT_FIREWALLD_DBUS_DAEMON_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

/* Each of these reads the running configuration or the saved one, as the call says. */

/* Uses @request up, and returns the result. A refusal's code is @fault, unless one fits better. */
json_t *daemon_request(struct call *call, const char *fault, json_t *request);
/* NULL, without a refusal, if there is none. */
struct object *daemon_find(struct call *call, enum object_kind kind, const char *name);
/* The same, but a missing one is refused. */
struct object *daemon_load(struct call *call, enum object_kind kind, const char *name);
/* The object that was called, or else the one that the next argument names. */
struct object *daemon_load_subject(struct call *call);
/* As gwnat or another package ships it, or NULL. */
struct object *daemon_find_original(struct call *call, enum object_kind kind, const char *name);
/* The same, as clients are shown it. */
struct object *daemon_find_shipped(struct call *call, enum object_kind kind, const char *name);
bool daemon_has(struct call *call, enum object_kind kind, const char *name);
/* The objects as gwnatd lists them. */
json_t *daemon_list(struct call *call, enum object_kind kind);
/* Their names and those that packages install, sorted. */
json_t *daemon_list_names(struct call *call, enum object_kind kind);
const char *daemon_setting(struct call *call, enum item_id id);
/* The zone that has the item; "" if none has, and NULL after a refusal. */
const char *daemon_zone_of(struct call *call, const struct item *item);

#endif
