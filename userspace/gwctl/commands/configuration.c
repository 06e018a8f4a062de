// SPDX-License-Identifier: GPL-2.0
/* Commands about the configuration as a whole. */
#include "gwctl/commands/configuration.h"

#include "base/json.h"
#include "gwctl/cli/call.h"
#include "gwctl/common/input.h"
#include "gwctl/common/plan.h"
#include "gwctl/common/report.h"

/* For a command that has the name of its request, and takes only options. */
static int run_plain_change(struct invocation *in)
{
	return call_change(in, in->command->name);
}

static int run_apply(struct invocation *in)
{
	const char *path = argument_at(in, 0);
	char *text;
	int status;

	if (!path)
		return usage_error("name the file to apply, or - for standard input");
	text = read_input(path);
	if (!text)
		return EXIT_REFUSED;
	json_object_set_new(in->request, "file", json_string(path));
	if (json_object_set_new(in->request, "text", json_string(text)))
		status = failure("%s is not UTF-8 text; save it as UTF-8", path);
	else
		status = call_change(in, "apply");
	free(text);
	return status;
}

static void render_export(const struct invocation *in)
{
	fputs(json_text(in->result, "text"), stdout);
}

static int run_export(struct invocation *in)
{
	return call_and_print(in, "export", render_export);
}

static bool print_differences(const json_t *result, const char *key, const char *heading)
{
	const json_t *list = json_object_get(result, key);

	if (json_array_size(list))
		puts(heading);
	print_differences_of(stdout, list, 0);
	return json_array_size(list);
}

static void render_diff(const struct invocation *in)
{
	const json_t *result = in->result;
	bool unsaved = print_differences(result, "running",
					 "Not saved (gwctl save keeps all but timeouts):");
	bool unconfirmed = print_differences(result, "unconfirmed",
					     "Not confirmed (gwctl confirm keeps this):");

	if (*json_text(result, "file_error"))
		printf("The file cannot be loaded:\n%s\n", json_text(result, "file_error"));
	else if (print_differences(result, "file", "Edited in the file (gwctl reload loads this):"))
		return;
	else if (json_flag(result, "file_edited"))
		puts("The file was edited, but means the same; gwctl reload loads it.");
	else if (!unsaved && !unconfirmed)
		puts("no differences");
}

static int run_diff(struct invocation *in)
{
	return call_and_print(in, "diff", render_diff);
}

static const struct option_spec save_options[] = { CHECK_OPTION, REVERT_AFTER_OPTION, { 0 } };
static const struct option_spec confirm_options[] = { CHECK_OPTION, { 0 } };

const struct command configuration_commands[] = {
	{
		.name = "reload",
		.summary = "read the configuration file again",
		.description =
			"Makes the configuration file the running configuration, which ends --runtime changes.\n"
			"Changes with --timeout last their time. A file with an error changes nothing.",
		.options = change_options,
		.run = run_plain_change,
	},
	{
		.name = "apply",
		.arguments = "FILE",
		.max_arguments = 1,
		.summary = "make a file the whole configuration",
		.description =
			"Makes FILE, with its comments, the whole configuration: what it lacks is closed.\n"
			"A file with an error changes nothing. The name - stands for standard input.",
		.options = change_options,
		.run = run_apply,
	},
	{
		.name = "export",
		.summary = "print the configuration as a file",
		.description =
			"Prints the saved configuration, or the running one, as a file for gwctl apply.",
		.options = scope_options,
		.run = run_export,
	},
	{
		.name = "save",
		.summary = "write the running configuration to the file",
		.description =
			"Writes the running configuration to the file, apart from changes with --timeout.",
		.options = save_options,
		.run = run_plain_change,
	},
	{
		.name = "diff",
		.summary = "what is not saved, confirmed or loaded",
		.description =
			"Shows what is running but not saved, what is not confirmed, and what was edited in\n"
			"the file but not loaded.",
		.run = run_diff,
	},
	{
		.name = "confirm",
		.summary = "keep the changes made with --revert-after",
		.description =
			"Keeps the changes made with --revert-after, and saves them.\n"
			"Confirm from a new login: one that is open outlives a rule that shuts new ones out.",
		.options = confirm_options,
		.run = run_plain_change,
	},
	{
		.name = "revert",
		.summary = "take them back now",
		.description =
			"Takes back the changes made with --revert-after, without waiting for their time.",
		.options = confirm_options,
		.run = run_plain_change,
	},
	{ 0 },
};
