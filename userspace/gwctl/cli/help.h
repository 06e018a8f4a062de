/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_CLI_HELP_H
#define GWNAT_GWCTL_CLI_HELP_H

#include "gwctl/cli/invocation.h"

/* Describes the invocation's verb or command; without one, it lists @commands. */
void print_help(const struct invocation *in, const struct command *commands);

#endif
