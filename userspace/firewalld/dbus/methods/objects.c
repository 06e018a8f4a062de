// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/methods/objects.h"

#include "base/json.h"
#include "base/text.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/docker.h"
#include "firewalld/dbus/edits.h"
#include "firewalld/dbus/fields.h"
#include "firewalld/dbus/paths.h"
#include "firewalld/dbus/settings.h"
#include "firewalld/dbus/wire.h"
#include "model/zone.h"

#define ZONE_TUPLE "(sssbsasa(ss)asba(ssss)asasasasa(ss)b)"
#define SERVICE_TUPLE "(sssa(ss)asa{ss}asa(ss))"
#define SET_TUPLE "(ssssa{ss}as)"
#define SETTINGS "a{sv}"
#define ZONE_NAME_MAX 17
#define POLICY_NAME_MAX 18

/* firewalld does not ship these, so sites have made their own. */
#define CLUSTER_SERVICES " beegfs cluster-head flexlm lustre pxe slurm warewulf xcat "

static json_t *get_names(struct call *call)
{
	return daemon_list_names(call, call->method->kind);
}

static json_t *get_paths(struct call *call)
{
	json_t *names = get_names(call), *paths = call_keep(call, json_array());

	for (size_t i = 0; i < json_array_size(names); i++)
		json_array_append_new(paths, json_string(path_of_object(call, call->method->kind,
									wire_text_at(names, i))));
	return paths;
}

static json_t *get_path(struct call *call)
{
	enum object_kind kind = call->method->kind;
	const char *name = call_take_text(call);

	if (!daemon_has(call, kind, name))
		return call_refuse(call, api_kinds[kind].invalid, "%s", name);
	return call_keep(call, json_string(path_of_object(call, kind, name)));
}

static json_t *query(struct call *call)
{
	return json_boolean(daemon_has(call, call->method->kind, call_take_text(call)));
}

static json_t *is_immutable(struct call *call)
{
	return daemon_load_subject(call) ? json_false() : NULL;
}

/* To firewalld, a policy is active only if a zone at each end is. */
static bool lacks_uplink(struct call *call, const struct object *policy)
{
	const json_t *zones = object_find(policy, ITEM_TO, ZONE_UPLINK) ?
				      daemon_list(call, OBJECT_ZONE) :
				      NULL,
		     *listed;
	size_t i;

	json_array_foreach(zones, i, listed) {
		const struct object *zone =
			json_flag(listed, "active") ?
				daemon_find(call, OBJECT_ZONE, json_text(listed, "name")) :
				NULL;

		if (zone && object_masquerades(zone))
			return false;
	}
	return zones;
}

static json_t *get_active(struct call *call)
{
	enum object_kind kind = call->method->kind;
	json_t *active = call_keep(call, json_object()), *objects = daemon_list(call, kind),
	       *listed;
	size_t i;

	json_array_foreach(objects, i, listed) {
		const struct object *object = daemon_find(call, kind, json_text(listed, "name"));
		json_t *ends = call_keep(call, json_object());

		if (!object || (kind == OBJECT_POLICY &&
				(!json_flag(listed, "active") || lacks_uplink(call, object))))
			continue;
		for (const struct field *field = field_table; field->key; field++)
			if (lists_word(" interfaces sources ingress_zones egress_zones ",
				       field->key) &&
			    object_has_any(object, field->id))
				json_object_set(ends, field->key, field_get(call, field, object));
		if (json_object_size(ends))
			json_object_set(active, object->name, ends);
	}
	return active;
}

static json_t *get_settings(struct call *call)
{
	const struct object *object = daemon_load_subject(call);

	return object ? settings_get(call, object, call->method->out) : NULL;
}

static json_t *update(struct call *call)
{
	const struct object *old = daemon_load_subject(call);
	struct object *next = old ? call_keep_object(call, object_copy(old)) : NULL;

	if (!next || !settings_put(call, next, call_take_value(call)) ||
	    !edits_store(call, old, next))
		return NULL;
	if (!call->permanent)
		bridge_emit(call->bridge, ROOT_PATH, call->method->interface,
			    call_keep_text(call, "%sUpdated", api_kinds[next->kind].noun),
			    "s" SETTINGS,
			    json_pack("[s, O]", next->name, settings_get(call, next, SETTINGS)));
	return DONE;
}

