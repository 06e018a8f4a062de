// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/general.h"

#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/edits.h"
#include "firewalld/dbus/handed.h"
#include "firewalld/dbus/methods/bindings.h"
#include "firewalld/dbus/site/reload.h"
#include "model/helper.h"
#include "model/protocol_syntax.h"
#include "net/icmp.h"

/* The dispatcher has checked the caller. */
static json_t *authorise(struct call *call)
{
	return DONE;
}

static json_t *reload(struct call *call)
{
	if (!site_reload(call, RELOAD))
		return NULL;
	handed_follow_reload(call);
	return DONE;
}

static json_t *check_file(struct call *call)
{
	return site_reload(call, RELOAD_CHECK) ? DONE : NULL;
}

static json_t *save(struct call *call)
{
	if (!daemon_request(call, "RT_TO_PERM_FAILED",
			    json_pack("{s:s, s:b}", "command", "save", "keep_objects", true)))
		return NULL;
	return handed_check_saved(call) ? DONE : NULL;
}

static json_t *get_setting(struct call *call, enum item_id id)
{
	const char *text = daemon_setting(call, id);

	return text ? call_keep(call, json_string(text)) : NULL;
}

/* In both configurations. */
static bool change_setting(struct call *call, enum item_id id, const char *value, const char *fault,
			   const char *signal)
{
	if (!daemon_request(call, fault,
			    json_pack("{s:s, s:s, s:{s:s}}", "command", "add", "kind", "settings",
				      "items", item_kinds[id].name, value)))
		return false;
	bridge_emit(call->bridge, ROOT_PATH, ROOT, signal, "s", json_pack("[s]", value));
	return true;
}

static json_t *get_default_zone(struct call *call)
{
	return get_setting(call, ITEM_DEFAULT_ZONE);
}

static json_t *set_default_zone(struct call *call)
{
	const struct object *zone = daemon_load_subject(call);
	const char *old = daemon_setting(call, ITEM_DEFAULT_ZONE);
	json_t *edits = call_keep(call, json_array());

	if (!zone || !old)
		return NULL;
	if (streq(old, zone->name))
		return call_refuse(call, "ZONE_ALREADY_SET", "%s", old);
	if (!change_setting(call, ITEM_DEFAULT_ZONE, zone->name, "INVALID_ZONE",
			    "DefaultZoneChanged"))
		return NULL;
	bindings_plan_default_zone(call, edits, old, zone->name);
	return edits_commit(call, "COMMAND_FAILED", edits);
}

static json_t *get_log_denied(struct call *call)
{
	return get_setting(call, ITEM_LOG_DENIED);
}

static json_t *set_log_denied(struct call *call)
{
	const char *value = call_take_text(call), *old = daemon_setting(call, ITEM_LOG_DENIED);

	if (!old || streq(old, value))
		return call_refuse(call, "ALREADY_SET", "%s", value);
	if (!change_setting(call, ITEM_LOG_DENIED, value, "INVALID_VALUE", "LogDeniedChanged"))
		return NULL;
	/* So does firewalld, and scripts count on it. */
	return reload(call);
}

static json_t *get_icmp_types(struct call *call)
{
	json_t *names = call_keep(call, json_array());

	for (size_t i = 0; icmp_type_at(i); i++)
		json_array_append_new(names, json_string(icmp_type_at(i)->name));
	return names;
}

static json_t *get_icmp_type(struct call *call)
{
	const char *name = call_take_text(call);
	struct parsed parsed = { 0 };
	bool four, six;

	if (!parse_icmp_type(name, &parsed))
		return call_refuse(call, "INVALID_ICMPTYPE", "%s: %s", name, parsed.text);
	four = icmp_message(parsed.value.icmp, AF_INET);
	six = icmp_message(parsed.value.icmp, AF_INET6);
	return call_keep(call, json_pack("[s, s, s, [s*]]", "", parsed.text, "",
					 four == six ? NULL :
					 four	     ? "ipv4" :
						       "ipv6"));
}

static json_t *get_helpers(struct call *call)
{
	json_t *names = call_keep(call, json_array());

	for (size_t i = 0; i < HELPER_COUNT; i++)
		if (!i || !streq(helpers[i].name, helpers[i - 1].name))
			json_array_append_new(names, json_string(helpers[i].name));
	return names;
}

