/* SPDX-License-Identifier: GPL-2.0 */
/* Docker sends all its iptables commands to whoever has firewalld's name. */
#ifndef GWNAT_FIREWALLD_DBUS_DOCKER_H
#define GWNAT_FIREWALLD_DBUS_DOCKER_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

bool docker_is_caller(const struct call *call);
/* Whether iptables' arguments make FORWARD drop by default, which no zone could overrule. */
bool docker_closes_forward(const json_t *words);
/* Takes out of a new object of Docker's what would open its containers to everybody. */
void docker_narrow(struct object *object);
/*
 * Withdraws the refusal of a call about Docker's zone, over which it would not start. Its bridge then
 * stays where it is: in the administrator's zone, or in none.
 */
bool docker_excuse(struct call *call);

#endif
