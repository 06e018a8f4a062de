/* SPDX-License-Identifier: GPL-2.0 */
/* D-Bus values as JSON: a structure is an array, and a variant is what it holds. */
#ifndef GWNAT_FIREWALLD_DBUS_WIRE_H
#define GWNAT_FIREWALLD_DBUS_WIRE_H

#include <systemd/sd-bus.h>
#include <jansson.h>

#include "base/util.h"

/* Both return a negative errno on failure. */
int wire_read(sd_bus_message *message, json_t *values);
int wire_write(sd_bus_message *message, const char *signature, const json_t *values);
/* The length of the first complete type. */
size_t wire_type_length(const char *signature);

static inline const char *wire_text_at(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index));
}

#endif
