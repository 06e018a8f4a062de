// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/items.h"

#include "control/protocol.h"
#include "firewalld/dbus/checks.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/edits.h"
#include "firewalld/dbus/fields.h"
#include "firewalld/dbus/settings.h"
#include "firewalld/dbus/wire.h"
#include "model/edit.h"

struct change {
	struct object *old, *next;
	struct object *wanted; /* holds the item alone; nothing, if no object could have it */
	struct item *item;
	json_t *value;
};

static bool is_ports(const struct item *item)
{
	return item->id == ITEM_PORT || item->id == ITEM_SOURCE_PORT;
}

static bool begin(struct call *call, struct change *c, bool adding)
{
	const struct field *field = call->method->field;

	c->old = daemon_load_subject(call);
	if (!c->old)
		return false;
	c->next = call_keep_object(call, object_copy(c->old));
	c->wanted = call_keep_object(call, object_new(c->old->kind, c->old->name));
	c->value = field_take(call);
	c->item = field_item(call, field, c->value);
	if (c->item) {
		object_add(c->wanted, c->item);
		item_release(c->item);
		return call->permanent || check_references(call, c->item);
	}
	/* firewalld looks for a saved value without checking it. */
	if (adding || !call->permanent || field->id == ITEM_RULE)
		return false;
	free(call->refusal);
	call->refusal = NULL;
	return true;
}

static bool is_present(const struct change *c)
{
	return c->item && object_has_items(c->old, c->wanted);
}

static json_t *refuse_needless(struct call *call, const struct change *c, bool adding)
{
	const char *shown = json_string_value(c->value);

	if (json_is_array(c->value))
		shown = call_keep_text(call, "%s:%s", wire_text_at(c->value, 0),
				       wire_text_at(c->value, 1));
	if (adding && c->item->id == ITEM_ENTRY)
		return call_refuse(call, "ALREADY_ENABLED", "'%s' already is in '%s'",
				   c->item->text, c->old->name);
	return call_refuse(call, adding ? "ALREADY_ENABLED" : "NOT_ENABLED", "'%s' %s in '%s'",
			   shown ? shown : call->method->field->key, adding ? "already" : "not",
			   c->old->name);
}

static const char *arguments_of(const struct field *field, char signature[8])
{
	const char *first = field->signature + (*field->signature == '(');

	snprintf(signature, 8, "%.*s", (int)strspn(first, "s"), first);
	return signature;
}

static json_t *conclude(struct call *call, const struct change *c, const char *verb)
{
	const struct method *method = call->method;
	json_t *values;

	if (!edits_store(call, c->old, c->next))
		return NULL;
	if (call->permanent)
		return DONE;
	values = json_pack("[s]", c->old->name);
	if (json_is_string(c->value))
		json_array_append(values, c->value);
	json_array_extend(values, c->value);
	json_array_append_new(values, json_integer(call->timeout));
	bridge_emit(call->bridge, ROOT_PATH, method->interface,
		    call_keep_text(call, "%s%s", method->field->noun, verb), method->in, values);
	return call_keep(call, json_string(c->old->name));
}

static json_t *add(struct call *call)
{
	struct change c;

	if (!begin(call, &c, true))
		return NULL;
	call->timeout = (int)json_integer_value(json_array_get(call->arguments, 0));
	if (call->timeout < 0 || call->timeout > CONTROL_SECONDS_MAX)
		return call_refuse(call, "INVALID_VALUE",
				   "a timeout is at most a year, and not negative");
	if (c.old->kind == OBJECT_SET && !call->permanent)
		call->timeout = settings_entry_timeout(c.old);
	/* Adding an entry again starts its time anew. */
	if (is_present(&c) && c.old->kind == OBJECT_SET && call->timeout)
		object_remove(c.old, c.item);
	/* firewalld takes an include twice. */
	if (is_present(&c))
		return c.item->id == ITEM_INCLUDE ? DONE : refuse_needless(call, &c, true);
	if (is_ports(c.item))
		object_add_joining_ports(c.next, c.item);
	else
		object_add(c.next, c.item);
	return conclude(call, &c, "Added");
}

static json_t *remove_one(struct call *call)
{
	struct model *model;
	struct change c;

	if (!begin(call, &c, false))
		return NULL;
	if (!is_present(&c))
		return refuse_needless(call, &c, false);
	model = model_new();
	model_put(model, c.next);
	model_remove_items(model, c.wanted);
	/* A file can have ranges that overlap; this cuts the ports out of the others. */
	if (is_ports(c.item))
		model_remove_items(model, c.wanted);
	c.next = call_keep_object(call, object_hold(model_find(model, c.old->kind, c.old->name)));
	model_free(model);
	return conclude(call, &c, "Removed");
}

