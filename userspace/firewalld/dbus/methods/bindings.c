// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/bindings.h"

#include "base/json.h"
#include "base/log.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/edits.h"
#include "firewalld/dbus/fields.h"

#define MANAGER_NAME "org.freedesktop.NetworkManager"

struct binding {
	const char *asked; /* the zone as it was given, which may be empty */
	const char *value; /* likewise */
	struct item *item;
	const char *now; /* its zone, or "" */
};

static bool begin(struct call *call, struct binding *b)
{
	json_t *value;

	b->asked = json_array_size(call->arguments) > 1 ? call_take_text(call) : "";
	value = call_take_value(call);
	b->value = json_string_value(value);
	if (*b->asked && !daemon_has(call, OBJECT_ZONE, b->asked))
		return call_refuse(call, "INVALID_ZONE", "%s", b->asked);
	b->item = field_item(call, call->method->field, value);
	if (!b->item)
		return false;
	object_add(call_keep_object(call, object_new(OBJECT_ZONE, "")), b->item);
	item_release(b->item);
	b->now = daemon_zone_of(call, b->item);
	return b->now;
}

static bool plan_move(struct call *call, json_t *edits, struct item *item, const char *from,
		      const char *to)
{
	const char *names[] = { from, to };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct object *without = call_keep_object(call, object_new(OBJECT_ZONE, names[i]));
		struct object *with = call_keep_object(call, object_copy(without));

		object_add(with, item);
		if (*names[i] && !edits_plan(call, edits, i ? without : with, i ? with : without))
			return false;
	}
	return true;
}

/* In one step, so that no packet meets the default zone between the two. "" unbinds. */
static json_t *move(struct call *call, const struct binding *b, const char *to, const char *signal)
{
	const char *zone = *to ? to : b->now;
	json_t *edits = call_keep(call, json_array());

	if (!streq(to, b->now) && (!plan_move(call, edits, b->item, b->now, to) ||
				   !edits_commit(call, "ZONE_CONFLICT", edits)))
		return NULL;
	json_object_del(call->bridge->managed, b->value);
	json_object_del(call->bridge->defaulted, b->value);
	bridge_emit(call->bridge, ROOT_PATH, ROOT_ZONE,
		    call_keep_text(call, signal, call->method->field->noun), "ss",
		    json_pack("[s, s]", zone, b->value));
	if (b->item->id == ITEM_INTERFACE && starts_with(signal, "ZoneOf"))
		bridge_emit(call->bridge, ROOT_PATH, ROOT_ZONE, "ZoneChanged", "ss",
			    json_pack("[s, s]", zone, b->value));
	return call_keep(call, json_string(zone));
}

static bool is_from_manager(struct call *call)
{
	sd_bus_creds *owner = NULL;
	const char *name = "";
	bool same;

	if (call->method->field->id == ITEM_INTERFACE &&
	    sd_bus_get_name_creds(call->bridge->bus, MANAGER_NAME, SD_BUS_CREDS_UNIQUE_NAME,
				  &owner) >= 0)
		sd_bus_creds_get_unique_name(owner, &name);
	same = streq(name, sd_bus_message_get_sender(call->message));
	sd_bus_creds_unref(owner);
	return same;
}

/*
 * A profile without a zone, or a link that goes down, takes back what NetworkManager bound and
 * nothing else. An interface in no zone is in the default one anyway.
 */
static json_t *release(struct call *call, const struct binding *b)
{
	const char *zone = b->now;

	if (*zone && streq(zone, json_text(call->bridge->managed, b->value))) {
		call->permanent = true;
		zone = daemon_zone_of(call, b->item);
		call->permanent = false;
		if (!zone || !move(call, b, zone, *zone ? "ZoneOf%sChanged" : "%sRemoved"))
			return NULL;
	} else if (*zone && call->method->name[0] != 'r') {
		log_warning(
			"%s stays in zone %s, though NetworkManager's profile names none; to make "
			"them agree: nmcli connection modify PROFILE connection.zone %s",
			b->item->text, zone, zone);
	}
	zone = *zone ? zone : daemon_setting(call, ITEM_DEFAULT_ZONE);
	return zone ? call_keep(call, json_string(zone)) : NULL;
}

