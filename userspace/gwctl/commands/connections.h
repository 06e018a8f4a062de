/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_CONNECTIONS_H
#define GWNAT_GWCTL_COMMANDS_CONNECTIONS_H

#include "gwctl/cli/command.h"

extern const struct command connections_commands[];

#endif
