/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_HISTORY_H
#define GWNAT_GWCTL_COMMANDS_HISTORY_H

#include "gwctl/cli/command.h"

extern const struct command history_commands[];

#endif