static bool is_cluster_service(enum object_kind kind, const char *name)
{
	return kind == OBJECT_SERVICE && lists_word(CLUSTER_SERVICES, name);
}

/* firewalld's are stricter than gwnat's. */
static bool check_name(struct call *call, enum object_kind kind, const char *name)
{
	size_t longest = kind == OBJECT_ZONE ? ZONE_NAME_MAX : POLICY_NAME_MAX;

	if (kind != OBJECT_SET && strchr(name, '.'))
		return call_refuse(call, "INVALID_NAME", "'.' is not allowed in '%s'", name);
	if (kind <= OBJECT_POLICY && strlen(name) > longest)
		return call_refuse(call, "INVALID_NAME",
				   "'%s' has more than %zu characters; gwctl takes longer names",
				   name, longest);
	return true;
}

/* An empty object with a name that is free, or that only one of gwnat's own services has. */
static struct object *claim_name(struct call *call, const char *name,
				 const struct object **shadowed)
{
	enum object_kind kind = call->method->kind;
	struct error error = { 0 };
	struct object *object = object_parse(kind, name, 0, &error);

	if (!object)
		return call_refuse(call, "INVALID_NAME", "%s", error.message);
	call_keep_object(call, object);
	*shadowed = daemon_find(call, kind, name);
	if (!*shadowed && !check_name(call, kind, name))
		return NULL;
	if (*shadowed && !(is_cluster_service(kind, name) &&
			   object_equal(*shadowed, daemon_find_shipped(call, kind, name))))
		return call_refuse(call, "NAME_CONFLICT", "%s exists", object->title);
	if (kind <= OBJECT_POLICY &&
	    daemon_has(call, kind == OBJECT_ZONE ? OBJECT_POLICY : OBJECT_ZONE, name))
		return call_refuse(call, "NAME_CONFLICT", "a zone and a policy cannot both be '%s'",
				   name);
	return call->refusal ? NULL : object;
}

static json_t *create(struct call *call)
{
	const struct object *shadowed;
	struct object *object = claim_name(call, call_take_text(call), &shadowed);

	if (!object || !settings_put(call, object, call_take_value(call)))
		return NULL;
	if (docker_is_caller(call))
		docker_narrow(object);
	if (!edits_store(call, shadowed, object))
		return NULL;
	bridge_emit(call->bridge, CONFIG_PATH, CONFIG,
		    call_keep_text(call, "%sAdded", api_kinds[object->kind].noun), "s",
		    json_pack("[s]", object->name));
	return call_keep(call, json_string(path_of_object(call, object->kind, object->name)));
}

static bool plan_removal(struct call *call, json_t *edits, const struct object *object)
{
	const struct object *original = daemon_find_shipped(call, object->kind, object->name);
	bool is_own =
		!original || streq(object->title, "policy cluster-out") ||
		(is_cluster_service(object->kind, object->name) && !object_equal(object, original));

	if (!is_own)
		return call_refuse(call, api_kinds[object->kind].builtin, "'%s' is built-in",
				   object->name);
	return edits_plan(call, edits, object, NULL);
}

static json_t *announce(struct call *call, const struct object *object, const char *signal,
			const char *name)
{
	bridge_emit(call->bridge, path_of_object(call, object->kind, object->name),
		    call->method->interface, signal, "s", json_pack("[s]", name));
	return DONE;
}

/* firewalld takes a deleted service out of the zones and policies that list it. */
static void plan_withdrawal(struct call *call, json_t *edits, const struct object *service)
{
	for (enum object_kind kind = OBJECT_ZONE; kind <= OBJECT_POLICY; kind++) {
		const json_t *users = daemon_list(call, kind), *listed;
		size_t i;

		json_array_foreach(users, i, listed) {
			const struct object *user =
				daemon_find(call, kind, json_text(listed, "name"));
			const struct item *use =
				user ? object_find(user, ITEM_SERVICE, service->name) : NULL;
			struct object *next =
				use ? call_keep_object(call, object_copy(user)) : NULL;

			if (!next)
				continue;
			object_remove(next, use);
			edits_plan(call, edits, user, next);
		}
	}
}

static json_t *remove_object(struct call *call)
{
	const struct object *object = daemon_load_subject(call);
	json_t *edits = call_keep(call, json_array());

	if (object && object->kind == OBJECT_SERVICE &&
	    !daemon_find_original(call, OBJECT_SERVICE, object->name))
		plan_withdrawal(call, edits, object);
	if (!object || call->refusal || !plan_removal(call, edits, object) ||
	    !edits_commit(call, api_kinds[object->kind].invalid, edits))
		return NULL;
	return announce(call, object, "Removed", object->name);
}

