/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_CHECK_H
#define GWNAT_GWCTL_COMMANDS_CHECK_H

#include "gwctl/cli/command.h"

extern const struct command check_commands[];

#endif
