// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/direct_rules.h"

#include "base/text.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/edits.h"
#include "firewalld/dbus/fail2ban.h"
#include "firewalld/dbus/handed.h"
#include "firewalld/dbus/program.h"
#include "firewalld/dbus/tuple.h"
#include "firewalld/dbus/wire.h"
#include "model/direct.h"

json_t *direct_tuples(struct call *call, enum item_id id)
{
	const struct object *direct = daemon_load(call, OBJECT_DIRECT, "");
	json_t *tuples = call_keep(call, json_array());
	const struct item *item;

	if (!direct)
		return NULL;
	object_for_each(item, direct, id)
		json_array_append(tuples, tuple_of_item(call, item));
	if (id == ITEM_DIRECT_RULE && !call->permanent)
		json_array_extend(tuples, call_keep(call, json_deep_copy(call->bridge->handed)));
	return tuples;
}

bool direct_has(struct call *call, const json_t *tuple)
{
	const struct object *direct = daemon_load(call, OBJECT_DIRECT, "");
	const struct item *item = tuple_to_item(call, tuple, &(struct error){ 0 });

	return handed_has(call, tuple) || (direct && item && object_has(direct, item));
}

/* Returns whether a set of the rule is one that only the kernel has, from the ipset program. */
static bool find_sets(struct call *call, const struct item *item)
{
	const struct direct_rule *rule = item->value.detail;
	struct reference sets[REFERENCES_MAX];
	const char *output;

	for (size_t i = item_references(item, sets); i--;) {
		if (daemon_has(call, OBJECT_SET, sets[i].name))
			continue;
		if (program_run(call,
				call_keep(call, json_pack("[s, s, s, s]", "ipset", "-name", "list",
							  sets[i].name)),
				&output))
			return true;
		fail2ban_make_set(call, sets[i].name, rule->chain.family);
	}
	return false;
}

static void drop_sets(struct call *call, const struct item *item)
{
	struct reference sets[REFERENCES_MAX];

	for (size_t i = call->permanent ? 0 : item_references(item, sets); i--;)
		fail2ban_drop_set(call, sets[i].name);
}

static bool store(struct call *call, struct item *item, bool adding)
{
	const struct object *old = daemon_load(call, OBJECT_DIRECT, "");
	struct object *next = old ? call_keep_object(call, object_copy(old)) : NULL;
	bool stored;

	if (!next || call->refusal)
		return false;
	if (adding)
		object_add(next, item);
	else
		object_remove(next, item);
	stored = edits_store(call, old, next);
	if (stored != adding)
		drop_sets(call, item);
	return stored;
}

static bool add(struct call *call, json_t *tuple)
{
	bool may_hand = !call->permanent && json_array_size(tuple) > PLACE_PARTS;
	struct error error = { 0 };
	struct item *item = tuple_to_item(call, tuple, &error);

	if (!item)
		return may_hand ? handed_add(call, tuple, error.message) :
				  call_refuse(call, "COMMAND_FAILED", "%s", error.message) != NULL;
	if (may_hand && find_sets(call, item))
		return handed_add(call, tuple,
				  "only iptables can match a set that the ipset program made");
	return store(call, item, true);
}

static bool remove_one(struct call *call, json_t *tuple)
{
	if (handed_has(call, tuple))
		return handed_remove(call, tuple);
	return store(call, tuple_to_item(call, tuple, &(struct error){ 0 }), false);
}

bool direct_edit(struct call *call, json_t *tuple, bool adding)
{
	bool is_chain = json_array_size(tuple) == PLACE_PARTS, present = direct_has(call, tuple);

	if (call->refusal)
		return false;
	if (is_chain &&
	    lists_word(" INPUT FORWARD OUTPUT PREROUTING POSTROUTING ", wire_text_at(tuple, 2)))
		return call_refuse(call, "BUILTIN_CHAIN", "chain '%s' is built-in",
				   wire_text_at(tuple, 2));
	if (present == adding)
		return call_refuse(call, adding ? "ALREADY_ENABLED" : "NOT_ENABLED",
				   "%s is %s in '%s:%s'", tuple_text(call, tuple),
				   adding ? "already" : "not", wire_text_at(tuple, 0),
				   wire_text_at(tuple, 1));
	if (!(adding ? add : remove_one)(call, tuple))
		return false;
	if (!call->permanent)
		bridge_emit(call->bridge, ROOT_PATH, ROOT_DIRECT,
			    call_keep_text(call, "%s%s", is_chain ? "Chain" : "Rule",
					   adding ? "Added" : "Removed"),
			    is_chain ? "sss" : "sssias", json_incref(tuple));
	return true;
}

bool direct_remove_rules(struct call *call, const json_t *tuples)
{
	const struct object *old = daemon_load(call, OBJECT_DIRECT, "");
	struct object *next = old ? call_keep_object(call, object_copy(old)) : NULL;
	const json_t *tuple;
	size_t i;

	if (!next)
		return false;
	json_array_foreach(tuples, i, tuple) {
		const struct item *item = tuple_to_item(call, tuple, &(struct error){ 0 });

		if (handed_has(call, tuple))
			handed_remove(call, tuple);
		else if (item)
			object_remove(next, item);
	}
	return edits_store(call, old, next);
}
