// SPDX-License-Identifier: GPL-2.0
/*
 * A value is completed by the way that help spells it, as choices between bars. A choice in lower
 * case stands for itself; offer_choice() knows those in upper case.
 */
#include "gwctl/cli/complete.h"

#include <net/if.h>

#include "base/json.h"
#include "base/text.h"
#include "control/protocol.h"
#include "gwctl/cli/call.h"
#include "gwctl/cli/scan.h"

struct completion {
	struct invocation *in;
	const char *word; /* as typed so far */
	int value_at; /* where its value starts, after "--option=" */
	enum object_kind named_kind; /* what NAME stands for; 0 for nothing */
	json_t *candidates;
	bool files;
};

static void offer(struct completion *c, const char *prefix, const char *text)
{
	char *candidate = xasprintf("%.*s%s%s", c->value_at, c->word, prefix, text);

	if (starts_with(candidate, c->word))
		json_array_append_new(c->candidates, json_string_nocheck(candidate));
	free(candidate);
}

static void offer_names(struct completion *c, const char *prefix, enum object_kind kind)
{
	const json_t *object;
	size_t i;

	request_set_kind(c->in, kind);
	if (call(c->in, "list"))
		return;
	json_array_foreach(json_object_get(c->in->result, object_classes[kind].plural), i, object)
		offer(c, prefix, json_text(object, "name"));
}

static void offer_interfaces(struct completion *c)
{
	struct if_nameindex *all = if_nameindex();

	if (!all)
		return;
	for (const struct if_nameindex *interface = all; interface->if_name; interface++)
		offer(c, "", interface->if_name);
	if_freenameindex(all);
}

static bool is_keyword(const char *word)
{
	return *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static void offer_choice(struct completion *c, const char *choice)
{
	if (is_keyword(choice) || zone_name_is_symbolic(choice))
		offer(c, "", choice);
	else if (lists_word(" FILE DIR PATH ", choice))
		c->files = true;
	else if (streq(choice, "IF"))
		offer_interfaces(c);
	else if (streq(choice, "set:NAME"))
		offer_names(c, "set:", OBJECT_SET);
	else if (lists_word(" NAME ZONE SERVICE ", choice) && c->named_kind)
		offer_names(c, "", c->named_kind);
}

static void offer_choices(struct completion *c, const char *choices)
{
	char *rest = strdupa(choices), *choice;

	while ((choice = strsep(&rest, "|")))
		offer_choice(c, choice);
}

static void offer_values(struct completion *c, const struct option_spec *option)
{
	c->named_kind = option->item ? option->item->refers_to : 0;
	/* The item table has only a placeholder for these two. */
	if (option->item == &item_kinds[ITEM_TARGET])
		offer_choices(c, "default|accept|reject|drop");
	else if (option->item == &item_kinds[ITEM_LOG_DENIED])
		offer_choices(c, "off|all|unicast|broadcast|multicast");
	else if (option->argument)
		offer_choices(c, option->argument);
}

static void offer_options(struct completion *c, const struct command_line *line)
{
	for (size_t i = 0; i < line->options.count; i++)
		offer(c, "--", line->options.rows[i].name);
}

static char *next_syntax_word(char **syntax)
{
	return strtok_r(NULL, " []", syntax);
}

/* For arguments such as a route's, in which each keyword is followed by its value. */
static void offer_keywords(struct completion *c, const char *previous)
{
	char *syntax = strdupa(c->in->verb->arguments), *word;

	while ((word = next_syntax_word(&syntax))) {
		if (is_keyword(word) && streq(word, previous)) {
			offer_choices(c, next_syntax_word(&syntax));
			return;
		}
	}
	syntax = strdupa(c->in->verb->arguments);
	while ((word = next_syntax_word(&syntax)))
		if (is_keyword(word))
			offer(c, "", word);
}

static void offer_argument(struct completion *c, size_t index)
{
	char *syntax = strdupa(c->in->verb->arguments), *word = next_syntax_word(&syntax);

	while (index--)
		word = next_syntax_word(&syntax);
	c->named_kind = c->in->command->kind;
	offer_choices(c, word);
}

static void offer_words(struct completion *c, const struct command *commands,
			const struct command_line *line)
{
	const struct command *verb = c->in->verb;
	size_t arguments = line->argument_count;

	if (!arguments)
		command_for_each(command, verb ? verb->verbs : commands)
			offer(c, "", command->name);
	if (!verb || !verb->run)
		return;
	if (verb->max_arguments == ANY_NUMBER)
		offer_keywords(c, line->last_argument ? line->last_argument : "");
	else if (arguments < verb->max_arguments)
		offer_argument(c, arguments);
	else
		offer_options(c, line);
}

static void find_candidates(struct completion *c, const struct command *commands,
			    const struct command_line *line)
{
	const struct token *last = line->count ? &line->tokens[line->count - 1] : NULL;
	const struct option_spec *option = last ? command_line_option(line, last) : NULL;

	if (option && option->argument && !last->value) {
		offer_values(c, option);
	} else if (starts_with(c->word, "--") && strchr(c->word, '=')) {
		option = option_list_find(&line->options, c->word + 2);
		c->value_at = (int)strcspn(c->word, "=") + 1;
		if (option)
			offer_values(c, option);
	} else if (*c->word == '-') {
		offer_options(c, line);
	} else {
		offer_words(c, commands, line);
	}
}

static const char *socket_path(const struct command_line *line)
{
	const char *path = CONTROL_SOCKET;

	for (size_t i = 0; i < line->count; i++) {
		const struct option_spec *option = command_line_option(line, &line->tokens[i]);

		if (option && streq(option->name, "socket") && line->tokens[i].value)
			path = line->tokens[i].value;
	}
	return path;
}

void print_completions(struct invocation *in, const struct command *commands, char *const *words,
		       size_t count)
{
	struct completion c = { in, count ? words[count - 1] : "", .candidates = json_array() };
	struct command_line line;
	const json_t *candidate;
	size_t i;

	command_line_scan(&line, in, commands, words, count ? count - 1 : 0);
	control_address(&in->address, socket_path(&line), &(struct error){ 0 });
	in->quiet = in->mute = true;
	find_candidates(&c, commands, &line);
	puts(c.files ? "files" : "words");
	json_array_foreach(c.candidates, i, candidate)
		puts(json_string_value(candidate));
	json_decref(c.candidates);
	command_line_free(&line);
}
