/* SPDX-License-Identifier: GPL-2.0 */
/* What lasts from one call to the next. */
#ifndef GWNAT_FIREWALLD_DBUS_BRIDGE_H
#define GWNAT_FIREWALLD_DBUS_BRIDGE_H

#include <systemd/sd-bus.h>
#include <jansson.h>
#include <sys/un.h>

#include "firewalld/dbus/api.h"
#include "model/model.h"

struct bridge {
	sd_bus *bus;
	struct sockaddr_un daemon;
	struct model *stock;
	struct dict methods; /* struct method, by .key */
	json_t *numbers[OBJECT_KIND_COUNT]; /* that end the objects' paths, by name */
	uint64_t next_number;
	json_t *edited; /* the titles of the saved objects that clients have changed, as keys */
	json_t *handed; /* the direct rules that iptables has, as tuples, in their order */
	bool files_failed; /* those of /etc/firewalld could not be taken in at the start */
	/* Runtime bindings, as the zone by the interface. */
	json_t *managed; /* those that NetworkManager made */
	json_t *defaulted; /* those made without naming a zone, which follow the default */
};

void bridge_init(struct bridge *bridge);
void bridge_uninit(struct bridge *bridge);

/* Sends a signal. Uses @values up. */
void bridge_emit(struct bridge *bridge, const char *path, enum interface interface,
		 const char *name, const char *signature, json_t *values);

#endif
