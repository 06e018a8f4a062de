// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/tuple.h"

#include "base/text.h"
#include "firewalld/dbus/wire.h"

json_t *tuple_of_item(struct call *call, const struct item *item)
{
	json_t *tuple = call_keep(call, json_array()), *words = call_keep(call, json_array());
	char storage[VALUE_TEXT_MAX + 1], *store = storage;
	const char *input = item->text;

	for (size_t i = 0; *input; i++, input += *input == ' ') {
		const char *word = take_quoted_word(&input, &store);

		json_array_append_new(i > PLACE_PARTS ? words : tuple,
				      i == PLACE_PARTS ? json_integer(strtol(word, NULL, 10)) :
							 json_string(word));
	}
	if (item->id == ITEM_DIRECT_RULE)
		json_array_append(tuple, words);
	return tuple;
}

static void print_words(FILE *out, const json_t *words)
{
	const json_t *word;
	size_t i;

	json_array_foreach(words, i, word) {
		char *quoted = shell_word(json_is_string(word) ? json_string_value(word) : "");

		if (json_is_array(word))
			print_words(out, word);
		else if (json_is_integer(word))
			fprintf(out, " %lld", json_integer_value(word));
		else
			fprintf(out, " %s", quoted);
		free(quoted);
	}
}

const char *tuple_check_place(struct call *call, const json_t *tuple)
{
	if (streq(wire_text_at(tuple, 0), "eb") && call->permanent)
		return call_refuse(call, "COMMAND_FAILED",
				   "gwnat does not support saving rules for ebtables");
	if (!lists_word(" ipv4 ipv6 eb ", wire_text_at(tuple, 0)))
		return call_refuse(call, "INVALID_IPV", "'%s' is not ipv4, ipv6 or eb",
				   wire_text_at(tuple, 0));
	if (!lists_word(" filter nat mangle raw security broute ", wire_text_at(tuple, 1)))
		return call_refuse(call, "INVALID_TABLE", "'%s' is no table",
				   wire_text_at(tuple, 1));
	return wire_text_at(tuple, 0);
}

const char *tuple_text(struct call *call, const json_t *tuple)
{
	const char *kept;
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	print_words(out, tuple);
	fclose(out);
	kept = call_keep_text(call, "%s", text + 1);
	free(text);
	return kept;
}

struct item *tuple_to_item(struct call *call, const json_t *tuple, struct error *error)
{
	enum item_id id =
		json_array_size(tuple) > PLACE_PARTS ? ITEM_DIRECT_RULE : ITEM_DIRECT_CHAIN;
	struct item *item = tuple_check_place(call, tuple) ?
				    item_parse(id, tuple_text(call, tuple), "direct", 0, error) :
				    NULL;

	if (item)
		object_add(call_keep_object(call, object_new(OBJECT_DIRECT, "")), item);
	item_release(item);
	return item;
}

bool tuple_begins_with(const json_t *tuple, const json_t *start)
{
	for (size_t i = 0; i < json_array_size(start); i++)
		if (!json_equal(json_array_get(tuple, i), json_array_get(start, i)))
			return false;
	return true;
}
