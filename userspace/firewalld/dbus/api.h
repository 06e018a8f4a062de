/* SPDX-License-Identifier: GPL-2.0 */
/* The names in firewalld's API: its paths, interfaces and kinds of object. */
#ifndef GWNAT_FIREWALLD_DBUS_API_H
#define GWNAT_FIREWALLD_DBUS_API_H

#include "model/item_kinds.h"

#define BUS_NAME "org.fedoraproject.FirewallD1"
#define ROOT_PATH "/org/fedoraproject/FirewallD1"
#define CONFIG_PATH ROOT_PATH "/config"

enum interface {
	ROOT,
	ROOT_ZONE,
	ROOT_POLICY,
	ROOT_SET,
	ROOT_DIRECT,
	ROOT_LOCKDOWN,
	/* The rest act on the saved configuration. */
	CONFIG,
	CONFIG_DIRECT,
	/* These have an object for each name. */
	CONFIG_ZONE,
	CONFIG_POLICY,
	CONFIG_SERVICE,
	CONFIG_SET,
	/* Every object has these. */
	PROPERTIES,
	INTROSPECTABLE,
	INTERFACE_COUNT
};

const char *interface_name(enum interface interface);
/* Whether an object whose main interface is @own has @interface. */
bool interface_is_offered(enum interface own, enum interface interface);

/* What firewalld says of each kind of object. */
struct api_kind {
	const char *noun, *folder, *invalid, *builtin;
	enum interface interface;
	const char *argument; /* the name of one that names such an object */
	const char *tuple; /* the keys of the old form of its settings */
};

extern const struct api_kind api_kinds[OBJECT_KIND_COUNT];

#endif
