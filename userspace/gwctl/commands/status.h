/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_STATUS_H
#define GWNAT_GWCTL_COMMANDS_STATUS_H

#include "gwctl/cli/command.h"

extern const struct command status_commands[];

#endif
