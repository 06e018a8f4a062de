// SPDX-License-Identifier: GPL-2.0
/* The command line. Unlike getopt_long(), this never matches an option by its prefix. */
#include <ctype.h>

#include "control/protocol.h"
#include "gwctl/gwctl.h"

int usage_error(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = xvasprintf(format, arguments);
	va_end(arguments);
	fprintf(stderr, "gwctl: %s\n", text);
	free(text);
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
	if (!*in->words || !is_option(*in->words) || !streq(*in->words + 2, name))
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

bool take_verb(struct invocation *in, const char *word, bool *given)
{
	if (*given || !*in->words || !streq(*in->words, word))
		return false;
	in->words++;
	return *given = true;
}

bool take_switch(struct invocation *in, const char *name, bool *given)
{
	return take_flag(in, name) && (*given = true);
}

bool take_text(struct invocation *in, const char *name, const char **value)
{
	const char *given;

	if (!take_option(in, name, &given))
		return false;
	if (!given || !*given)
		in->misused = usage_error("--%s needs a value", name);
	else if (*value)
		in->misused = usage_error("--%s takes one value, and was given twice", name);
	else
		*value = given;
	return true;
}

bool take_number(struct invocation *in, const char *name, unsigned long max, unsigned long *number)
{
	const char *value;

	if (!take_option(in, name, &value))
		return false;
	if (!value || !read_number(value, max, number) || !*number)
		in->misused = usage_error("--%s needs a number from 1 to %lu", name, max);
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

static const struct {
	char letter;
	int seconds;
} units[] = { { 'd', 24 * 3600 }, { 'h', 3600 }, { 'm', 60 }, { 's', 1 } };

unsigned long read_duration(const char *text)
{
	unsigned long total = 0;

	if (read_number(text, CONTROL_SECONDS_MAX, &total))
		return total;
	total = 0;
	for (size_t i = 0; i < ARRAY_SIZE(units) && isdigit((unsigned char)*text); i++) {
		char *end;
		unsigned long count = strtoul(text, &end, 10);

		if (tolower((unsigned char)*end) == units[i].letter &&
		    count <= CONTROL_SECONDS_MAX) {
			total += count * units[i].seconds;
			text = end + 1;
		}
	}
	return *text || total > CONTROL_SECONDS_MAX ? 0 : total;
}

void print_duration(json_int_t seconds)
{
	if (!seconds)
		fputs("0s", stdout);
	for (size_t i = 0; i < ARRAY_SIZE(units); seconds %= units[i++].seconds)
		if (seconds >= units[i].seconds)
			printf("%lld%c", seconds / units[i].seconds, units[i].letter);
}

bool take_seconds(struct invocation *in, const char *name, unsigned long *seconds)
{
	const char *value;

	if (!take_option(in, name, &value))
		return false;
	*seconds = value ? read_duration(value) : 0;
	if (!*seconds)
		in->misused = usage_error("--%s needs a time from 1s to 365d, such as 90s, 10m or "
					  "1h30m",
					  name);
	return true;
}

static bool take_duration(struct invocation *in, const char *option, const char *key)
{
	unsigned long seconds;

	if (!take_seconds(in, option, &seconds))
		return false;
	json_object_set_new(in->request, key, json_integer((json_int_t)seconds));
	return true;
}

bool take_scope_option(struct invocation *in, bool change)
{
	if (change && (take_duration(in, "timeout", "timeout") ||
		       take_duration(in, "revert-after", "revert_after")))
		return true;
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
		printf("  --%-19s%s\n", scope_options[i].name, scope_options[i].help);
	puts("  --timeout TIME       the running configuration only, for a time such as 10m\n"
	     "  --revert-after TIME  taken back, unless gwctl confirm follows in that time");
}

int expect_end(struct invocation *in)
{
	if (in->misused)
		return EXIT_USAGE;
	if (!*in->words)
		return 0;
	return usage_error("unexpected %s \"%s\" (see gwctl %s --help)",
			   is_option(*in->words) ? "option" : "word", *in->words,
			   in->command->name);
}
