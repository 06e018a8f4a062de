// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/direct.h"

#include "base/text.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/edits.h"
#include "firewalld/dbus/wire.h"

#define PLACE_PARTS 3
/* A passthrough's -I goes before the rules that are there, and its -A after them. */
#define PASSTHROUGH_PRIORITY 1000000

static enum item_id id_of(const struct call *call)
{
	return strstr(call->method->name, "Chain") ? ITEM_DIRECT_CHAIN : ITEM_DIRECT_RULE;
}

static json_t *to_tuple(struct call *call, const struct item *item)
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

static const char *check_place(struct call *call, const json_t *tuple)
{
	if (streq(wire_text_at(tuple, 0), "eb"))
		return call_refuse(call, "COMMAND_FAILED", "gwnat does not support ebtables");
	if (!lists_word(" ipv4 ipv6 ", wire_text_at(tuple, 0)))
		return call_refuse(call, "INVALID_IPV", "'%s' is not ipv4 or ipv6",
				   wire_text_at(tuple, 0));
	if (!lists_word(" filter nat mangle raw security broute ", wire_text_at(tuple, 1)))
		return call_refuse(call, "INVALID_TABLE", "'%s' is no table",
				   wire_text_at(tuple, 1));
	return wire_text_at(tuple, 0);
}

/* It lasts as long as the call. NULL, without a refusal, if gwnat could not have it. */
static struct item *from_tuple(struct call *call, const json_t *tuple, struct error *error)
{
	enum item_id id =
		json_array_size(tuple) > PLACE_PARTS ? ITEM_DIRECT_RULE : ITEM_DIRECT_CHAIN;
	struct item *item;
	size_t size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	print_words(out, tuple);
	fclose(out);
	item = check_place(call, tuple) ? item_parse(id, text + 1, "direct", 0, error) : NULL;
	if (item)
		object_add(call_keep_object(call, object_new(OBJECT_DIRECT, "")), item);
	item_release(item);
	free(text);
	return item;
}

static bool begins_with(const json_t *tuple, const json_t *start)
{
	for (size_t i = 0; i < json_array_size(start); i++)
		if (!json_equal(json_array_get(tuple, i), json_array_get(start, i)))
			return false;
	return true;
}

static json_t *edit(struct call *call, json_t *tuple, bool adding)
{
	const struct object *old = daemon_load(call, OBJECT_DIRECT, "");
	bool is_chain = json_array_size(tuple) == PLACE_PARTS;
	const char *noun = is_chain ? "Chain" : "Rule";
	struct error error = { 0 };
	struct item *item = from_tuple(call, tuple, &error);
	struct object *next;

	if (call->refusal)
		return NULL;
	if (is_chain &&
	    lists_word(" INPUT FORWARD OUTPUT PREROUTING POSTROUTING ", wire_text_at(tuple, 2)))
		return call_refuse(call, "BUILTIN_CHAIN", "chain '%s' is built-in",
				   wire_text_at(tuple, 2));
	if (!item && adding)
		return call_refuse(call, "COMMAND_FAILED", "%s", error.message);
	if ((item && object_has(old, item)) == adding)
		return call_refuse(call, adding ? "ALREADY_ENABLED" : "NOT_ENABLED",
				   "%s is %s in '%s:%s'", item ? item->text : "that",
				   adding ? "already" : "not", wire_text_at(tuple, 0),
				   wire_text_at(tuple, 1));
	next = call_keep_object(call, object_copy(old));
	if (adding)
		object_add(next, item);
	else
		object_remove(next, item);
	if (!edits_store(call, old, next))
		return NULL;
	if (!call->permanent)
		bridge_emit(call->bridge, ROOT_PATH, ROOT_DIRECT,
			    call_keep_text(call, "%s%s", noun, adding ? "Added" : "Removed"),
			    is_chain ? "sss" : "sssias", json_incref(tuple));
	return call_keep(call, json_string(""));
}

static json_t *add(struct call *call)
{
	return edit(call, call->arguments, true);
}

static json_t *remove_one(struct call *call)
{
	return edit(call, call->arguments, false);
}

static json_t *query(struct call *call)
{
	const struct object *direct = daemon_load(call, OBJECT_DIRECT, "");
	const struct item *item = from_tuple(call, call->arguments, &(struct error){ 0 });

	return json_boolean(direct && item && object_has(direct, item));
}

static json_t *remove_rules(struct call *call)
{
	const struct object *old = daemon_load(call, OBJECT_DIRECT, "");
	const struct item *item;
	struct object *next;

	if (!old || !check_place(call, call->arguments))
		return NULL;
	next = call_keep_object(call, object_copy(old));
	object_for_each(item, old, ITEM_DIRECT_RULE)
		if (begins_with(to_tuple(call, item), call->arguments))
			object_remove(next, item);
	return edits_store(call, old, next);
}

/* The rest of each tuple that begins with the arguments, those of one chain together. */
static json_t *list(struct call *call)
{
	json_t *chains = call_keep(call, json_object()), *found = call_keep(call, json_array()),
	       *tuples;
	const struct object *direct = daemon_load(call, OBJECT_DIRECT, "");
	enum item_id id = id_of(call);
	const struct item *item;
	const char *chain;

	if (!direct)
		return NULL;
	object_for_each(item, direct, id) {
		json_t *tuple = to_tuple(call, item);

		if (!begins_with(tuple, call->arguments))
			continue;
		chain = call_keep_text(call, "%s %s %s", wire_text_at(tuple, 0),
				       wire_text_at(tuple, 1),
				       id == ITEM_DIRECT_RULE ? wire_text_at(tuple, 2) : "");
		for (size_t i = json_array_size(call->arguments); i--;)
			json_array_remove(tuple, 0);
		if (!json_object_get(chains, chain))
			json_object_set_new(chains, chain, json_array());
		json_array_append(json_object_get(chains, chain),
				  json_array_size(tuple) > 1 ? tuple : json_array_get(tuple, 0));
	}
	json_object_foreach(chains, chain, tuples)
		json_array_extend(found, tuples);
	return found;
}