static json_t *get_automatic_helpers(struct call *call)
{
	return call_keep(call, json_string("no"));
}

static json_t *set_automatic_helpers(struct call *call)
{
	if (streq(call_take_text(call), "no"))
		return DONE;
	return call_refuse(
		call, "COMMAND_FAILED",
		"gwnat does not support automatic helpers; add a service that has the helper");
}

static json_t *answer_no(struct call *call)
{
	return json_false();
}

static json_t *query_panic(struct call *call)
{
	const char *value = daemon_setting(call, ITEM_PANIC);

	return value ? json_boolean(streq(value, "on")) : NULL;
}

static json_t *switch_panic(struct call *call)
{
	bool on = starts_with(call->method->name, "enable");

	if (query_panic(call) == json_boolean(on))
		return call_refuse(call, on ? "ALREADY_ENABLED" : "NOT_ENABLED", "panic mode is %s",
				   on ? "on already" : "off");
	if (!daemon_request(call, "COMMAND_FAILED",
			    json_pack("{s:s, s:s, s:{s:s}, s:b}", "command", "add", "kind",
				      "settings", "items", item_kinds[ITEM_PANIC].name,
				      on ? "on" : "off", "runtime", true)))
		return NULL;
	bridge_emit(call->bridge, ROOT_PATH, ROOT, on ? "PanicModeEnabled" : "PanicModeDisabled",
		    "", NULL);
	return DONE;
}

static json_t *refuse_as_unsupported(struct call *call)
{
	return call_refuse(call, "COMMAND_FAILED", "gwnat does not support %s", call->method->name);
}

static const struct method methods[] = {
	{ ROOT, "authorizeAll", "", "", .handle = authorise },
	{ ROOT, "reload", "", "", .handle = reload },
	{ ROOT, "completeReload", "", "", .handle = reload },
	{ ROOT, "checkPermanentConfig", "", "", .handle = check_file },
	{ ROOT, "runtimeToPermanent", "", "", .handle = save },
	{ ROOT, "getDefaultZone", "", "s", .handle = get_default_zone },
	{ ROOT, "setDefaultZone", "s", "", set_default_zone, .kind = OBJECT_ZONE,
	  .arguments = "zone" },
	{ ROOT, "getLogDenied", "", "s", .handle = get_log_denied },
	{ ROOT, "setLogDenied", "s", "", .handle = set_log_denied },
	{ ROOT, "listIcmpTypes", "", "as", .handle = get_icmp_types },
	{ ROOT, "getIcmpTypeSettings", "s", "(sssas)", .handle = get_icmp_type },
	{ CONFIG, "getIcmpTypeNames", "", "as", .handle = get_icmp_types },
	{ ROOT, "getHelpers", "", "as", .handle = get_helpers },
	{ CONFIG, "getHelperNames", "", "as", .handle = get_helpers },
	{ ROOT, "getAutomaticHelpers", "", "s", .handle = get_automatic_helpers },
	{ ROOT, "setAutomaticHelpers", "s", "", .handle = set_automatic_helpers },
	{ ROOT, "queryPanicMode", "", "b", .handle = query_panic },
	{ ROOT, "enablePanicMode", "", "", .handle = switch_panic },
	{ ROOT, "disablePanicMode", "", "", .handle = switch_panic },
	{ ROOT_LOCKDOWN, "queryLockdown", "", "b", .handle = answer_no },
	/* Without a signature, the client would fail before it could hear why. */
	{ CONFIG, "addIcmpType", "s(sssas)", "o", .handle = refuse_as_unsupported },
	{ CONFIG, "addHelper", "s(sssssa(ss))", "o", .handle = refuse_as_unsupported },
};

void general_add_methods(struct bridge *bridge)
{
	METHODS_ADD(bridge, methods);
	signal_add(bridge, ROOT, "Reloaded", "", "");
	signal_add(bridge, ROOT, "DefaultZoneChanged", "s", "zone");
	signal_add(bridge, ROOT, "LogDeniedChanged", "s", "value");
	signal_add(bridge, ROOT, "PanicModeEnabled", "", "");
	signal_add(bridge, ROOT, "PanicModeDisabled", "", "");
}