static json_t *bind_to_zone(struct call *call, bool may_move)
{
	bool managed = is_from_manager(call);
	struct bridge *bridge = call->bridge;
	struct binding b;
	const char *zone;
	json_t *answer;

	if (!begin(call, &b))
		return NULL;
	if (managed && !*b.asked)
		return release(call, &b);
	zone = *b.asked ? b.asked : daemon_setting(call, ITEM_DEFAULT_ZONE);
	if (!zone)
		return NULL;
	/* It says every zone again to a new bridge, which must know what it may take back. */
	if (managed && streq(b.now, zone))
		json_object_set_new(bridge->managed, b.value, json_string(zone));
	if (*b.now && !may_move)
		return call_refuse(call, streq(b.now, zone) ? "ZONE_ALREADY_SET" : "ZONE_CONFLICT",
				   "'%s' already bound to '%s'", b.value, b.now);
	if (streq(b.now, zone))
		return call_keep(call, json_string(zone));
	answer = move(call, &b, zone, may_move ? "ZoneOf%sChanged" : "%sAdded");
	if (answer && b.item->id == ITEM_INTERFACE && (managed || !*b.asked))
		json_object_set(managed ? bridge->managed : bridge->defaulted, b.value, answer);
	return answer;
}

static json_t *add(struct call *call)
{
	return bind_to_zone(call, false);
}

static json_t *change(struct call *call)
{
	return bind_to_zone(call, true);
}

static json_t *unbind(struct call *call)
{
	struct binding b;

	if (!begin(call, &b))
		return NULL;
	if (is_from_manager(call))
		return release(call, &b);
	if (!*b.now)
		return call_refuse(
			call, b.item->id == ITEM_SOURCE ? "UNKNOWN_SOURCE" : "UNKNOWN_INTERFACE",
			"'%s' is not in any zone", b.value);
	if (*b.asked && !streq(b.asked, b.now))
		return call_refuse(call, "ZONE_CONFLICT", "'%s' is bound to '%s'", b.value, b.now);
	return move(call, &b, "", "%sRemoved");
}

static json_t *get_zone(struct call *call)
{
	struct binding b;

	return begin(call, &b) ? call_keep(call, json_string(b.now)) : NULL;
}

void bindings_plan_default_zone(struct call *call, json_t *edits, const char *from, const char *to)
{
	const struct object *old = daemon_find(call, OBJECT_ZONE, from);
	const char *interface;
	json_t *zone;

	json_object_foreach(call->bridge->defaulted, interface, zone) {
		const struct item *item = old ? object_find(old, ITEM_INTERFACE, interface) : NULL;

		if (item && streq(json_string_value(zone), from)) {
			plan_move(call, edits, (struct item *)item, from, to);
			json_object_set_new(call->bridge->defaulted, interface, json_string(to));
		}
	}
}

static void add_for_field(struct bridge *bridge, const struct field *field)
{
	const struct method methods[] = {
		{ ROOT_ZONE, "add%s", "ss", "s", .handle = add },
		{ ROOT_ZONE, "changeZoneOf%s", "ss", "s", .handle = change },
		{ ROOT_ZONE, "remove%s", "ss", "s", .handle = unbind },
		{ ROOT_ZONE, "getZoneOf%s", "s", "s", .handle = get_zone },
		{ CONFIG, "getZoneOf%s", "s", "s", .handle = get_zone },
		{ ROOT_ZONE, "%sAdded", "ss", "", .handle = NULL },
		{ ROOT_ZONE, "ZoneOf%sChanged", "ss", "", .handle = NULL },
		{ ROOT_ZONE, "%sRemoved", "ss", "", .handle = NULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		struct method method = methods[i];
		bool abbreviates = method.interface == CONFIG && field->id == ITEM_INTERFACE;
		char name[32], arguments[32];

		snprintf(name, sizeof(name), method.name, field->noun);
		snprintf(arguments, sizeof(arguments), "%s %s", method.in[1] ? "zone" : "",
			 abbreviates ? "iface" : field->parts);
		method.name = name;
		method.arguments = arguments;
		method.field = field;
		methods_add(bridge, &method, 1);
	}
}

void bindings_add_methods(struct bridge *bridge)
{
	for (const struct field *field = field_table; field->key; field++) {
		const struct method old_forms[] = {
			{ ROOT_ZONE, "changeZone", "ss", "s", change, .field = field,
			  .arguments = "zone interface" },
			{ ROOT_ZONE, "ZoneChanged", "ss", "", .arguments = "zone interface" },
		};

		if (item_kinds[field->id].exclusive)
			add_for_field(bridge, field);
		if (field->id == ITEM_INTERFACE)
			METHODS_ADD(bridge, old_forms);
	}
}
