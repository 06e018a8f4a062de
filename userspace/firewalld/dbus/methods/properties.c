// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/properties.h"

#include "base/json.h"
#include "base/text.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/wire.h"

/* The release whose API this is. Clients choose their methods by it. */
#define FIREWALLD_VERSION "1.3.3"
#define INTERFACE_VERSION "1.15"

static const char *state_of_daemon(struct call *call)
{
	const json_t *status =
		daemon_request(call, "COMMAND_FAILED", json_pack("{s:s}", "command", "status"));

	free(call->refusal);
	call->refusal = NULL;
	if (!status)
		return "INIT";
	return streq(json_text(status, "state"), "running") && !call->bridge->files_failed ?
		       "RUNNING" :
		       "FAILED";
}

static bool is_on(struct call *call, enum item_id id)
{
	const char *value = daemon_setting(call, id);

	return value && streq(value, "on");
}

static json_t *of_root(struct call *call)
{
	/* First, because reading the state forgives a daemon that is down. */
	bool rpfilter = is_on(call, ITEM_CHECK_UPLINK_SOURCES);

	return json_pack("{s:s, s:s, s:s, s:b, s:b, s:b, s:b, s:b, s:[s, s]}", "version",
			 FIREWALLD_VERSION, "interface_version", INTERFACE_VERSION, "state",
			 state_of_daemon(call), "IPv4", true, "IPv6", true, "IPv6_rpfilter",
			 rpfilter, "BRIDGE", false, "IPSet", true, "IPSetTypes", "hash:ip",
			 "hash:net");
}

static json_t *of_config(struct call *call)
{
	return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s}", "DefaultZone",
			 daemon_setting(call, ITEM_DEFAULT_ZONE), "LogDenied",
			 daemon_setting(call, ITEM_LOG_DENIED), "FirewallBackend", "nftables",
			 "CleanupOnExit", "no", "Lockdown", "no", "IPv6_rpfilter",
			 is_on(call, ITEM_CHECK_UPLINK_SOURCES) ? "yes" : "no", "FlushAllOnReload",
			 is_on(call, ITEM_FLUSH_ON_RELOAD) ? "yes" : "no", "AllowZoneDrifting",
			 "no");
}

static json_t *of_object(struct call *call)
{
	enum object_kind kind = OBJECT_ZONE;
	const struct object *object, *original;

	while (api_kinds[kind].interface != call->own_interface)
		kind++;
	object = daemon_load(call, kind, call->name);
	original = daemon_find_shipped(call, kind, call->name);
	if (!object)
		return NULL;
	return json_pack("{s:s, s:s, s:s, s:b, s:b}", "name", object->name, "path", "/etc/gwnat",
			 "filename", "gwnat.conf", "builtin", object_equal(object, original),
			 "default", !original || object_equal(object, original));
}

static json_t *get_all(struct call *call)
{
	if (!streq(call_take_text(call), interface_name(call->own_interface)))
		return call_keep(call, json_object());
	if (call->name)
		return call_keep(call, of_object(call));
	return call_keep(call, call->own_interface == ROOT ? of_root(call) : of_config(call));
}

static json_t *get(struct call *call)
{
	const json_t *all = get_all(call);
	const char *name = call_take_text(call);
	json_t *value = json_object_get(all, name);

	return value ? value :
		       call_refuse(call, "INVALID_PROPERTY", "Property '%s' does not exist", name);
}

static json_t *set(struct call *call)
{
	const char *name = wire_text_at(call->arguments, 1),
		   *value = wire_text_at(call->arguments, 2);
	enum item_id id = streq(name, "LogDenied") ? ITEM_LOG_DENIED : ITEM_FLUSH_ON_RELOAD;

	if (call->own_interface != CONFIG || !lists_word(" LogDenied FlushAllOnReload ", name))
		return call_refuse(call, "COMMAND_FAILED", "gwnat does not support setting %s",
				   name);
	if (!value)
		return call_refuse(call, "INVALID_TYPE", "%s is a string", name);
	return daemon_request(call, "INVALID_VALUE",
			      json_pack("{s:s, s:s, s:{s:s}, s:b}", "command", "add", "kind",
					"settings", "items", item_kinds[id].name, value,
					"permanent", true));
}

void properties_add_methods(struct bridge *bridge)
{
	static const struct method methods[] = {
		{ PROPERTIES, "Get", "ss", "v", .handle = get },
		{ PROPERTIES, "GetAll", "s", "a{sv}", .handle = get_all },
		{ PROPERTIES, "Set", "ssv", "", .handle = set },
	};

	METHODS_ADD(bridge, methods);
}
