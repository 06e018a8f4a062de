// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/daemon.h"

#include <errno.h>

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "control/client.h"
#include "control/protocol.h"
#include "firewalld/dbus/caller.h"
#include "firewalld/dbus/wire.h"
#include "firewalld/xml/files.h"
#include "firewalld/xml/site.h"

static json_t *exchange(struct call *call, json_t *request)
{
	json_t *answer, *warning;
	size_t i;

	json_object_set_new(call_keep(call, request), "version", json_integer(CONTROL_VERSION));
	answer = control_call_from(&call->bridge->daemon, request, caller_origin(call, request));
	if (!answer)
		return call_refuse(call, "NOT_RUNNING",
				   "gwnatd does not answer at %s (%s); start it",
				   call->bridge->daemon.sun_path, strerror(errno));
	/* The bus has no place for them. */
	json_array_foreach(json_object_get(answer, "warnings"), i, warning)
		log_warning("%s", json_string_value(warning));
	return call_keep(call, answer);
}

static json_t *result_of(struct call *call, const char *fault, const json_t *answer)
{
	if (!streq(json_text(answer, "status"), "refused"))
		return json_object_get(answer, "result");
	if (!lists_word(" invalid conflict not-found ", json_text(answer, "code")))
		fault = "COMMAND_FAILED";
	/* A zone's change that one of its policies cannot bear. */
	else if (streq(fault, "ZONE_CONFLICT") && streq(json_text(answer, "kind"), "policy"))
		fault = "INVALID_ZONE";
	return call_refuse(call, fault, "%s", json_text(answer, "message"));
}

json_t *daemon_request(struct call *call, const char *fault, json_t *request)
{
	return result_of(call, fault, exchange(call, request));
}

static json_t *request_about(const struct call *call, const char *command, enum object_kind kind)
{
	return json_pack("{s:s, s:s, s:b}", "command", command, "kind", object_classes[kind].name,
			 "permanent", call->permanent);
}

/* NULL, without a refusal, if there is no such object. */
static json_t *request_object(struct call *call, json_t *request, const char *name)
{
	const json_t *answer;

	json_object_set_new(request, "name", json_string_nocheck(name));
	answer = exchange(call, request);
	if (lists_word(" not-found invalid ", json_text(answer, "code")))
		return NULL;
	return result_of(call, "COMMAND_FAILED", answer);
}

static struct object *read_package(struct call *call, enum object_kind kind, const char *name,
				   bool with_prose)
{
	struct model *model = model_new();
	struct import import = import_begin(model, FIREWALLD_STOCK, FIREWALLD_STOCK);
	struct object *object;

	import.for_bridge = with_prose;
	if (parse_name(name, &(struct parsed){ 0 }))
		import_named(&import, kind, name);
	object = model_find(model, kind, name);
	if (object)
		call_keep_object(call, object_hold(object));
	import_end(&import);
	model_free(model);
	return object;
}

static struct object *from_package(struct call *call, enum object_kind kind, const char *name)
{
	return api_kinds[kind].folder ? read_package(call, kind, name, false) : NULL;
}

struct object *daemon_find_original(struct call *call, enum object_kind kind, const char *name)
{
	struct object *object = model_find(call->bridge->stock, kind, name);

	return object ? object : from_package(call, kind, name);
}

/* Clients get firewalld's title and description of a shipped object, until it is given its own. */
static struct object *with_stock_prose(struct call *call, struct object *object)
{
	const struct object *theirs =
		object ? read_package(call, object->kind, object->name, true) : NULL;
	const struct object *ours =
		theirs ? daemon_find_original(call, object->kind, object->name) : NULL;

	if (!ours)
		return object;
	object = call_keep_object(call, object_copy(object));
	for (enum item_id id = ITEM_SUMMARY; id <= ITEM_DESCRIPTION; id++) {
		const struct item *own = object_find(object, id, ""),
				  *stock = object_find(theirs, id, "");

		if (stock && (own ? object_has(ours, own) : !object_has_any(ours, id)))
			object_add(object, (struct item *)stock);
	}
	return object;
}

struct object *daemon_find_shipped(struct call *call, enum object_kind kind, const char *name)
{
	return with_stock_prose(call, daemon_find_original(call, kind, name));
}

