// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/query.h"

#include "base/json.h"
#include "base/warnings.h"
#include "control/protocol.h"
#include "gwnatd/api/wanted.h"
#include "model/address_syntax.h"
#include "model/edit.h"
#include "model/zone.h"
#include "netlink/route.h"

/* NULL unless it is a set with a file. */
static const struct feed *feed_of(const struct request *request, const struct object *object)
{
	const char *path = object_text(object, ITEM_FILE);

	return path ? dict_get(&request->gateway->supplement.feeds, path) : NULL;
}

static bool feed_covers(const struct feed *feed, const struct object *set, const struct item *item)
{
	int family = object_number(set, ITEM_FAMILY);
	char text[ADDRESS_TEXT_MAX];

	if (item->id != ITEM_ENTRY || item_is_host_list(item) ||
	    (family && family != item->value.prefix.family))
		return false;
	for (int length = item->value.prefix.length; length >= 0; length--) {
		const struct prefix wider = prefix_shortened(item->value.prefix, length);

		if (object_find(feed->entries, ITEM_ENTRY, prefix_text(&wider, text)))
			return true;
	}
	return false;
}

static bool has_with_feed(const struct object *set, const struct feed *feed,
			  const struct object *wanted)
{
	const struct item *item;

	dict_for_each(item, &wanted->items)
		if (!object_has(set, item) && !feed_covers(feed, set, item))
			return false;
	return true;
}

static int has(struct request *request, const struct object *wanted)
{
	const struct object *object =
		model_find(request_model(request), wanted->kind, wanted->name);
	const struct feed *feed;

	if (!object)
		return fail_missing(request, wanted);
	feed = feed_of(request, object);
	json_object_set_new(request->result, "has",
			    json_boolean(feed ? has_with_feed(object, feed, wanted) :
						object_has_items(object, wanted)));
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
	} else if (feed_of(request, object)) {
		json_object_set_new(json, "file_entries",
				    json_integer(feed_of(request, object)->entries->items.count));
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

static int handle_has(struct request *request)
{
	return with_wanted(request, has);
}

static int handle_show(struct request *request)
{
	return with_wanted(request, show);
}

static int handle_list(struct request *request)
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
	struct model *whole = model_copy(model);
	const struct object *zone;
	struct route_answer route;

	model_supplement(whole, &request->gateway->supplement);
	zone = zone_of_source(whole, prefix);
	zone = zone ? model_find(model, OBJECT_ZONE, zone->name) : NULL;
	model_free(whole);
	if (zone)
		return answer_zone(request, zone, NULL);
	if (prefix->family == AF_PACKET ||
	    route_lookup(&request->gateway->kernel->host->rtnl, prefix, &route))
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

static int handle_zone_of(struct request *request)
{
	const char *name = json_text(request->json, "name");
	struct parsed address = { 0 }, interface = { 0 };
	bool like_address = strpbrk(name, ":/") || !name[strspn(name, "0123456789.")];

	if (parse_source(name, &address) && address.value.prefix.family &&
	    address.value.prefix.family != FAMILY_HOST_LIST)
		return zone_of_address(request, &address);
	if (like_address || !parse_interface(name, &interface))
		return fail_with(&request->error, ERROR_INVALID,
				 "\"%.100s\" is neither an interface's name nor an address", name);
	if (!if_nametoindex(name))
		warnings_add(request->warnings, "this host has no interface %s now", name);
	return answer_zone(request, zone_of_interface(request_model(request), name), name);
}

const struct command query_commands[] = {
	{ "has", handle_has, " kind name items runtime permanent " },
	{ "show", handle_show, " kind name runtime permanent as_typed " },
	{ "list", handle_list, " kind runtime permanent as_typed " },
	{ "zone-of", handle_zone_of, " name runtime permanent " },
	{ 0 },
};
