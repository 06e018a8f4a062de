/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_HA_H
#define GWNAT_GWCTL_COMMANDS_HA_H

#include "gwctl/cli/command.h"

extern const struct command ha_commands[];

#endif
