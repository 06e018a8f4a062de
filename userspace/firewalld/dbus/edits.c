// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/edits.h"

#include "firewalld/dbus/checks.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/paths.h"

static json_t *plan_edit(json_t *edits, const char *command, const struct object *object)
{
	json_t *items = json_object();

	json_array_append_new(edits, json_pack("{s:s, s:s, s:s, s:o, s:b}", "command", command,
					       "kind", object_classes[object->kind].name, "name",
					       object->name, "items", items, "as_typed", true));
	return items;
}

static void list_item(json_t *items, const struct item *item)
{
	const struct item_kind *kind = item_kind(item);

	if (!json_object_get(items, kind->name))
		json_object_set_new(items, kind->name, json_array());
	json_array_append_new(json_object_get(items, kind->name),
			      kind->arity == ARITY_FLAG ? json_true() :
							  json_string(item->spelling));
}

/* Only the differences go, so what firewalld has no word for stays, and so do others' changes. */
bool edits_plan(struct call *call, json_t *edits, const struct object *old,
		const struct object *next)
{
	const struct item *item;
	json_t *items;

	if (!next)
		return plan_edit(edits, "delete", old);
	/* This makes it, or has gwnatd copy it from its package. */
	plan_edit(edits, "add", next);
	if (old) {
		items = plan_edit(edits, "remove", old);
		dict_for_each(item, &old->items)
			if (object_lacks(next, item))
				list_item(items, item);
	}
	items = plan_edit(edits, "add", next);
	dict_for_each(item, &next->items) {
		if (!object_lacks(old, item))
			continue;
		if (!check_references(call, item))
			return false;
		list_item(items, item);
	}
	return true;
}

json_t *edits_commit(struct call *call, const char *fault, json_t *edits)
{
	json_t *request = json_pack("{s:s, s:O, s:b}", "command", "edit", "edits", edits,
				    call->permanent ? "permanent" : "runtime", true);

	if (call->timeout)
		json_object_set_new(request, "timeout", json_integer(call->timeout));
	return daemon_request(call, fault, request);
}

/* What firewalld says when each value is right, but the whole is not. */
static const char *conflict_in(enum object_kind kind)
{
	static const char *const codes[OBJECT_KIND_COUNT] = {
		[OBJECT_ZONE] = "ZONE_CONFLICT",
		[OBJECT_POLICY] = "INVALID_ZONE",
		[OBJECT_SERVICE] = "INVALID_SERVICE",
		[OBJECT_SET] = "INVALID_ENTRY",
	};

	return codes[kind] ? codes[kind] : "COMMAND_FAILED";
}

json_t *edits_store(struct call *call, const struct object *old, const struct object *next)
{
	json_t *edits = call_keep(call, json_array());
	enum interface interface = api_kinds[next->kind].interface;

	if (!check_change(call, old, next) || !edits_plan(call, edits, old, next) ||
	    !edits_commit(call, conflict_in(next->kind), edits))
		return NULL;
	if (call->permanent)
		json_object_set(call->bridge->edited, next->title, json_true());
	if (call->permanent && old && next->kind == OBJECT_DIRECT)
		bridge_emit(call->bridge, CONFIG_PATH, CONFIG_DIRECT, "Updated", "", NULL);
	else if (call->permanent && old)
		bridge_emit(call->bridge, path_of_object(call, next->kind, next->name), interface,
			    "Updated", "s", json_pack("[s]", next->name));
	return DONE;
}
