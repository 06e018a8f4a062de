/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_TOP_H
#define GWNAT_GWCTL_COMMANDS_TOP_H

#include "gwctl/cli/command.h"

extern const struct command top_commands[];

#endif
