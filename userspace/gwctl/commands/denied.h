/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_DENIED_H
#define GWNAT_GWCTL_COMMANDS_DENIED_H

#include "gwctl/cli/command.h"

extern const struct command denied_commands[];

#endif
