/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_SETTINGS_H
#define GWNAT_GWCTL_COMMANDS_SETTINGS_H

#include "gwctl/cli/command.h"

extern const struct command settings_commands[];

#endif
