/* SPDX-License-Identifier: GPL-2.0 */
/* gwctl --complete WORD..., which the shell's completion calls. */
#ifndef GWNAT_GWCTL_CLI_COMPLETE_H
#define GWNAT_GWCTL_CLI_COMPLETE_H

#include "gwctl/cli/invocation.h"

/*
 * Prints what the last of @words could become. The first line is "files" if the shell should
 * offer file names. Otherwise it is "words", and each further line is one.
 */
void print_completions(struct invocation *in, const struct command *commands, char *const *words,
		       size_t count);

#endif