static char verb_of(const char *word)
{
	static const char *const verbs[] = { " -A --append ",	       " -I --insert ",
					     " -D --delete ",	       " -C --check ",
					     " -N --new-chain --new ", " -X --delete-chain " };

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (lists_word(verbs[i], word))
			return verbs[i][2];
	return 0;
}

/* iptables' arguments as a tuple, without a priority. Returns the command's letter, or 0. */
static char read_passthrough(struct call *call, json_t *tuple)
{
	const char *family = call_take_text(call), *table = "filter", *chain = NULL;
	json_t *words = call_take_value(call), *rest = call_keep(call, json_array());
	char verb = 0;

	for (size_t i = 0; i < json_array_size(words); i++) {
		const char *word = wire_text_at(words, i), *value = wire_text_at(words, i + 1);

		if (value && lists_word(" -t --table ", word)) {
			table = wire_text_at(words, ++i);
		} else if (value && !verb && verb_of(word)) {
			verb = verb_of(word);
			chain = wire_text_at(words, ++i);
			i += verb == 'I' && wire_text_at(words, i + 1) &&
			     streq(wire_text_at(words, i + 1), "1");
		} else {
			json_array_append(rest, json_array_get(words, i));
		}
	}
	if (!verb)
		return call_refuse(
			       call, "INVALID_PASSTHROUGH",
			       "gwnat supports a passthrough only with -A, -I, -D, -C, -N or -X") !=
		       NULL;
	json_array_extend(tuple, call_keep(call, json_pack("[s, s, s]", family, table, chain)));
	if (!strchr("NX", verb))
		json_array_extend(tuple,
				  call_keep(call, json_pack("[i, O]", PASSTHROUGH_PRIORITY, rest)));
	return verb;
}

/* Gives a rule the priority of its twin, if it has one, or else the one for a new rule. */
static bool find_twin(struct call *call, json_t *tuple, char verb)
{
	const struct object *direct = daemon_load(call, OBJECT_DIRECT, "");
	json_t *priority = json_array_get(tuple, PLACE_PARTS);
	json_int_t first = -PASSTHROUGH_PRIORITY;
	enum item_id id = priority ? ITEM_DIRECT_RULE : ITEM_DIRECT_CHAIN;
	const struct item *item;

	if (!direct)
		return false;
	object_for_each(item, direct, id) {
		const json_t *other = to_tuple(call, item);
		json_int_t number = json_integer_value(json_array_get(other, PLACE_PARTS));

		json_integer_set(priority, number);
		if (json_equal(other, tuple))
			return true;
		if (number <= first && number > -INT32_MAX)
			first = number - 1;
	}
	json_integer_set(priority, verb == 'I' ? first : PASSTHROUGH_PRIORITY);
	return false;
}

/* It becomes a rule or a chain like any other. */
static json_t *passthrough(struct call *call)
{
	json_t *tuple = call_keep(call, json_array());
	char verb = read_passthrough(call, tuple);
	bool present = verb && find_twin(call, tuple, verb);

	if (call->refusal)
		return NULL;
	if (call->method->name[0] == 'q')
		return json_boolean(present);
	if (!present && strchr("CDX", verb))
		return call_refuse(call, "COMMAND_FAILED", "there is no such rule or chain");
	if (verb == 'C')
		return call_keep(call, json_string(""));
	return edit(call, tuple, strchr("AIN", verb) && call->method->name[0] != 'r');
}

static json_t *list_passthroughs(struct call *call)
{
	return call_keep(call, json_array());
}

void direct_add_methods(struct bridge *bridge)
{
	struct method methods[] = {
		{ .name = "addChain", "sss", "", add },
		{ .name = "removeChain", "sss", "", remove_one },
		{ .name = "queryChain", "sss", "b", query },
		{ .name = "getChains", "ss", "as", list },
		{ .name = "getAllChains", "", "a(sss)", list },
		{ .name = "addRule", "sssias", "", add },
		{ .name = "removeRule", "sssias", "", remove_one },
		{ .name = "removeRules", "sss", "", remove_rules },
		{ .name = "queryRule", "sssias", "b", query },
		{ .name = "getRules", "sss", "a(ias)", list },
		{ .name = "getAllRules", "", "a(sssias)", list },
		{ .name = "passthrough", "sas", "s", passthrough },
		{ .name = "addPassthrough", "sas", "", passthrough },
		{ .name = "removePassthrough", "sas", "", passthrough },
		{ .name = "queryPassthrough", "sas", "b", passthrough },
		{ .name = "getPassthroughs", "s", "aas", list_passthroughs },
		{ .name = "getAllPassthroughs", "", "a(sas)", list_passthroughs },
	};

	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		methods[i].interface = ROOT_DIRECT;
		methods_add(bridge, &methods[i], 1);
		methods[i].interface = CONFIG_DIRECT;
		methods_add(bridge, &methods[i], 1);
	}
}