static json_t *rename_object(struct call *call)
{
	const struct object *old = daemon_load_subject(call), *shadowed;
	struct object *next = old ? claim_name(call, call_take_text(call), &shadowed) : NULL;
	json_t *edits = call_keep(call, json_array());
	struct item *item;

	if (!next)
		return NULL;
	dict_for_each(item, &old->items)
		object_add(next, item);
	if (!plan_removal(call, edits, old) || !edits_plan(call, edits, shadowed, next) ||
	    !edits_commit(call, api_kinds[old->kind].invalid, edits))
		return NULL;
	path_follow_rename(call->bridge, old->kind, old->name, next->name);
	return announce(call, next, "Renamed", next->name);
}

static json_t *load_defaults(struct call *call)
{
	const struct object *object = daemon_load_subject(call);
	const struct object *original =
		object ? daemon_find_shipped(call, object->kind, object->name) : NULL;

	/* To firewalld, one that was changed and changed back is no longer as shipped. */
	if (!original || (object_equal(object, original) &&
			  !json_object_get(call->bridge->edited, object->title)))
		return call_refuse(call, "NO_DEFAULTS", "'%s' is not built-in, or is unchanged",
				   call->name);
	if (!edits_store(call, object, daemon_find_original(call, object->kind, object->name)))
		return NULL;
	json_object_del(call->bridge->edited, object->title);
	return DONE;
}

