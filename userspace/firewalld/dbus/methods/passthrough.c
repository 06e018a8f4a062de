// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/passthrough.h"

#include "base/log.h"
#include "base/text.h"
#include "firewalld/dbus/direct_rules.h"
#include "firewalld/dbus/docker.h"
#include "firewalld/dbus/handed.h"
#include "firewalld/dbus/program.h"
#include "firewalld/dbus/tuple.h"
#include "firewalld/dbus/wire.h"

#define ARGUMENTS "ipv args"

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
	const char *family = wire_text_at(call->arguments, 0), *table = "filter", *chain = NULL;
	json_t *words = json_array_get(call->arguments, 1), *rest = call_keep(call, json_array());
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
			       "gwnat supports a passthrough only with -A, -I, -D, -C, -N or -X, or one that lists") !=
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
	json_t *priority = json_array_get(tuple, PLACE_PARTS), *other;
	json_t *others = direct_tuples(call, priority ? ITEM_DIRECT_RULE : ITEM_DIRECT_CHAIN);
	json_int_t first = -PASSTHROUGH_PRIORITY;
	size_t i;

	json_array_foreach(others, i, other) {
		json_int_t number = tuple_priority(other);

		json_integer_set(priority, number);
		if (json_equal(other, tuple))
			return true;
		if (number <= first && number > -INT32_MAX)
			first = number - 1;
	}
	json_integer_set(priority, verb == 'I' ? first : PASSTHROUGH_PRIORITY);
	return false;
}

static bool check_family(struct call *call)
{
	return tuple_check_place(
		call,
		call_keep(call, json_pack("[s, s]", wire_text_at(call->arguments, 0), "filter")));
}

static json_t *translate(struct call *call)
{
	json_t *tuple = call_keep(call, json_array());
	char verb = (char)(check_family(call) ? read_passthrough(call, tuple) : 0);
	bool present = verb && find_twin(call, tuple, verb);
	bool adding = strchr("AIN", verb) && call->method->name[0] != 'r';

	if (call->refusal)
		return NULL;
	if (call->method->name[0] == 'q')
		return json_boolean(present);
	if (!present && strchr("CDX", verb))
		return call_refuse(call, "COMMAND_FAILED", "there is no such rule or chain");
	if (verb != 'C' && !direct_edit(call, tuple, adding))
		return NULL;
	if (!call->permanent && call->method->name[0] != 'p')
		bridge_emit(call->bridge, ROOT_PATH, ROOT_DIRECT,
			    adding ? "PassthroughAdded" : "PassthroughRemoved", "sas",
			    json_incref(call->arguments));
	return call_keep(call, json_string(""));
}

/* As in -L, -S or -nvL. */
static bool only_lists(const json_t *words)
{
	bool lists = false;

	for (size_t i = 0; i < json_array_size(words); i++) {
		const char *word = wire_text_at(words, i);

		if (verb_of(word))
			return false;
		lists |= lists_word(" --list --list-rules ", word) ||
			 (*word == '-' && lists_word(" L S ", word + 1 + strspn(word + 1, "nvx")));
	}
	return lists;
}

/*
 * A listing is iptables' own, so it shows what was handed on and not what gwnatd has. Docker's rules
 * go there too, and are not tracked: it runs iptables itself while the bridge is down.
 */
static json_t *run(struct call *call)
{
	json_t *words = json_array_get(call->arguments, 1), *command;
	const char *output;

	if (!(only_lists(words) || docker_is_caller(call)) || !check_family(call))
		return translate(call);
	if (docker_closes_forward(words)) {
		log_info("Docker's DROP policy for FORWARD is left out, so that the zones decide");
		return call_keep(call, json_string(""));
	}
	command = handed_command(call, wire_text_at(call->arguments, 0));
	json_array_extend(command, words);
	return program_run(call, command, &output) ?
		       call_keep(call, json_string(output)) :
		       call_refuse(call, "COMMAND_FAILED", "%s", output);
}

static json_t *list(struct call *call)
{
	return call_keep(call, json_array());
}

/* Their priorities tell them from other rules. The import's own come before them all. */
static json_t *remove_all(struct call *call)
{
	json_t *tuples = direct_tuples(call, ITEM_DIRECT_RULE);

	for (size_t i = json_array_size(tuples); i--;) {
		json_int_t priority = tuple_priority(json_array_get(tuples, i));

		if (priority != PASSTHROUGH_PRIORITY &&
		    (priority > -PASSTHROUGH_PRIORITY || priority <= -INT32_MAX))
			json_array_remove(tuples, i);
	}
	return direct_remove_rules(call, tuples) ? DONE : NULL;
}

void passthrough_add_methods(struct bridge *bridge)
{
	const struct method methods[] = {
		{ .name = "passthrough", "sas", "s", run },
		{ .name = "addPassthrough", "sas", "", translate },
		{ .name = "removePassthrough", "sas", "", translate },
		{ .name = "queryPassthrough", "sas", "b", translate },
		{ .name = "getPassthroughs", "s", "aas", list },
		{ .name = "getAllPassthroughs", "", "a(sas)", list },
		{ .name = "removeAllPassthroughs", "", "", remove_all },
	};

	methods_add_direct(bridge, methods, ARRAY_SIZE(methods), ARGUMENTS);
	signal_add(bridge, ROOT_DIRECT, "PassthroughAdded", "sas", ARGUMENTS);
	signal_add(bridge, ROOT_DIRECT, "PassthroughRemoved", "sas", ARGUMENTS);
}
