/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_IMPORT_H
#define GWNAT_GWCTL_COMMANDS_IMPORT_H

#include "gwctl/cli/command.h"

extern const struct command import_commands[];

#endif