static const struct method methods[] = {
	{ ROOT_ZONE, "getZones", "", "as", get_names, .kind = OBJECT_ZONE },
	{ ROOT_ZONE, "getActiveZones", "", "a{sa{sas}}", get_active, .kind = OBJECT_ZONE },
	{ ROOT_ZONE, "isImmutable", "s", "b", is_immutable, .kind = OBJECT_ZONE },
	{ ROOT, "getZoneSettings", "s", ZONE_TUPLE, get_settings, .kind = OBJECT_ZONE },
	{ ROOT_ZONE, "getZoneSettings2", "s", SETTINGS, get_settings, .kind = OBJECT_ZONE },
	{ ROOT_ZONE, "setZoneSettings2", "s" SETTINGS, "", update, .kind = OBJECT_ZONE },
	{ CONFIG, "listZones", "", "ao", get_paths, .kind = OBJECT_ZONE },
	{ CONFIG, "getZoneNames", "", "as", get_names, .kind = OBJECT_ZONE },
	{ CONFIG, "getZoneByName", "s", "o", get_path, .kind = OBJECT_ZONE },
	{ CONFIG, "addZone", "s" ZONE_TUPLE, "o", create, .kind = OBJECT_ZONE },
	{ CONFIG, "addZone2", "s" SETTINGS, "o", create, .kind = OBJECT_ZONE },
	{ CONFIG_ZONE, "getSettings", "", ZONE_TUPLE, get_settings, .kind = OBJECT_ZONE },
	{ CONFIG_ZONE, "getSettings2", "", SETTINGS, get_settings, .kind = OBJECT_ZONE },
	{ CONFIG_ZONE, "update", ZONE_TUPLE, "", update, .kind = OBJECT_ZONE },
	{ CONFIG_ZONE, "update2", SETTINGS, "", update, .kind = OBJECT_ZONE },

	{ ROOT_POLICY, "getPolicies", "", "as", get_names, .kind = OBJECT_POLICY },
	{ ROOT_POLICY, "getActivePolicies", "", "a{sa{sas}}", get_active, .kind = OBJECT_POLICY },
	{ ROOT_POLICY, "getPolicySettings", "s", SETTINGS, get_settings, .kind = OBJECT_POLICY },
	{ ROOT_POLICY, "setPolicySettings", "s" SETTINGS, "", update, .kind = OBJECT_POLICY },
	{ CONFIG, "listPolicies", "", "ao", get_paths, .kind = OBJECT_POLICY },
	{ CONFIG, "getPolicyNames", "", "as", get_names, .kind = OBJECT_POLICY },
	{ CONFIG, "getPolicyByName", "s", "o", get_path, .kind = OBJECT_POLICY },
	{ CONFIG, "addPolicy", "s" SETTINGS, "o", create, .kind = OBJECT_POLICY },
	{ CONFIG_POLICY, "getSettings", "", SETTINGS, get_settings, .kind = OBJECT_POLICY },
	{ CONFIG_POLICY, "update", SETTINGS, "", update, .kind = OBJECT_POLICY },

	{ ROOT, "listServices", "", "as", get_names, .kind = OBJECT_SERVICE },
	{ ROOT, "getServiceSettings", "s", SERVICE_TUPLE, get_settings, .kind = OBJECT_SERVICE },
	{ ROOT, "getServiceSettings2", "s", SETTINGS, get_settings, .kind = OBJECT_SERVICE },
	{ CONFIG, "listServices", "", "ao", get_paths, .kind = OBJECT_SERVICE },
	{ CONFIG, "getServiceNames", "", "as", get_names, .kind = OBJECT_SERVICE },
	{ CONFIG, "getServiceByName", "s", "o", get_path, .kind = OBJECT_SERVICE },
	{ CONFIG, "addService", "s" SERVICE_TUPLE, "o", create, .kind = OBJECT_SERVICE },
	{ CONFIG, "addService2", "s" SETTINGS, "o", create, .kind = OBJECT_SERVICE },
	{ CONFIG_SERVICE, "getSettings", "", SERVICE_TUPLE, get_settings, .kind = OBJECT_SERVICE },
	{ CONFIG_SERVICE, "getSettings2", "", SETTINGS, get_settings, .kind = OBJECT_SERVICE },
	{ CONFIG_SERVICE, "update", SERVICE_TUPLE, "", update, .kind = OBJECT_SERVICE },
	{ CONFIG_SERVICE, "update2", SETTINGS, "", update, .kind = OBJECT_SERVICE },

	{ ROOT_SET, "getIPSets", "", "as", get_names, .kind = OBJECT_SET },
	{ ROOT_SET, "queryIPSet", "s", "b", query, .kind = OBJECT_SET },
	{ ROOT_SET, "getIPSetSettings", "s", SET_TUPLE, get_settings, .kind = OBJECT_SET },
	{ CONFIG, "listIPSets", "", "ao", get_paths, .kind = OBJECT_SET },
	{ CONFIG, "getIPSetNames", "", "as", get_names, .kind = OBJECT_SET },
	{ CONFIG, "getIPSetByName", "s", "o", get_path, .kind = OBJECT_SET },
	{ CONFIG, "addIPSet", "s" SET_TUPLE, "o", create, .kind = OBJECT_SET },
	{ CONFIG_SET, "getSettings", "", SET_TUPLE, get_settings, .kind = OBJECT_SET },
	{ CONFIG_SET, "update", SET_TUPLE, "", update, .kind = OBJECT_SET },
};

static void add_for_kind(struct bridge *bridge, enum object_kind kind)
{
	const struct api_kind *api = &api_kinds[kind];
	const struct method shared[] = {
		{ api->interface, "remove", "", "", remove_object, .kind = kind },
		{ api->interface, "rename", "s", "", rename_object, .kind = kind,
		  .arguments = "name" },
		{ api->interface, "loadDefaults", "", "", load_defaults, .kind = kind },
	};
	char added[32];

	METHODS_ADD(bridge, shared);
	snprintf(added, sizeof(added), "%sAdded", api->noun);
	signal_add(bridge, CONFIG, added, "s", api->argument);
	signal_add(bridge, api->interface, "Updated", "s", "name");
	signal_add(bridge, api->interface, "Removed", "s", "name");
	signal_add(bridge, api->interface, "Renamed", "s", "name");
}

void objects_add_methods(struct bridge *bridge)
{
	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		struct method method = methods[i];
		char arguments[32];

		snprintf(arguments, sizeof(arguments), "%s settings",
			 *method.in == 's' ? api_kinds[method.kind].argument : "");
		method.arguments = arguments;
		methods_add(bridge, &method, 1);
	}
	for (enum object_kind kind = OBJECT_ZONE; kind <= OBJECT_SET; kind++)
		add_for_kind(bridge, kind);
	signal_add(bridge, ROOT_ZONE, "ZoneUpdated", "s" SETTINGS, "zone settings");
	signal_add(bridge, ROOT_POLICY, "PolicyUpdated", "s" SETTINGS, "policy settings");
}
