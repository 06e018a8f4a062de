// SPDX-License-Identifier: GPL-2.0
/* The command line. Unlike getopt_long(), this never matches an option by its prefix. */
#include "gwctl/gwctl.h"

int usage_error(const char *format, ...)
{
	va_list arguments;

	fputs("gwctl: ", stderr);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	return EXIT_USAGE;
}

static bool is_option(const char *word)
{
	return word && !strncmp(word, "--", 2);
}

const char *take_word(struct invocation *in)
{
	return *in->words && !is_option(*in->words) ? *in->words++ : NULL;
}

bool take_flag(struct invocation *in, const char *name)
{
	if (!is_option(*in->words) || !streq(*in->words + 2, name))
		return false;
	in->words++;
	return true;
}

bool take_option(struct invocation *in, const char *name, const char **value)
{
	const char *word = *in->words;
	size_t length = strlen(name);

	if (take_flag(in, name)) {
		*value = take_word(in);
		return true;
	}
	if (!is_option(word) || strncmp(word + 2, name, length) != 0 || word[2 + length] != '=')
		return false;
	*value = *in->words++ + length + 3;
	return true;
}

static const struct {
	const char *name;
	const char *help;
	bool only_changes;
} scope_options[] = {
	{ "runtime", "the running configuration only", false },
	{ "permanent", "the saved configuration only", false },
	{ "check", "say what would happen, and change nothing", true },
};

bool take_scope_option(struct invocation *in, bool change)
{
	for (size_t i = 0; i < ARRAY_SIZE(scope_options); i++) {
		if ((change || !scope_options[i].only_changes) &&
		    take_flag(in, scope_options[i].name)) {
			json_object_set_new(in->request, scope_options[i].name, json_true());
			return true;
		}
	}
	return false;
}

void print_change_options(void)
{
	puts("\nA change takes effect at once and is saved, unless:");
	for (size_t i = 0; i < ARRAY_SIZE(scope_options); i++)
		printf("  --%-11s%s\n", scope_options[i].name, scope_options[i].help);
}

int expect_end(struct invocation *in)
{
	if (!*in->words)
		return 0;
	return usage_error("unexpected %s \"%s\" (see gwctl %s --help)",
			   is_option(*in->words) ? "option" : "word", *in->words,
			   in->command->name);
}
