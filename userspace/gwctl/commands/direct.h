/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_DIRECT_H
#define GWNAT_GWCTL_COMMANDS_DIRECT_H

#include "gwctl/cli/command.h"

extern const struct command direct_commands[];

#endif
