// SPDX-License-Identifier: GPL-2.0
#include "gwctl/cli/parse.h"

#include <unistd.h>

#include "base/text.h"
#include "control/protocol.h"
#include "gwctl/common/duration.h"
#include "gwctl/common/input.h"
#include "gwctl/common/report.h"

static json_t *member_or_new(json_t *object, const char *key, json_t *(*make)(void))
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, make());
	return json_object_get(object, key);
}

static int store_item(struct invocation *in, const struct option_spec *option, const char *value)
{
	json_t *items = member_or_new(in->request, "items", json_object), *values;
	char *folder = NULL;
	int failed;

	if (!option->argument)
		return json_object_set_new(items, option->item->name, json_true());
	values = member_or_new(items, option->item->name, json_array);
	if (option->type == OPTION_ENTRY_FILE)
		return read_entries(value, option->item - item_kinds, values);
	if (option->item == &item_kinds[ITEM_FILE] && *value && *value != '/')
		folder = getcwd(NULL, 0);
	failed = json_array_append_new(values, folder ? json_sprintf("%s/%s", folder, value) :
							json_string(value));
	free(folder);
	return failed ? usage_error("the value of --%s is not UTF-8 text", option->name) : 0;
}

static int store_text(struct invocation *in, const struct option_spec *option, const char *value)
{
	/* A path that stays in gwctl may have any bytes. */
	json_t *text = option->key ? json_string(value) : json_string_nocheck(value);

	if (!text)
		return usage_error("the value of --%s is not UTF-8 text", option->name);
	if (option->type == OPTION_LIST)
		return json_array_append_new(member_or_new(in->options, option->name, json_array),
					     text);
	return json_object_set_new(in->options, option->name, text);
}

static int store_value(struct invocation *in, const struct option_spec *option, const char *value)
{
	unsigned long number = 0;

	switch (option->type) {
	case OPTION_FLAG:
		return json_object_set_new(in->options, option->name, json_true());
	case OPTION_ITEM:
	case OPTION_ENTRY_FILE:
		return store_item(in, option, value);
	case OPTION_TEXT:
		if (option_given(in, option->name))
			return usage_error("--%s takes one value, and was given twice",
					   option->name);
		return store_text(in, option, value);
	case OPTION_LIST:
		return store_text(in, option, value);
	case OPTION_NUMBER:
		if (!read_number(value, option->max, &number) || !number)
			return usage_error("--%s needs a number from 1 to %lu", option->name,
					   option->max);
		break;
	case OPTION_DURATION:
		number = read_duration(value);
		if (!number)
			return usage_error(
				"--%s needs a time from 1s to 365d, such as 90s, 10m or 1h30m",
				option->name);
		break;
	}
	return json_object_set_new(in->options, option->name, json_integer((json_int_t)number));
}

static int check_value(const struct option_spec *option, const struct token *token)
{
	bool is_free_text = option->item && option->item->verbatim;

	if (!option->argument)
		return token->value ? usage_error("--%s takes no value", option->name) : 0;
	if (option->type == OPTION_NUMBER || option->type == OPTION_DURATION)
		return 0; /* store_value() says more */
	if (!token->value || (!*token->value && option->type != OPTION_ITEM))
		return usage_error("--%s needs a value: %s", option->name, option->argument);
	/* "--interface $UNSET --check" must not bind an interface named "--check". */
	if (token->value_is_next_word && starts_with(token->value, "--") && !is_free_text)
		return usage_error(
			"--%s needs a value: %s; if that is \"%.100s\", join them with =",
			option->name, option->argument, token->value);
	return 0;
}

static int refuse_option(const struct invocation *in, const struct command_line *line,
			 const char *word)
{
	const char *start = word + strspn(word, "-");
	char name[NAME_LENGTH_MAX];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(start, "="), start);
	for (size_t i = 0; i < line->options.count; i++)
		if (one_slip_apart(name, line->options.rows[i].name))
			return usage_error("no option \"%.100s\" (did you mean \"--%s\"?)", word,
					   line->options.rows[i].name);
	return usage_error("unexpected option \"%.100s\" (see %s --help)", word, in->title);
}

