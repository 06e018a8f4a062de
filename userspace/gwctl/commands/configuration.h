/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_CONFIGURATION_H
#define GWNAT_GWCTL_COMMANDS_CONFIGURATION_H

#include "gwctl/cli/command.h"

extern const struct command configuration_commands[];

#endif
