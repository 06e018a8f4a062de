/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_WHO_H
#define GWNAT_GWCTL_COMMANDS_WHO_H

#include "gwctl/cli/command.h"

extern const struct command who_commands[];

#endif
