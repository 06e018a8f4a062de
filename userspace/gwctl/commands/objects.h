/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_OBJECTS_H
#define GWNAT_GWCTL_COMMANDS_OBJECTS_H

#include "gwctl/cli/invocation.h"

extern const struct command object_commands[];

/* These also serve the kinds that have one object, whose verbs take no name. */
/* The verb's name, "add" or "remove", is the request's command. */
int run_change_items(struct invocation *in);
int run_show(struct invocation *in);

#endif
