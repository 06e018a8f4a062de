/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_COUNTERS_H
#define GWNAT_GWCTL_COMMANDS_COUNTERS_H

#include "gwctl/cli/command.h"

extern const struct command counters_commands[];

#endif
