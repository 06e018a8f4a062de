/* SPDX-License-Identifier: GPL-2.0 */
/* The direct rules and chains as one list, whether gwnatd has them or iptables does. */
#ifndef GWNAT_FIREWALLD_DBUS_DIRECT_RULES_H
#define GWNAT_FIREWALLD_DBUS_DIRECT_RULES_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

/* Every rule, or every chain, as a tuple. NULL after a refusal. */
json_t *direct_tuples(struct call *call, enum item_id id);
bool direct_has(struct call *call, const json_t *tuple);
/* Adds or removes one, and sends its signal. */
bool direct_edit(struct call *call, json_t *tuple, bool adding);
/* Removes each rule that is among @tuples. */
bool direct_remove_rules(struct call *call, const json_t *tuples);

#endif
