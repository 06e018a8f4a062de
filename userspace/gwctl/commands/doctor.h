/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMANDS_DOCTOR_H
#define GWNAT_GWCTL_COMMANDS_DOCTOR_H

#include "gwctl/cli/command.h"

extern const struct command doctor_commands[];

#endif
