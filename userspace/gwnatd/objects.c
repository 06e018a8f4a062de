// SPDX-License-Identifier: GPL-2.0
/* The verbs that zones, policies, services, sets and the settings share. */
#include <ctype.h>

#include "gwnatd/request.h"
#include "firewalld/xml/site.h"
#include "model/edit.h"
#include "netlink/route.h"

#define EDITS_MAX 256

static int with_object(struct request *request,
		       int (*verb)(struct request *request, const struct object *wanted))
{
	struct object *wanted = object_from_request(request->json, &request->error);
	int result = wanted ? verb(request, wanted) : -1;

	object_release(wanted);
	return result;
}

static int fail_missing(struct request *request, const struct object *wanted)
{
	return model_fail_missing(request_model(request), wanted->kind, wanted->name, NULL, 0,
				  &request->error);
}

/* In any model that the request changes. */
static bool exists(const struct request *request, const struct object *wanted)
{
	return model_find(request_model(request), wanted->kind, wanted->name) ||
	       (!json_flag(request->json, "runtime") &&
		model_find(request->daemon->saved, wanted->kind, wanted->name));
}

static bool differ_only_in_digits(const char *a, const char *b)
{
	for (;; a++, b++) {
		while (isdigit((unsigned char)*a))
			a++;
		while (isdigit((unsigned char)*b))
			b++;
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/* A mistyped zone would take an interface out of the zone that lets its administrator in. */
static int check_new_zone(struct request *request, const struct object *wanted)
{
	const struct object *zone;

	if (wanted->kind != OBJECT_ZONE || exists(request, wanted) ||
	    json_flag(request->json, "new"))
		return 0;
	model_for_each(zone, request_model(request), OBJECT_ZONE)
		if (one_slip_apart(zone->name, wanted->name) &&
		    !differ_only_in_digits(zone->name, wanted->name))
			return fail_with(
				&request->error, ERROR_NOT_FOUND,
				"no zone \"%s\" (did you mean \"%s\"? --new makes a new one)",
				wanted->name, zone->name);
	return 0;
}

/* A copy goes into the configuration, which then holds even if that package is removed. */
static int supply_from_packages(struct request *request, struct model *model,
				const struct object *wanted)
{
	struct import import = import_begin(model, FIREWALLD_STOCK, FIREWALLD_STOCK);
	const struct object *supplied;
	const char *title;
	json_t *value;
	size_t i;

	if (*wanted->name && !model_find(model, wanted->kind, wanted->name) &&
	    !json_flag(request->json, "new") && import_named(&import, wanted->kind, wanted->name) &&
	    (supplied = model_find(model, wanted->kind, wanted->name)))
		import_references(&import, supplied, false);
	import_references(&import, wanted, false);
	json_object_foreach(import.files, title, value)
		request_warn(request, "%s was copied from %s", title, json_string_value(value));
	json_array_foreach(import.left_out, i, value)
		fail_with(&request->error, ERROR_FILE, "%s:%lld: %s", json_text(value, "file"),
			  json_count(value, "line"), json_text(value, "message"));
	import_end(&import);
	return i ? -1 : 0;
}

static int edit_add(struct request *request, struct model *model, const void *wanted)
{
	if (supply_from_packages(request, model, wanted))
		return -1;
	model_add_items(model, wanted);
	return 0;
}

static int add(struct request *request, const struct object *wanted)
{
	warn_of_host_bits(request);
	return check_new_zone(request, wanted) ? -1 : change_edit(request, edit_add, wanted);
}

static int edit_remove(struct request *request, struct model *model, const void *wanted)
{
	model_remove_items(model, wanted);
	return 0;
}

static int remove_items(struct request *request, const struct object *wanted)
{
	if (*wanted->name && !exists(request, wanted))
		return fail_missing(request, wanted);
	if (change_edit(request, edit_remove, wanted))
		return -1;
	if (request->already)
		warn_of_remaining_cover(request, wanted);
	return 0;
}

static int edit_delete(struct request *request, struct model *model, const void *wanted)
{
	return model_delete_object(model, request->daemon->stock, wanted, &request->error);
}

static int delete_object(struct request *request, const struct object *wanted)
{
	if (!exists(request, wanted))
		return fail_missing(request, wanted);
	if (model_find(request->daemon->stock, wanted->kind, wanted->name) &&
	    !object_classes[wanted->kind].stock_is_deletable)
		request_warn(request, "%s is built in, so it stays, as shipped", wanted->title);
	return change_edit(request, edit_delete, wanted);
}

static int edit_one(struct request *request, struct model *model, const json_t *edit)
{
	const char *verb = json_text(edit, "command");
	struct object *wanted = object_from_request(edit, &request->error);
	int result = -1;

	if (wanted && streq(verb, "add"))
		result = edit_add(request, model, wanted);
	else if (wanted && streq(verb, "remove"))
		result = edit_remove(request, model, wanted);
	else if (wanted && streq(verb, "delete"))
		result = edit_delete(request, model, wanted);
	else if (wanted)
		fail_with(&request->error, ERROR_BAD_REQUEST,
			  "an edit's \"command\" is add, remove or delete");
	object_release(wanted);
	return result;
}

static int edit_all(struct request *request, struct model *model, const void *edits)
{
	const json_t *edit;
	size_t i;

	json_array_foreach(edits, i, edit)
		if (request_check_keys(request, edit, " kind name items as_typed ") ||
		    edit_one(request, model, edit))
			return -1;
	return 0;
}

int handle_edit(struct request *request)
{
	const json_t *edits = json_object_get(request->json, "edits");

	if (!json_is_array(edits) || json_array_size(edits) > EDITS_MAX)
		return fail_with(&request->error, ERROR_BAD_REQUEST,
				 "\"edits\" is an array of at most %d requests", EDITS_MAX);
	return change_edit(request, edit_all, edits);
}

static int has(struct request *request, const struct object *wanted)
{
	const struct object *object =
		model_find(request_model(request), wanted->kind, wanted->name);

	if (!object)
		return fail_missing(request, wanted);
	json_object_set_new(request->result, "has", json_boolean(object_has_items(object, wanted)));
	return 0;
}

static json_t *describe(const struct request *request, const struct object *object)
{
	json_t *json = object_to_json(object, json_flag(request->json, "as_typed"));
	const struct model *model = request_model(request);

	if (object->kind == OBJECT_ZONE) {
		json_object_set_new(json, "default", json_boolean(object == zone_default(model)));
		json_object_set_new(json, "active", json_boolean(zone_is_active(model, object)));
	} else if (object->kind == OBJECT_POLICY) {
		json_object_set_new(json, "active", json_boolean(policy_is_active(model, object)));
	}
	return json;
}

static int show(struct request *request, const struct object *wanted)
{
	const struct object *object =
		model_find(request_model(request), wanted->kind, wanted->name);

	if (!object && *wanted->name)
		return fail_missing(request, wanted);
	json_decref(request->result);
	request->result = describe(request, object ? object : wanted);
	return 0;
}

int handle_add(struct request *request)
{
	return with_object(request, add);
}

int handle_remove(struct request *request)
{
	return with_object(request, remove_items);
}

int handle_delete(struct request *request)
{
	return with_object(request, delete_object);
}

int handle_has(struct request *request)
{
	return with_object(request, has);
}

int handle_show(struct request *request)
{
	return with_object(request, show);
}

int handle_list(struct request *request)
{
	int named = object_kind_named(json_text(request->json, "kind"));
	const struct model *model = request_model(request);
	const struct object *object;
	json_t *list;

	if (named < 0)
		return fail_with(&request->error, ERROR_BAD_REQUEST,
				 "the request needs a \"kind\" such as \"zone\"");
	list = json_array();
	model_for_each(object, model, (enum object_kind)named)
		json_array_append_new(list, describe(request, object));
	json_object_set_new(request->result, object_classes[named].plural, list);
	return 0;
}

static int answer_zone(struct request *request, const struct object *zone, const char *interface)
{
	json_object_set_new(request->result, "zone", json_string(zone->name));
	if (interface)
		json_object_set_new(request->result, "interface", json_string(interface));
	return 0;
}

static int zone_of_address(struct request *request, const struct parsed *address)
{
	const struct prefix *prefix = &address->value.prefix;
	const struct model *model = request_model(request);
	const struct object *zone = zone_of_source(model, prefix);
	struct route_answer route;

	if (zone)
		return answer_zone(request, zone, NULL);
	if (prefix->family == AF_PACKET || route_lookup(&request->daemon->rtnl, prefix, &route))
		return fail_with(&request->error, ERROR_NOT_FOUND,
				 "no source covers %s, and no route leads there; ask about the "
				 "interface that it arrives on",
				 address->text);
	if (!route.unicast)
		return fail_with(&request->error, ERROR_INVALID,
				 "%s is this host's own, or a group's; ask about a sender's "
				 "address, or an interface",
				 address->text);
	return answer_zone(request, zone_of_interface(model, route.interface), route.interface);
}

int handle_zone_of(struct request *request)
{
	const char *name = json_text(request->json, "name");
	struct parsed address = { 0 }, interface = { 0 };
	bool like_address = strpbrk(name, ":/") || !name[strspn(name, "0123456789.")];

	if (parse_source(name, &address) && address.value.prefix.family)
		return zone_of_address(request, &address);
	if (like_address || !parse_interface(name, &interface))
		return fail_with(&request->error, ERROR_INVALID,
				 "\"%.100s\" is neither an interface's name nor an address", name);
	if (!if_nametoindex(name))
		request_warn(request, "this host has no interface %s now", name);
	return answer_zone(request, zone_of_interface(request_model(request), name), name);
}
