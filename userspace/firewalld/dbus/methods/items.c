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

/* firewalld joins ranges that overlap. */
static void add_ports(struct change *c)
{
	struct port_range joined = c->item->value.ports;
	const struct item *item;
	char text[PORTS_TEXT_MAX];

	object_for_each(item, c->old, c->item->id) {
		const struct port_range *ports = &item->value.ports;

		if (!ports_overlap(ports, &c->item->value.ports))
			continue;
		joined.first = ports->first < joined.first ? ports->first : joined.first;
		joined.last = ports->last > joined.last ? ports->last : joined.last;
		object_remove(c->next, item);
	}
	object_add_text(c->next, c->item->id, "%s/%s", ports_text(&joined, text),
			protocol_name(joined.protocol));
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
	if (is_present(&c))
		return refuse_needless(call, &c, true);
	if (is_ports(c.item))
		add_ports(&c);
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

static void offer(struct bridge *bridge, struct method method, handler_fn *handle, const char *verb,
		  const char *noun, const char *in, const char *out)
{
	char name[64], signature[32];

	snprintf(name, sizeof(name), "%s%s", verb, noun);
	/* At runtime, the first argument names the object. */
	snprintf(signature, sizeof(signature), "%s%s", method.interface < CONFIG ? "s" : "", in);
	method.name = name;
	method.in = signature;
	method.out = out;
	method.handle = handle;
	methods_add(bridge, &method, 1);
}

static void offer_saved(struct bridge *bridge, const struct field *field, enum object_kind kind,
			enum interface interface)
{
	struct method method = { .interface = interface, .kind = kind, .field = field };
	const char *whole_noun = field->plural ? field->plural : field->noun;
	char parts[8], whole[16];

	snprintf(whole, sizeof(whole), "%s%s", field->plural ? "a" : "", field->signature);
	offer(bridge, method, get, "get", whole_noun, "", whole);
	offer(bridge, method, set, "set", whole_noun, whole, "");
	if (item_kinds[field->id].arity == ARITY_SINGLE)
		return;
	offer(bridge, method, add, "add", field->noun, arguments_of(field, parts), "");
	offer(bridge, method, remove_one, "remove", field->noun, parts, "");
	offer(bridge, method, query, "query", field->noun, parts, "b");
}

static void offer_for_running_zones(struct bridge *bridge, const struct field *field)
{
	struct method method = { .interface = ROOT_ZONE, .kind = OBJECT_ZONE, .field = field };
	char parts[8], timed[16];

	snprintf(timed, sizeof(timed), "%s%s", arguments_of(field, parts),
		 field->id == ITEM_ICMP_BLOCK_INVERSION ? "" : "i");
	if (field->plural)
		offer(bridge, method, get, "get", field->plural, "", parts[1] ? "aas" : "as");
	offer(bridge, method, query, "query", field->noun, parts, "b");
	if (item_kinds[field->id].exclusive)
		return;
	offer(bridge, method, add, "add", field->noun, timed, "s");
	offer(bridge, method, remove_one, "remove", field->noun, parts, "s");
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
