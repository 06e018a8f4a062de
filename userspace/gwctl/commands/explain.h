/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_EXPLAIN_H
#define GWNAT_GWCTL_COMMANDS_EXPLAIN_H

#include "gwctl/cli/command.h"

extern const struct command explain_commands[];

#endif
