// SPDX-License-Identifier: GPL-2.0
/* gwctl history and gwctl rollback */
#include "gwctl/commands/history.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/moment.h"
#include "gwctl/common/plan.h"
#include "gwctl/common/print.h"
#include "gwctl/common/report.h"

#define VERSION_MAX LONG_MAX

static const char *local_time(const json_t *version, char text[MOMENT_TEXT_MAX])
{
	struct moment moment = { 0 };

	parse_moment(json_text(version, "time"), &moment);
	return moment_text(moment.first, text);
}

static void render_list(const struct invocation *in)
{
	char time[MOMENT_TEXT_MAX];
	struct table table = { 0 };
	const json_t *version;
	size_t i;

	table_number_column(&table, "VERSION");
	table_text_column(&table, "TIME");
	table_text_column(&table, "USER");
	table_text_column(&table, "COMMAND");
	json_array_foreach(json_object_get(in->result, "versions"), i, version) {
		table_add(&table, "%lld", json_count(version, "number"));
		table_add(&table, "%s", local_time(version, time));
		table_add(&table, "%s", json_text(version, "user"));
		table_add(&table, "%s", json_text(version, "command"));
	}
	table_finish(&table);
}

static int run_list(struct invocation *in)
{
	return call_and_print(in, "history", render_list);
}

static int set_number(struct invocation *in)
{
	const char *word = argument_at(in, 0);
	unsigned long number;

	if (!word)
		return 0;
	if (!read_number(word, VERSION_MAX, &number) || !number)
		return usage_error("\"%.100s\" is not the number of a version; see gwctl history",
				   word);
	return json_object_set_new(in->request, "number", json_integer((json_int_t)number));
}

static void print_changes(const json_t *result)
{
	print_differences_of(stdout, json_object_get(result, "differences"),
			     json_count(result, "difference_count"));
}

static void render_version(const struct invocation *in)
{
	const json_t *version = in->result;
	char time[MOMENT_TEXT_MAX];

	if (option_given(in, "text")) {
		fputs(json_text(version, "text"), stdout);
		return;
	}
	printf("version  %lld\ntime     %s\nuser     %s\ncommand  %s\n\n",
	       json_count(version, "number"), local_time(version, time), json_text(version, "user"),
	       json_text(version, "command"));
	fputs(json_count(version, "difference_count") ? "Against " : "It means the same as ",
	      stdout);
	if (json_count(version, "against"))
		printf("version %lld", json_count(version, "against"));
	else
		fputs("the defaults", stdout);
	puts(json_count(version, "difference_count") ? ":" : ".");
	print_changes(version);
}

static int run_show(struct invocation *in)
{
	int status = set_number(in);

	if (!status && option_given(in, "text") && option_given(in, "against"))
		status = usage_error("--text prints one whole version; leave out --against");
	return status ? status : call_and_print(in, "history-show", render_version);
}

static void render_rollback(const struct invocation *in)
{
	if (json_object_get(in->result, "plan")) {
		printf("Back to version %lld.\n", json_count(in->result, "version"));
	} else if (json_flag(in->result, "changed")) {
		printf("Back to version %lld%c\n", json_count(in->result, "version"),
		       json_count(in->result, "difference_count") ? ':' : '.');
		print_changes(in->result);
	}
	render_change(in);
}

static int run_rollback(struct invocation *in)
{
	int status = set_number(in);

	return status ? status : call_and_print(in, "rollback", render_rollback);
}

static const struct option_spec list_options[] = {
	{ "last", "COUNT", "only the newest versions", .key = "last", .type = OPTION_NUMBER,
	  .max = INT_MAX },
	{ 0 },
};

static const struct option_spec show_options[] = {
	{ "against", "N", "compare it with this version, in place of the one before",
	  .key = "against", .type = OPTION_NUMBER, .max = INT_MAX },
	{ "text", NULL, "print its whole file", .key = "text" },
	{ 0 },
};

static const struct command verbs[] = {
	{
		.name = "show",
		.arguments = "[N]",
		.max_arguments = 1,
		.summary = "what a version changed; by default the newest",
		.options = show_options,
		.run = run_show,
	},
	{ 0 },
};

const struct command history_commands[] = {
	{
		.name = "history",
		.summary = "who saved which change, and when",
		.description =
			"Lists the versions of the saved configuration, oldest first, each with who made it,\n"
			"when, and the command. Changes with --runtime or --timeout make no version.",
		.options = list_options,
		.verbs = verbs,
		.run = run_list,
	},
	{
		.name = "rollback",
		.arguments = "[N]",
		.max_arguments = 1,
		.summary = "go back to an earlier version",
		.description =
			"Makes version N the whole configuration, as gwctl apply would. By default that is the\n"
			"one before the present. A rollback is a new version, so a second one undoes the first.",
		.options = change_options,
		.run = run_rollback,
	},
	{ 0 },
};
