/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_ROUTES_H
#define GWNAT_GWCTL_COMMANDS_ROUTES_H

#include "gwctl/cli/command.h"

extern const struct command route_commands[];

#endif
