// SPDX-License-Identifier: GPL-2.0
/* Commands about the configuration as a whole. */
#include "control/protocol.h"
#include "gwctl/gwctl.h"

int run_plain_change(struct invocation *in)
{
	return call_change(in, in->command->name);
}

void help_reload(const struct command *command)
{
	puts("Usage: gwctl reload\n\n"
	     "Makes the configuration file the running configuration, which ends --runtime changes.\n"
	     "A file with an error changes nothing.");
	print_change_options();
}

void help_save(const struct command *command)
{
	puts("Usage: gwctl save [--check] [--revert-after TIME]\n\n"
	     "Writes the running configuration to the file, apart from changes with --timeout.");
}

void help_confirm(const struct command *command)
{
	puts("Usage: gwctl confirm\n"
	     "       gwctl revert\n\n"
	     "Keeps the changes made with --revert-after and saves them, or takes them back now.\n"
	     "Confirm from a new login: one that is open outlives a rule that shuts new ones out.");
}

int run_apply(struct invocation *in)
{
	const char *path;
	char *text;
	int status;

	while (take_scope_option(in, true))
		continue;
	path = take_word(in);
	if (!path)
		return usage_error("name the file to apply, or - for standard input");
	text = read_input(path);
	if (!text)
		return EXIT_REFUSED;
	json_object_set_new(in->request, "file", json_string(path));
	if (json_object_set_new(in->request, "text", json_string(text))) {
		fprintf(stderr, "gwctl: %s is not UTF-8 text; save it as UTF-8\n", path);
		status = EXIT_REFUSED;
	} else {
		status = call_change(in, "apply");
	}
	free(text);
	return status;
}

void help_apply(const struct command *command)
{
	puts("Usage: gwctl apply FILE\n\n"
	     "Makes FILE, with its comments, the whole configuration: what it lacks is closed.\n"
	     "A file with an error changes nothing. The name - stands for standard input.");
	print_change_options();
}

static void render_export(const struct invocation *in)
{
	fputs(json_text(in->result, "text"), stdout);
}

int run_export(struct invocation *in)
{
	while (take_scope_option(in, false))
		continue;
	return call_and_print(in, "export", 0, render_export);
}

void help_export(const struct command *command)
{
	puts("Usage: gwctl export [--runtime]\n\n"
	     "Prints the saved configuration, or the running one, as a file for gwctl apply.");
}

static void print_word(const char *before, const char *word)
{
	if (*word)
		printf("%s%s", before, word);
}

void print_difference(const json_t *difference)
{
	printf("%c %s", streq(json_text(difference, "change"), "add") ? '+' : '-',
	       json_text(difference, "kind"));
	print_word(" ", json_text(difference, "name"));
	print_word(": ", json_text(difference, "item"));
	print_word(" ", json_text(difference, "value"));
	print_word(", in place of ", json_text(difference, "was"));
}

static bool print_differences(const json_t *result, const char *key, const char *heading)
{
	const json_t *list = json_object_get(result, key), *difference;
	size_t i;

	json_array_foreach(list, i, difference) {
		if (!i)
			puts(heading);
		fputs("  ", stdout);
		print_difference(difference);
		putchar('\n');
	}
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

int run_diff(struct invocation *in)
{
	return call_and_print(in, "diff", 0, render_diff);
}

void help_diff(const struct command *command)
{
	puts("Usage: gwctl diff\n\n"
	     "Shows what is running but not saved, what is not confirmed, and what was edited in\n"
	     "the file but not loaded.");
}