struct object *daemon_find(struct call *call, enum object_kind kind, const char *name)
{
	json_t *request = request_about(call, "show", kind), *shown, *items, *value;
	struct error error = { 0 };
	struct object *object;
	const char *key;

	json_object_set(request, "as_typed", json_true());
	shown = request_object(call, request, name);
	if (!shown)
		return call->refusal ? NULL :
				       with_stock_prose(call, from_package(call, kind, name));
	items = json_object();
	json_object_set_new(request, "items", items);
	json_object_foreach(shown, key, value) {
		int id = streq(key, "name") ? -1 : item_id_named(kind, key);

		if (id >= 0 && !(item_kinds[id].fallback &&
				 streq(json_text(shown, key), item_kinds[id].fallback)))
			json_object_set(items, key, value);
	}
	object = object_from_request(request, &error);
	return object ? with_stock_prose(call, call_keep_object(call, object)) :
			call_refuse(call, "COMMAND_FAILED",
				    "%s; restart gwnat-firewalld after an upgrade", error.message);
}

struct object *daemon_load(struct call *call, enum object_kind kind, const char *name)
{
	struct object *object = daemon_find(call, kind, name);

	return object || call->refusal ? object :
					 call_refuse(call, api_kinds[kind].invalid, "%s", name);
}

bool daemon_has(struct call *call, enum object_kind kind, const char *name)
{
	return request_object(call, request_about(call, "has", kind), name) ||
	       from_package(call, kind, name);
}

json_t *daemon_list(struct call *call, enum object_kind kind)
{
	json_t *request = request_about(call, "list", kind);

	json_object_set(request, "as_typed", json_true());
	return json_object_get(daemon_request(call, "COMMAND_FAILED", request),
			       object_classes[kind].plural);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

json_t *daemon_list_names(struct call *call, enum object_kind kind)
{
	json_t *objects = daemon_list(call, kind), *sorted = call_keep(call, json_array()), *object;
	const char **names = NULL;
	size_t count = 0, i;
	glob_t files = { 0 };

	if (api_kinds[kind].folder)
		files = import_glob(FIREWALLD_STOCK,
				    call_keep_text(call, "%s/*.xml", api_kinds[kind].folder));
	for (i = 0; i < files.gl_pathc; i++) {
		*strrchr(files.gl_pathv[i], '.') = '\0';
		if (parse_name(basename(files.gl_pathv[i]), &(struct parsed){ 0 }))
			*array_push(names, count) = basename(files.gl_pathv[i]);
	}
	json_array_foreach(objects, i, object)
		*array_push(names, count) = json_text(object, "name");
	if (count)
		qsort(names, count, sizeof(*names), compare_names);
	for (i = 0; i < count; i++)
		if (!i || !streq(names[i], names[i - 1]))
			json_array_append_new(sorted, json_string(names[i]));
	globfree(&files);
	free(names);
	return sorted;
}

const char *daemon_setting(struct call *call, enum item_id id)
{
	const struct object *settings = daemon_find(call, OBJECT_SETTINGS, "");

	return settings ? object_text(settings, id) : NULL;
}

struct object *daemon_load_subject(struct call *call)
{
	enum object_kind kind = call->method->kind;
	const char *name = call->name ? call->name : call_take_text(call);

	if (kind == OBJECT_ZONE && !*name)
		name = daemon_setting(call, ITEM_DEFAULT_ZONE);
	return name ? daemon_load(call, kind, name) : NULL;
}

static bool lists_item(const json_t *values, const struct item *item)
{
	struct parsed parsed = { 0 };

	for (size_t i = 0; wire_text_at(values, i); i++)
		if (item_kind(item)->parse(wire_text_at(values, i), &parsed) &&
		    streq(parsed.text, item->text))
			return true;
	return false;
}

const char *daemon_zone_of(struct call *call, const struct item *item)
{
	json_t *zones = daemon_list(call, OBJECT_ZONE), *zone;
	size_t i;

	json_array_foreach(zones, i, zone)
		if (lists_item(json_object_get(zone, item_kind(item)->name), item))
			return json_text(zone, "name");
	return zones ? "" : NULL;
}
