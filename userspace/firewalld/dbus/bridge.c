// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/bridge.h"

#include "base/log.h"
#include "config/parse.h"
#include "firewalld/dbus/wire.h"

void bridge_init(struct bridge *bridge)
{
	bridge->stock = config_stock();
	bridge->managed = json_object();
	bridge->defaulted = json_object();
	bridge->handed = json_array();
	bridge->edited = json_object();
	for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		bridge->numbers[kind] = json_object();
	/* A path that a client kept from an earlier bridge must not lead to another object. */
	bridge->next_number = clock_usec(CLOCK_BOOTTIME);
}

void bridge_uninit(struct bridge *bridge)
{
	json_decref(bridge->managed);
	json_decref(bridge->defaulted);
	json_decref(bridge->handed);
	json_decref(bridge->edited);
	for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++)
		json_decref(bridge->numbers[kind]);
	model_free(bridge->stock);
}

void bridge_emit(struct bridge *bridge, const char *path, enum interface interface,
		 const char *name, const char *signature, json_t *values)
{
	sd_bus_message *message = NULL;

	if (sd_bus_message_new_signal(bridge->bus, &message, path, interface_name(interface),
				      name) < 0 ||
	    wire_write(message, signature, values) < 0 || sd_bus_send(NULL, message, NULL) < 0)
		log_warning("cannot send the signal %s", name);
	sd_bus_message_unref(message);
	json_decref(values);
}
