/* SPDX-License-Identifier: GPL-2.0 */
/* The tables that describe commands and their options. Parsing, help and completion read them. */
#ifndef GWNAT_GWCTL_CLI_COMMAND_H
#define GWNAT_GWCTL_CLI_COMMAND_H

#include <limits.h>

#include "model/item_kinds.h"

enum option_type {
	OPTION_FLAG,
	OPTION_TEXT, /* may be given once */
	OPTION_LIST, /* may repeat */
	OPTION_NUMBER, /* from 1 to .max */
	OPTION_DURATION,
	OPTION_ITEM, /* goes into the request's "items" */
	OPTION_ENTRY_FILE, /* names a file of a set's entries or names, which go there too */
};

struct option_spec {
	const char *name;
	/* NULL if it takes no value. Completion reads it too: see cli/complete.c. */
	const char *argument;
	const char *help;
	const char *key; /* the request gets the value under this key, if there is one */
	const char *needs; /* another option, without which this one is bad usage */
	unsigned long max;
	const struct item_kind *item;
	enum option_type type;
};

/* Rows that many tables have. ITEM_OPTIONS stands for every item of the command's kind. */
/* clang-format off */
#define ITEM_OPTIONS { "ITEM", .type = OPTION_ITEM }
#define SCOPE_OPTIONS \
	{ "runtime", NULL, "the running configuration only", .key = "runtime" }, \
	{ "permanent", NULL, "the saved configuration only", .key = "permanent" }
#define CHECK_OPTION \
	{ "check", NULL, "say what would happen, and change nothing", .key = "check" }
#define REVERT_AFTER_OPTION \
	{ "revert-after", "TIME", "take it back, unless gwctl confirm follows in that time", \
	  .key = "revert_after", .type = OPTION_DURATION }
#define CHANGE_OPTIONS \
	SCOPE_OPTIONS, CHECK_OPTION, \
	{ "timeout", "TIME", "the running configuration only, for a time such as 10m", \
	  .key = "timeout", .type = OPTION_DURATION }, \
	REVERT_AFTER_OPTION
/* clang-format on */

/* Whole tables, for the commands that take nothing else. */
extern const struct option_spec scope_options[], change_options[], item_change_options[];
/* Every command takes these. */
extern const struct option_spec global_options[];

#define ANY_NUMBER UINT_MAX

struct invocation;

/* A command, or one of its verbs. Each array ends with a row that has no name. */
struct command {
	const char *name;
	const char *alias;
	const char *arguments; /* as help shows them. Completion reads them too */
	const char *summary; /* its line in a list */
	const char *description; /* for its own help */
	const struct option_spec *options;
	const struct command *verbs;
	/* Returns an exit status. NULL if the command needs a verb. */
	int (*run)(struct invocation *in);
	unsigned int max_arguments;
	enum object_kind kind; /* whose names and items it and its verbs take */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): @row is declared here */
#define command_for_each(row, array) \
	for (const struct command *row = (array); (row) && (row)->name; (row)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL if there is none. */
const struct command *command_find(const struct command *commands, const char *name);

/* Tables of options joined, with ITEM_OPTIONS expanded. The caller frees .rows. */
struct option_list {
	struct option_spec *rows;
	size_t count;
};

void option_list_add(struct option_list *list, const struct option_spec *table,
		     enum object_kind kind);
/* @name ends at '=', if it has one. NULL if there is no such option. */
const struct option_spec *option_list_find(const struct option_list *list, const char *name);

#endif