static int parse_option(struct invocation *in, const struct command_line *line,
			const struct token *token)
{
	const struct option_spec *option = command_line_option(line, token);
	int status;

	if (!option)
		return refuse_option(in, line, token->word);
	status = check_value(option, token);
	if (!status)
		status = store_value(in, option, token->value ? token->value : "");
	if (!status && option->key)
		json_object_set(in->request, option->key,
				json_object_get(in->options, option->name));
	return status;
}

/* @word stands where a command or a verb must. It is NULL if the line ends there. */
static int refuse_command(const struct invocation *in, const struct command *commands,
			  const char *word)
{
	const char *noun = in->verb ? "verb" : "command";

	if (!word && in->verb)
		return usage_error("%s needs a verb, such as %s (see %s --help)", in->verb->name,
				   command_find(in->verb->verbs, "list") ? "list" :
									   in->verb->verbs->name,
				   in->title);
	if (!word)
		return usage_error("name a command first (see gwctl --help)");
	command_for_each(command, in->verb ? in->verb->verbs : commands)
		if (one_slip_apart(word, command->name))
			return usage_error("no %s \"%s\" (did you mean \"%s\"?)", noun, word,
					   command->name);
	return usage_error("no %s \"%.100s\" (see %s --help)", noun, word, in->title);
}

/* Whether the line names something that can run. */
static int check_command(const struct invocation *in, const struct command *commands,
			 const struct command_line *line)
{
	size_t i;

	for (i = 0; i < line->count && line->tokens[i].is_option; i++)
		if (line->tokens[i].is_misplaced)
			return usage_error(
				"unexpected option \"%.100s\"; name a command first (see gwctl --help)",
				line->tokens[i].word);
	if (in->verb && in->verb->run)
		return 0;
	return refuse_command(in, commands, i < line->count ? line->tokens[i].word : NULL);
}

static int parse_argument(struct invocation *in, const char *word)
{
	if (json_array_size(in->arguments) >= in->verb->max_arguments)
		return usage_error("unexpected word \"%.100s\" (see %s --help)", word, in->title);
	return json_array_append_new(in->arguments, json_string_nocheck(word));
}

static int check_needs(const struct invocation *in, const struct option_list *options)
{
	for (size_t i = 0; i < options->count; i++) {
		const struct option_spec *option = &options->rows[i];

		if (option->needs && option_given(in, option->name) &&
		    !option_given(in, option->needs))
			return usage_error("--%s needs --%s", option->name, option->needs);
	}
	return 0;
}

static int apply_global_options(struct invocation *in)
{
	const char *path = option_text(in, "socket");
	struct error error = { 0 };

	in->json = option_given(in, "json");
	if (control_address(&in->address, path ? path : CONTROL_SOCKET, &error))
		return usage_error("--socket: %s", error.message);
	return 0;
}

int parse_command_line(struct invocation *in, const struct command *commands,
		       const struct command_line *line)
{
	int status = check_command(in, commands, line);

	for (size_t i = 0; !status && i < line->count; i++)
		status = line->tokens[i].is_option ? parse_option(in, line, &line->tokens[i]) :
						     parse_argument(in, line->tokens[i].word);
	if (!status)
		status = check_needs(in, &line->options);
	return status ? status : apply_global_options(in);
}

int refuse_change_options(const struct invocation *in, const char *what)
{
	struct option_list harmless = { 0 };
	const char *name;
	json_t *value;
	int status = 0;

	option_list_add(&harmless, global_options, 0);
	option_list_add(&harmless, scope_options, 0);
	json_object_foreach(in->options, name, value)
		if (!status && !option_list_find(&harmless, name))
			status = usage_error("--%s goes with a change; name %s (see %s --help)",
					     name, what, in->title);
	free(harmless.rows);
	return status;
}
