// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/settings.h"

#include "base/json.h"
#include "base/text.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/fields.h"
#include "firewalld/dbus/wire.h"

#define SET_TYPES " hash:ip hash:net "
#define SET_OPTIONS " family timeout hashsize maxelem "

static const struct field *field_named(enum object_kind kind, const char *key)
{
	for (const struct field *field = field_table; field->key; field++)
		if ((field->kinds & BIT(kind)) && streq(field->key, key))
			return field;
	return NULL;
}

static json_t *destinations_of(const struct object *service)
{
	json_t *destinations = json_object();
	const struct item *item;

	object_for_each(item, service, ITEM_DESTINATION)
		json_object_set_new(destinations,
				    item->value.prefix.family == AF_INET ? "ipv4" : "ipv6",
				    json_string(item->text));
	return destinations;
}

static void get_set_type(const struct object *set, json_t *settings)
{
	const char *stored = object_text(set, ITEM_IPSET_TYPE);
	char *rest = strdupa(stored ? stored : "hash:net"), *value, *name;
	json_t *options = json_object();

	json_object_set_new(settings, "type", json_string(strsep(&rest, " ")));
	while ((value = strsep(&rest, " ")))
		if ((name = strsep(&value, "=")) && value)
			json_object_set_new(options, name, json_string(value));
	if (object_number(set, ITEM_FAMILY) == AF_INET6)
		json_object_set_new(options, "family", json_string("inet6"));
	json_object_set_new(settings, "options", options);
}

int settings_entry_timeout(const struct object *set)
{
	const char *stored = object_text(set, ITEM_IPSET_TYPE);
	const char *option = stored ? strstr(stored, " timeout=") : NULL;

	return option ? (int)strtol(strchr(option, '=') + 1, NULL, 10) : 0;
}

static bool is_empty(const json_t *value)
{
	return !json_is_boolean(value) && !json_is_integer(value) && !json_array_size(value) &&
	       !json_object_size(value) && !json_string_length(value);
}

/* Zone priorities came with firewalld 2, whose clients take an absent one for 0. */
static bool is_unknown_to_version_1(const struct field *field, const json_t *value)
{
	return (field->id == ITEM_INGRESS_PRIORITY || field->id == ITEM_EGRESS_PRIORITY) &&
	       !json_integer_value(value);
}

static json_t *to_tuple(struct call *call, const json_t *settings, const char *keys)
{
	json_t *tuple = call_keep(call, json_array());
	char *rest = strdupa(keys), *key;

	while ((key = strsep(&rest, " "))) {
		json_t *value = json_object_get(settings, key);

		/* An empty string goes out as the empty value of any type. */
		json_array_append(tuple, value ? value : call_keep(call, json_string("")));
	}
	return tuple;
}

json_t *settings_get(struct call *call, const struct object *object, const char *signature)
{
	json_t *settings = call_keep(call, json_object());

	for (const struct field *field = field_table; field->key; field++) {
		json_t *value =
			field->kinds & BIT(object->kind) ? field_get(call, field, object) : NULL;

		if (!is_empty(value) && !is_unknown_to_version_1(field, value))
			json_object_set(settings, field->key, value);
	}
	if (object_has_any(object, ITEM_DESTINATION))
		json_object_set_new(settings, "destination", destinations_of(object));
	if (object->kind == OBJECT_SET)
		get_set_type(object, settings);
	if (*signature == '(')
		return to_tuple(call, settings, api_kinds[object->kind].tuple);
	return settings;
}

static void remove_all(struct call *call, struct object *object, enum item_id id)
{
	const struct object *old = call_keep_object(call, object_copy(object));
	const struct item *item;

	object_for_each(item, old, id)
		object_remove(object, item);
}

static bool put_destinations(struct call *call, struct object *service, json_t *destinations)
{
	const char *family;
	json_t *value;

	if (json_equal(destinations, call_keep(call, destinations_of(service))))
		return true;
	remove_all(call, service, ITEM_DESTINATION);
	json_object_foreach(destinations, family, value) {
		const char *address = json_text(destinations, family);

		if (!streq(family, strchr(address, ':') ? "ipv6" : "ipv4") ||
		    !object_add_text(service, ITEM_DESTINATION, "%s", address))
			return call_refuse(call, "INVALID_ADDR", "'%s' is no %s address", address,
					   family);
	}
	return true;
}

static bool put_set_type(struct call *call, struct object *set, const json_t *settings)
{
	json_t *options = json_object_get(settings, "options"),
	       *now = call_keep(call, json_object()), *json;
	const char *text = json_text(settings, "type"), *name;
	unsigned long number;

	get_set_type(set, now);
	if (daemon_has(call, OBJECT_SET, set->name) && streq(text, json_text(now, "type")) &&
	    json_equal(options, json_object_get(now, "options")))
		return true;
	if (!lists_word(SET_TYPES, text))
		return call_refuse(call, "INVALID_TYPE", "gwnat does not support '%s', but only%s",
				   text, SET_TYPES);
	json_object_foreach(options, name, json) {
		const char *value = json_text(options, name);

		if (!lists_word(SET_OPTIONS, name))
			return call_refuse(call, "INVALID_IPSET", "'%s' is none of the options%s",
					   name, SET_OPTIONS);
		if (streq(name, "family") && !lists_word(" inet inet6 ", value))
			return call_refuse(call, "INVALID_FAMILY", "'%s' is not inet or inet6",
					   value);
		if (!streq(name, "family") && !read_number(value, INT32_MAX, &number))
			return call_refuse(call, "INVALID_VALUE", "%s=%s is no number", name,
					   value);
		text = call_keep_text(call, "%s %s=%s", text, name, value);
	}
	remove_all(call, set, ITEM_IPSET_TYPE);
	remove_all(call, set, ITEM_FAMILY);
	object_add_text(set, ITEM_FAMILY,
			streq(json_text(options, "family"), "inet6") ? "ipv6" : "ipv4");
	return object_add_text(set, ITEM_IPSET_TYPE, "%s", text) ||
	       call_refuse(call, "INVALID_VALUE", "the options are too long");
}

static json_t *from_tuple(struct call *call, const json_t *tuple, const char *keys)
{
	json_t *settings = call_keep(call, json_object());
	char *rest = strdupa(keys), *key;

	for (size_t i = 0; (key = strsep(&rest, " ")); i++)
		json_object_set(settings, key, json_array_get(tuple, i));
	return settings;
}

static bool put_other(struct call *call, struct object *object, const char *key, json_t *value)
{
	if (object->kind == OBJECT_SERVICE && streq(key, "destination"))
		return put_destinations(call, object, value);
	if (lists_word(" - UNUSED type options ", key))
		return true;
	/* firewalld 2 sends this, as false unless it was asked for. */
	if (!streq(key, "disable"))
		return call_refuse(call, "INVALID_OPTION", "option '%s' is not valid", key);
	return !json_is_true(value) ||
	       call_refuse(call, "COMMAND_FAILED", "gwnat does not support %s", key);
}

bool settings_put(struct call *call, struct object *object, json_t *settings)
{
	const char *key;
	json_t *value;

	if (json_is_array(settings))
		settings = from_tuple(call, settings, api_kinds[object->kind].tuple);
	json_object_foreach(settings, key, value) {
		const struct field *field = field_named(object->kind, key);

		if (field ? !field_set(call, field, object, value) :
			    !put_other(call, object, key, value))
			return false;
	}
	return object->kind != OBJECT_SET || put_set_type(call, object, settings);
}
