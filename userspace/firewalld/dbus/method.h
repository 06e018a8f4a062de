/* SPDX-License-Identifier: GPL-2.0 */
/* The methods that the bridge offers. Arguments and answers pass as JSON. */
#ifndef GWNAT_FIREWALLD_DBUS_METHOD_H
#define GWNAT_FIREWALLD_DBUS_METHOD_H

#include <jansson.h>

#include "firewalld/dbus/bridge.h"

struct field;
struct call;
/* Returns the answer, which the call keeps; DONE if there is none; or NULL after call_refuse(). */
typedef json_t *handler_fn(struct call *call);
#define DONE json_null()

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the tables */
struct method {
	enum interface interface;
	const char *name, *in, *out;
	handler_fn *handle; /* NULL for a signal */
	enum object_kind kind; /* that it is about */
	const struct field *field;
	const char *arguments; /* their names, with spaces between */
	char *key;
};

void methods_add(struct bridge *bridge, const struct method *methods, size_t count);
#define METHODS_ADD(bridge, table) methods_add(bridge, table, ARRAY_SIZE(table))
/* Offers each method on both direct interfaces, the running one and the saved one. */
void methods_add_direct(struct bridge *bridge, const struct method *methods, size_t count,
			const char *arguments);
/* Lists a signal in the introspection. */
void signal_add(struct bridge *bridge, enum interface interface, const char *name,
		const char *signature, const char *arguments);
void methods_clear(struct bridge *bridge);

#endif