static json_t *query(struct call *call)
{
	struct change c;

	return begin(call, &c, false) ? json_boolean(is_present(&c)) : NULL;
}

static json_t *get(struct call *call)
{
	const struct object *object = daemon_load_subject(call);

	return object ? field_get(call, call->method->field, object) : NULL;
}

static json_t *set(struct call *call)
{
	const struct object *old = daemon_load_subject(call);
	struct object *next = old ? call_keep_object(call, object_copy(old)) : NULL;

	if (!next || !field_set(call, call->method->field, next, call_take_value(call)))
		return NULL;
	if (next->kind == OBJECT_SET && !call->permanent)
		call->timeout = settings_entry_timeout(old);
	return edits_store(call, old, next);
}

/* @method has all but its name. At runtime, a first argument is added that names the object. */
static void offer(struct bridge *bridge, struct method method, const char *first,
		  const char *second)
{
	char name[64], signature[32], arguments[96];

	snprintf(name, sizeof(name), "%s%s", first, second);
	method.name = name;
	if (method.interface < CONFIG) {
		snprintf(signature, sizeof(signature), "s%s", method.in);
		snprintf(arguments, sizeof(arguments), "%s %s", api_kinds[method.kind].argument,
			 method.arguments);
		method.in = signature;
		method.arguments = arguments;
	}
	methods_add(bridge, &method, 1);
}

static struct method shaped(struct method method, handler_fn *handle, const char *in,
			    const char *out)
{
	method.handle = handle;
	method.in = in;
	method.out = out;
	return method;
}

static void offer_saved(struct bridge *bridge, const struct field *field, enum object_kind kind,
			enum interface interface)
{
	struct method method = { interface, .kind = kind, .field = field,
				 .arguments = field->whole };
	const char *whole_noun = field->plural ? field->plural : field->noun;
	char parts[8], whole[16];

	snprintf(whole, sizeof(whole), "%s%s", field->plural ? "a" : "", field->signature);
	offer(bridge, shaped(method, get, "", whole), "get", whole_noun);
	offer(bridge, shaped(method, set, whole, ""), "set", whole_noun);
	if (item_kinds[field->id].arity == ARITY_SINGLE)
		return;
	method.arguments = field->parts;
	offer(bridge, shaped(method, add, arguments_of(field, parts), ""), "add", field->noun);
	offer(bridge, shaped(method, remove_one, parts, ""), "remove", field->noun);
	offer(bridge, shaped(method, query, parts, "b"), "query", field->noun);
	if (interface >= CONFIG)
		return;
	offer(bridge, shaped(method, NULL, parts, ""), field->noun, "Added");
	offer(bridge, shaped(method, NULL, parts, ""), field->noun, "Removed");
}

static void offer_for_running_zones(struct bridge *bridge, const struct field *field)
{
	char parts[8], timed[16], arguments[64];
	struct method method = { ROOT_ZONE, .kind = OBJECT_ZONE, .field = field,
				 .arguments = arguments };

	snprintf(timed, sizeof(timed), "%s%s", arguments_of(field, parts),
		 field->id == ITEM_ICMP_BLOCK_INVERSION ? "" : "i");
	snprintf(arguments, sizeof(arguments), "%s timeout",
		 field->id == ITEM_ICMP_BLOCK ? "icmp" : field->parts);
	if (field->plural)
		offer(bridge, shaped(method, get, "", parts[1] ? "aas" : "as"), "get",
		      field->plural);
	offer(bridge, shaped(method, query, parts, "b"), "query", field->noun);
	if (item_kinds[field->id].exclusive)
		return;
	offer(bridge, shaped(method, add, timed, "s"), "add", field->noun);
	offer(bridge, shaped(method, NULL, timed, ""), field->noun, "Added");
	offer(bridge, shaped(method, remove_one, parts, "s"), "remove", field->noun);
	offer(bridge, shaped(method, NULL, parts, ""), field->noun, "Removed");
}

void items_add_methods(struct bridge *bridge)
{
	for (const struct field *field = field_table; field->key; field++) {
		for (enum object_kind kind = OBJECT_ZONE; kind <= OBJECT_SET; kind++)
			if ((field->kinds & BIT(kind)) && kind != OBJECT_POLICY)
				offer_saved(bridge, field, kind, api_kinds[kind].interface);
		if ((field->kinds & BIT(OBJECT_ZONE)) &&
		    item_kinds[field->id].arity != ARITY_SINGLE)
			offer_for_running_zones(bridge, field);
		if (field->id == ITEM_ENTRY)
			offer_saved(bridge, field, OBJECT_SET, ROOT_SET);
	}
}
