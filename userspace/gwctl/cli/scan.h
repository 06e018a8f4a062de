/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells commands, options, values and arguments apart. It finds no fault, so that help and
 * completion work on a line that is wrong or unfinished. Unlike getopt_long(), it never matches
 * an option by its prefix.
 */
#ifndef GWNAT_GWCTL_CLI_SCAN_H
#define GWNAT_GWCTL_CLI_SCAN_H

#include "gwctl/cli/invocation.h"

/* An option with its value, or an argument. */
struct token {
	const char *word;
	const char *value; /* after '=', or the next word; NULL if there is none */
	bool is_option;
	bool is_misplaced; /* it stands before the command, and is not a global option */
	bool value_is_next_word;
};

struct command_line {
	struct token *tokens; /* without the command and its verb */
	size_t count, argument_count;
	const char *last_argument; /* NULL if there is none */
	struct option_list options; /* those that the command or verb takes, and the global ones */
	bool wants_help, wants_version;
};

/* Sets the invocation's .command, .verb and .title, as far as @words name them. */
void command_line_scan(struct command_line *line, struct invocation *in,
		       const struct command *commands, char *const *words, size_t count);
void command_line_free(struct command_line *line);
/* What an option's token stands for, or NULL. */
const struct option_spec *command_line_option(const struct command_line *line,
					      const struct token *token);

#endif
