/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_CLI_PARSE_H
#define GWNAT_GWCTL_CLI_PARSE_H

#include "gwctl/cli/scan.h"

/* Checks @line against its command's table, and fills in the invocation and its request. */
int parse_command_line(struct invocation *in, const struct command *commands,
		       const struct command_line *line);
/*
 * For a command that changes something only if it is given @what, and was not. It refuses the
 * options that only a change takes.
 */
int refuse_change_options(const struct invocation *in, const char *what);

#endif
