/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_GRANTS_H
#define GWNAT_GWCTL_COMMANDS_GRANTS_H

#include "gwctl/cli/command.h"

extern const struct command grant_commands[];

#endif
