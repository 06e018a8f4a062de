// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/destinations.h"

#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/edits.h"
#include "firewalld/dbus/settings.h"

static json_t *get_all(struct call *call)
{
	const struct object *service = daemon_load_subject(call);
	json_t *all = service ?
			      json_object_get(settings_get(call, service, "a{sv}"), "destination") :
			      NULL;

	return all || !service ? all : call_keep(call, json_object());
}

static json_t *store(struct call *call, json_t *all)
{
	const struct object *old = daemon_load_subject(call);
	struct object *next = old ? call_keep_object(call, object_copy(old)) : NULL;

	if (!next ||
	    !settings_put(call, next, call_keep(call, json_pack("{s:O}", "destination", all))))
		return NULL;
	return edits_store(call, old, next);
}

static json_t *set_all(struct call *call)
{
	return store(call, call_take_value(call));
}

static json_t *get(struct call *call)
{
	const char *family = call_take_text(call);
	json_t *address = json_object_get(get_all(call), family);

	return address ? address :
			 call_refuse(call, "NOT_ENABLED", "'%s' has no %s destination", call->name,
				     family);
}

static json_t *query(struct call *call)
{
	const char *family = call_take_text(call);

	return json_boolean(
		json_equal(json_object_get(get_all(call), family), call_take_value(call)));
}

static json_t *set(struct call *call)
{
	const char *family = call_take_text(call);
	json_t *all = get_all(call), *address = call_take_value(call);

	if (json_equal(json_object_get(all, family), address))
		return call_refuse(call, "ALREADY_ENABLED", "'%s' has that destination",
				   call->name);
	return json_object_set(all, family, address) ? NULL : store(call, all);
}

static json_t *remove_one(struct call *call)
{
	const char *family = call_take_text(call);
	json_t *all = get_all(call);

	if (json_object_del(all, family))
		return call_refuse(call, "NOT_ENABLED", "'%s' has no %s destination", call->name,
				   family);
	return store(call, all);
}

void destinations_add_methods(struct bridge *bridge)
{
	struct method methods[] = {
		{ CONFIG_SERVICE, "getDestinations", "", "a{ss}", .handle = get_all },
		{ CONFIG_SERVICE, "setDestinations", "a{ss}", "", set_all,
		  .arguments = "destinations" },
		{ CONFIG_SERVICE, "getDestination", "s", "s", get, .arguments = "family" },
		{ CONFIG_SERVICE, "setDestination", "ss", "", set, .arguments = "family address" },
		{ CONFIG_SERVICE, "removeDestination", "s", "", remove_one, .arguments = "family" },
		{ CONFIG_SERVICE, "queryDestination", "ss", "b", query,
		  .arguments = "family address" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(methods); i++)
		methods[i].kind = OBJECT_SERVICE;
	METHODS_ADD(bridge, methods);
}
