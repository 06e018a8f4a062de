// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/direct.h"

#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/direct_rules.h"
#include "firewalld/dbus/edits.h"
#include "firewalld/dbus/tuple.h"
#include "firewalld/dbus/wire.h"

#define ARGUMENTS "ipv table chain priority args"
#define SETTINGS "(a(sss)a(sssias)a(sas))"

static json_t *add(struct call *call)
{
	return direct_edit(call, call->arguments, true) ? DONE : NULL;
}

static json_t *remove_one(struct call *call)
{
	return direct_edit(call, call->arguments, false) ? DONE : NULL;
}

static json_t *query(struct call *call)
{
	return json_boolean(direct_has(call, call->arguments));
}

/* Those that begin with the arguments. */
static json_t *select_tuples(struct call *call, enum item_id id)
{
	json_t *tuples = direct_tuples(call, id);

	for (size_t i = json_array_size(tuples); i--;)
		if (!tuple_begins_with(json_array_get(tuples, i), call->arguments))
			json_array_remove(tuples, i);
	return tuples;
}

static json_t *remove_rules(struct call *call)
{
	return tuple_check_place(call, call->arguments) &&
			       direct_remove_rules(call, select_tuples(call, ITEM_DIRECT_RULE)) ?
		       DONE :
		       NULL;
}

/* The rest of each tuple that begins with the arguments, those of one chain together. */
static json_t *list(struct call *call)
{
	enum item_id id =
		strstr(call->method->name, "Chain") ? ITEM_DIRECT_CHAIN : ITEM_DIRECT_RULE;
	json_t *chains = call_keep(call, json_object()), *found = call_keep(call, json_array());
	json_t *tuples = select_tuples(call, id), *tuple;
	const char *chain;
	size_t at;

	json_array_foreach(tuples, at, tuple) {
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

static json_t *get_settings(struct call *call)
{
	return call_keep(call, json_pack("[O, O, []]", direct_tuples(call, ITEM_DIRECT_CHAIN),
					 direct_tuples(call, ITEM_DIRECT_RULE)));
}

static json_t *update(struct call *call)
{
	const struct object *old = daemon_load(call, OBJECT_DIRECT, "");
	struct object *next = call_keep_object(call, object_new(OBJECT_DIRECT, ""));
	json_t *settings = call_take_value(call), *tuples = json_array_get(settings, 0), *tuple;
	struct error error = { 0 };
	size_t i;

	if (json_array_size(json_array_get(settings, 2)))
		return call_refuse(call, "INVALID_PASSTHROUGH",
				   "gwnat takes a passthrough only from addPassthrough");
	json_array_extend(tuples, json_array_get(settings, 1));
	json_array_foreach(tuples, i, tuple) {
		struct item *item = tuple_to_item(call, tuple, &error);

		if (!item)
			return call_refuse(call, "COMMAND_FAILED", "%s", error.message);
		object_add(next, item);
	}
	return old ? edits_store(call, old, next) : NULL;
}

void direct_add_methods(struct bridge *bridge)
{
	static const struct method saved_only[] = {
		{ CONFIG_DIRECT, "getSettings", "", SETTINGS, .handle = get_settings },
		{ CONFIG_DIRECT, "update", SETTINGS, "", update, .arguments = "settings" },
	};
	const struct method methods[] = {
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
	};

	methods_add_direct(bridge, methods, ARRAY_SIZE(methods), ARGUMENTS);
	METHODS_ADD(bridge, saved_only);
	signal_add(bridge, ROOT_DIRECT, "ChainAdded", "sss", ARGUMENTS);
	signal_add(bridge, ROOT_DIRECT, "ChainRemoved", "sss", ARGUMENTS);
	signal_add(bridge, ROOT_DIRECT, "RuleAdded", "sssias", ARGUMENTS);
	signal_add(bridge, ROOT_DIRECT, "RuleRemoved", "sssias", ARGUMENTS);
	signal_add(bridge, CONFIG_DIRECT, "Updated", "", "");
}
