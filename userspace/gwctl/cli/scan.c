// SPDX-License-Identifier: GPL-2.0
#include "gwctl/cli/scan.h"

#include <ctype.h>

/* "-" is standard input, and "-1" a number. */
static bool looks_like_option(const char *word)
{
	return word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]);
}

/* Until the verb is known, the options of every verb may come. */
static void list_options(struct command_line *line, const struct invocation *in, bool verb_may_come)
{
	free(line->options.rows);
	line->options = (struct option_list){ 0 };
	option_list_add(&line->options, global_options, 0);
	if (!in->command)
		return;
	option_list_add(&line->options, in->verb->options, in->command->kind);
	command_for_each(verb, verb_may_come ? in->verb->verbs : NULL)
		option_list_add(&line->options, verb->options, in->command->kind);
}

const struct option_spec *command_line_option(const struct command_line *line,
					      const struct token *token)
{
	if (!token->is_option || !starts_with(token->word, "--"))
		return NULL;
	return option_list_find(&line->options, token->word + 2);
}

/* Returns whether it took @next, which is NULL at the end, as the value. */
static bool scan_option(struct command_line *line, const char *word, const char *next,
			bool before_command)
{
	struct token token = { word, .is_option = true };
	const struct option_spec *option = command_line_option(line, &token);

	if (streq(word, "--help") || streq(word, "-h")) {
		line->wants_help = true;
		return false;
	}
	token.is_misplaced = before_command && !option;
	line->wants_version |= streq(word, "--version");
	if (strchr(word, '=')) {
		token.value = strchr(word, '=') + 1;
	} else if (option && option->argument && next) {
		token.value = next;
		token.value_is_next_word = true;
	}
	*array_push(line->tokens, line->count) = token;
	return token.value_is_next_word;
}

/* Returns whether @word names a command, or a verb of the command so far. */
static bool scan_command(struct command_line *line, struct invocation *in,
			 const struct command *commands, const char *word)
{
	const struct command *found = command_find(in->verb ? in->verb->verbs : commands, word);
	size_t length = strlen(in->title);

	if (!in->command && streq(word, "help"))
		return line->wants_help = true;
	if (!found)
		return false;
	if (!in->command)
		in->command = found;
	in->verb = found;
	snprintf(in->title + length, sizeof(in->title) - length, " %s", found->name);
	list_options(line, in, true);
	return true;
}

void command_line_scan(struct command_line *line, struct invocation *in,
		       const struct command *commands, char *const *words, size_t count)
{
	bool options_ended = false;

	*line = (struct command_line){ 0 };
	list_options(line, in, false);
	for (size_t i = 0; i < count; i++) {
		if (!options_ended && streq(words[i], "--")) {
			options_ended = true;
		} else if (!options_ended && looks_like_option(words[i])) {
			i += scan_option(line, words[i], i + 1 < count ? words[i + 1] : NULL,
					 !in->command);
		} else if (line->argument_count || !scan_command(line, in, commands, words[i])) {
			*array_push(line->tokens, line->count) = (struct token){ .word = words[i] };
			line->argument_count++;
			line->last_argument = words[i];
		}
	}
	list_options(line, in, false);
}

void command_line_free(struct command_line *line)
{
	free(line->tokens);
	free(line->options.rows);
}
