/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_SETUP_H
#define GWNAT_GWCTL_COMMANDS_SETUP_H

#include "gwctl/cli/command.h"

extern const struct command setup_commands[];

#endif
