/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_BLOCKS_H
#define GWNAT_GWCTL_COMMANDS_BLOCKS_H

#include "gwctl/cli/command.h"

extern const struct command block_commands[];

#endif
