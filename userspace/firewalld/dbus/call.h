/* SPDX-License-Identifier: GPL-2.0 */
/* One call's arguments, its refusal, and the memory that lasts as long as it does. */
#ifndef GWNAT_FIREWALLD_DBUS_CALL_H
#define GWNAT_FIREWALLD_DBUS_CALL_H

#include <jansson.h>

#include "firewalld/dbus/method.h"

struct call {
	struct bridge *bridge;
	sd_bus_message *message;
	const struct method *method;
	enum interface own_interface; /* of the object that was called */
	char *name; /* of that object, if it stands for a zone or the like */
	bool permanent;
	json_t *arguments; /* those not yet taken */
	int timeout;
	char *refusal;

	/* What is released when the call ends. */
	json_t *kept;
	struct object **objects;
	size_t object_count;
};

/* @code is one of firewalld's, which decides firewall-cmd's exit status. The first counts. */
void call_note_refusal(struct call *call, const char *code, const char *format, ...) PRINTF(3, 4);
#define call_refuse(...) (call_note_refusal(__VA_ARGS__), NULL)

/* Each of these lasts until the call ends. */
json_t *call_keep(struct call *call, json_t *json);
const char *call_keep_text(struct call *call, const char *format, ...) PRINTF(2, 3);
struct object *call_keep_object(struct call *call, struct object *object);

/* Both take the next argument. */
json_t *call_take_value(struct call *call);
const char *call_take_text(struct call *call);

void call_end(struct call *call);

#endif
