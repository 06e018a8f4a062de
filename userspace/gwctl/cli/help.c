// SPDX-License-Identifier: GPL-2.0
#include "gwctl/cli/help.h"

#include <ctype.h>

#define COLUMN_MAX 34

/* The forms of a command are itself, if it runs without a verb, and each of its verbs. */
struct form {
	const struct command *command;
	struct option_list options;
};

struct forms {
	struct form *all;
	size_t count;
};

static void print_row(int column, const char *dashes, const char *name, const char *argument,
		      const char *help)
{
	int width =
		printf("  %s%s%s%s", dashes, name, argument ? " " : "", argument ? argument : "");

	if (width > column) {
		putchar('\n');
		width = 0;
	}
	printf("%*s  %s\n", column - width, "", help);
}

/* The column after which the rows' help starts. A very long row has its help on the next line. */
static int widen(int column, const char *dashes, const char *name, const char *argument)
{
	int width =
		(int)(2 + strlen(dashes) + strlen(name) + (argument ? 1 + strlen(argument) : 0));

	return width > column && width <= COLUMN_MAX ? width : column;
}

static void print_verbs(const struct command *verbs)
{
	int column = 0;

	command_for_each(verb, verbs)
		column = widen(column, "", verb->name, verb->arguments);
	putchar('\n');
	command_for_each(verb, verbs)
		print_row(column, "", verb->name, verb->arguments, verb->summary);
}

/* A bit for each form that takes the option in this meaning. */
static unsigned int forms_taking(const struct forms *forms, const struct option_spec *option)
{
	unsigned int bits = 0;

	for (size_t i = 0; i < forms->count; i++) {
		const struct option_spec *own =
			option_list_find(&forms->all[i].options, option->name);

		if (own && streq(own->help, option->help))
			bits |= BIT(i);
	}
	return bits;
}

static void print_heading(const struct forms *forms, unsigned int bits)
{
	const char *separator = "For ";

	putchar('\n');
	if (bits == BIT(forms->count) - 1) {
		puts(forms->count > 1 ? "For all of them:" : "Options:");
		return;
	}
	for (size_t i = 0; i < forms->count; i++) {
		if (bits & BIT(i)) {
			printf("%s%s", separator, forms->all[i].command->name);
			separator = __builtin_popcount(bits >> (i + 1)) > 1 ? ", " : " and ";
		}
	}
	puts(":");
}

/* Prints the options that form @index is the first to take, under the forms that take them. */
static void print_options(const struct forms *forms, size_t index)
{
	const struct option_list *options = &forms->all[index].options;
	unsigned int heading = 0;
	int column = 0;

	for (size_t i = 0; i < options->count; i++)
		column = widen(column, "--", options->rows[i].name, options->rows[i].argument);
	for (size_t i = 0; i < options->count; i++) {
		const struct option_spec *option = &options->rows[i];
		unsigned int bits = forms_taking(forms, option);

		if (bits & (BIT(index) - 1))
			continue;
		if (bits != heading)
			print_heading(forms, bits);
		heading = bits;
		print_row(column, "--", option->name, option->argument, option->help);
	}
}

static void add_form(struct forms *forms, const struct command *command, enum object_kind kind)
{
	struct form form = { .command = command };

	option_list_add(&form.options, command->options, kind);
	*array_push(forms->all, forms->count) = form;
}

static void print_usage(const struct invocation *in)
{
	const struct command *command = in->verb;

	if (command->run)
		printf("Usage: %s%s%s%s\n", in->title, command->arguments ? " " : "",
		       command->arguments ? command->arguments : "",
		       command->options ? " [OPTION]..." : "");
	if (command->verbs)
		printf("%-6s %s VERB ...\n", command->run ? "" : "Usage:", in->title);
	if (command->description)
		printf("\n%s\n", command->description);
	else
		printf("\n%c%s.\n", toupper((unsigned char)*command->summary),
		       command->summary + 1);
	if (command->verbs)
		print_verbs(command->verbs);
}

static void print_command_help(const struct invocation *in)
{
	struct forms forms = { 0 };

	print_usage(in);
	if (in->verb->run)
		add_form(&forms, in->verb, in->command->kind);
	command_for_each(verb, in->verb->verbs)
		add_form(&forms, verb, in->command->kind);
	for (size_t i = 0; i < forms.count; i++)
		print_options(&forms, i);
	for (size_t i = 0; i < forms.count; i++)
		free(forms.all[i].options.rows);
	free(forms.all);
}

static void print_overview(const struct command *commands)
{
	puts("Usage: gwctl [OPTION]... COMMAND ...\n");
	command_for_each(command, commands)
		printf("  %-13s%s\n", command->name, command->summary);
	puts("\nEvery command takes:");
	for (const struct option_spec *option = global_options; option->name; option++)
		print_row(sizeof("  --socket PATH") - 1, "--", option->name, option->argument,
			  option->help);
	puts("\nA gateway takes two commands:\n"
	     "  gwctl zone add external --interface eno1 --masquerade\n"
	     "  gwctl zone add internal --interface eno2 --source 10.141.0.0/16\n\n"
	     "gwctl COMMAND --help says more. Exit status: 0 done, already so or yes;\n"
	     "1 refused, failed or no; 2 bad usage; 3 no daemon.");
}

void print_help(const struct invocation *in, const struct command *commands)
{
	if (in->command)
		print_command_help(in);
	else
		print_overview(commands);
}
