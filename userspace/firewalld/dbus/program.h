/* SPDX-License-Identifier: GPL-2.0 */
/* Runs another program, without a shell, and waits for it. */
#ifndef GWNAT_FIREWALLD_DBUS_PROGRAM_H
#define GWNAT_FIREWALLD_DBUS_PROGRAM_H

#include <jansson.h>

#include "firewalld/dbus/call.h"

/* Returns whether it succeeded. *@output is what it printed, or why it could not be run. */
bool program_run(struct call *call, const json_t *words, const char **output);

#endif
