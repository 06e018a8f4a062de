// SPDX-License-Identifier: GPL-2.0
/* The configuration as firewalld would have it: gwnatd's, laid over what packages install. */
#include <errno.h>

#include "base/log.h"
#include "base/text.h"
#include "control/client.h"
#include "control/protocol.h"
#include "firewalld/dbus/bridge.h"
#include "firewalld/xml/import.h"
#include "model/zone.h"

const struct kind kinds[OBJECT_KIND_COUNT] = {
	[OBJECT_ZONE] = { "Zone", "zones", "INVALID_ZONE", "BUILTIN_ZONE", CONFIG_ZONE,
			  "version short description - target services ports icmp_blocks masquerade "
			  "forward_ports interfaces sources rules_str protocols source_ports "
			  "icmp_block_inversion" },
	[OBJECT_POLICY] = { "Policy", NULL, "INVALID_POLICY", "INVALID_POLICY", CONFIG_POLICY,
			    NULL },
	[OBJECT_SERVICE] = { "Service", "services", "INVALID_SERVICE", "BUILTIN_SERVICE",
			     CONFIG_SERVICE,
			     "version short description ports modules destination protocols "
			     "source_ports" },
	[OBJECT_SET] = { "IPSet", NULL, "INVALID_IPSET", "BUILTIN_IPSET", CONFIG_SET,
			 "version short description type options entries" },
};

static json_t *exchange(struct call *call, json_t *request)
{
	json_t *answer, *warning;
	size_t i;

	json_object_set_new(keep(call, request), "version", json_integer(CONTROL_VERSION));
	answer = control_call(&call->bridge->daemon, request);
	if (!answer)
		return refuse(call, "NOT_RUNNING", "gwnatd does not answer at %s (%s); start it",
			      call->bridge->daemon.sun_path, strerror(errno));
	/* The bus has no place for them. */
	json_array_foreach(json_object_get(answer, "warnings"), i, warning)
		log_warning("%s", json_string_value(warning));
	return keep(call, answer);
}

static json_t *result_of(struct call *call, const char *fault, const json_t *answer)
{
	if (!streq(json_text(answer, "status"), "refused"))
		return json_object_get(answer, "result");
	if (!lists_word(" invalid conflict not-found ", json_text(answer, "code")))
		fault = "COMMAND_FAILED";
	/* A zone's change that one of its policies cannot bear. */
	else if (streq(fault, "ZONE_CONFLICT") &&
		 !strncmp(json_text(answer, "message"), "policy ", strlen("policy ")))
		fault = "INVALID_ZONE";
	return refuse(call, fault, "%s", json_text(answer, "message"));
}

json_t *ask(struct call *call, const char *fault, json_t *request)
{
	return result_of(call, fault, exchange(call, request));
}

static json_t *request_about(const struct call *call, const char *command, enum object_kind kind)
{
	return json_pack("{s:s, s:s, s:b}", "command", command, "kind", object_classes[kind].name,
			 "permanent", call->permanent);
}

/* NULL, without a refusal, if there is no such object. */
static json_t *ask_about(struct call *call, json_t *request, const char *name)
{
	const json_t *answer;

	json_object_set_new(request, "name", json_string_nocheck(name));
	answer = exchange(call, request);
	if (lists_word(" not-found invalid ", json_text(answer, "code")))
		return NULL;
	return result_of(call, "COMMAND_FAILED", answer);
}

static struct object *from_package(struct call *call, enum object_kind kind, const char *name)
{
	struct model *model = model_new();
	struct import import = import_begin(model, FIREWALLD_STOCK, FIREWALLD_STOCK);
	struct object *object;

	if (kinds[kind].folder && parse_name(name, &(struct parsed){ 0 }))
		import_named(&import, kind, name);
	object = model_find(model, kind, name);
	if (object)
		keep_object(call, object_hold(object));
	import_end(&import);
	model_free(model);
	return object;
}

struct object *shipped(struct call *call, enum object_kind kind, const char *name)
{
	struct object *object = model_find(call->bridge->stock, kind, name);

	return object ? object : from_package(call, kind, name);
}

struct object *find(struct call *call, enum object_kind kind, const char *name)
{
	json_t *request = request_about(call, "show", kind), *shown, *items, *value;
	struct error error = { 0 };
	struct object *object;
	const char *key;

	json_object_set(request, "as_typed", json_true());
	shown = ask_about(call, request, name);
	if (!shown)
		return call->refusal ? NULL : from_package(call, kind, name);
	items = json_object();
	json_object_set_new(request, "items", items);
	json_object_foreach(shown, key, value) {
		int id = item_id_named(kind, key);

		if (id >= 0 && !(item_kinds[id].fallback &&
				 streq(json_text(shown, key), item_kinds[id].fallback)))
			json_object_set(items, key, value);
	}
	object = object_from_request(request, &error);
	return object ? keep_object(call, object) :
			refuse(call, "COMMAND_FAILED",
			       "%s; restart gwnat-firewalld after an upgrade", error.message);
}

struct object *load(struct call *call, enum object_kind kind, const char *name)
{
	struct object *object = find(call, kind, name);

	return object || call->refusal ? object : refuse(call, kinds[kind].invalid, "%s", name);
}

bool exists(struct call *call, enum object_kind kind, const char *name)
{
	return ask_about(call, request_about(call, "has", kind), name) ||
	       from_package(call, kind, name);
}

bool check_references(struct call *call, const struct item *item)
{
	struct reference references[REFERENCES_MAX];

	for (size_t i = item_references(item, references); i--;) {
		const struct reference *to = &references[i];

		if ((to->kind != OBJECT_ZONE || !zone_name_is_symbolic(to->name)) &&
		    !exists(call, to->kind, to->name))
			return refuse(call, kinds[to->kind].invalid, "'%s' not among existing %s",
				      to->name, object_classes[to->kind].plural);
	}
	return true;
}

json_t *list_objects(struct call *call, enum object_kind kind)
{
	json_t *request = request_about(call, "list", kind);

	json_object_set(request, "as_typed", json_true());
	return json_object_get(ask(call, "COMMAND_FAILED", request), object_classes[kind].plural);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

json_t *list_names(struct call *call, enum object_kind kind)
{
	json_t *objects = list_objects(call, kind), *sorted = keep(call, json_array()), *object;
	const char **names = NULL;
	size_t count = 0, i;
	glob_t files = { 0 };

	if (kinds[kind].folder)
		files = files_in(FIREWALLD_STOCK, keep_text(call, "%s/*.xml", kinds[kind].folder));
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

const char *setting(struct call *call, enum item_id id)
{
	const struct object *settings = find(call, OBJECT_SETTINGS, "");

	return settings ? object_text(settings, id) : NULL;
}

static json_t *plan_edit(json_t *edits, const char *command, const struct object *object)
{
	json_t *items = json_object();

	json_array_append_new(edits, json_pack("{s:s, s:s, s:s, s:o, s:b}", "command", command,
					       "kind", object_classes[object->kind].name, "name",
					       object->name, "items", items, "as_typed", true));
	return items;
}

static void list_item(json_t *items, const struct item *item)
{
	const struct item_kind *kind = item_kind(item);

	if (!json_object_get(items, kind->name))
		json_object_set_new(items, kind->name, json_array());
	json_array_append_new(json_object_get(items, kind->name),
			      kind->arity == ARITY_FLAG ? json_true() :
							  json_string(item->spelling));
}

bool lacks(const struct object *object, const struct item *item)
{
	const struct item *own = object ? dict_get(&object->items, item->key) : NULL;

	return !own || !streq(own->text, item->text);
}

/* Only the differences go, so what firewalld has no word for stays, and so do others' changes. */
bool plan_edits(struct call *call, json_t *edits, const struct object *old,
		const struct object *next)
{
	const struct item *item;
	json_t *items;

	if (!next)
		return plan_edit(edits, "delete", old);
	/* This makes it, or has gwnatd copy it from its package. */
	plan_edit(edits, "add", next);
	if (old) {
		items = plan_edit(edits, "remove", old);
		dict_for_each(item, &old->items)
			if (lacks(next, item))
				list_item(items, item);
	}
	items = plan_edit(edits, "add", next);
	dict_for_each(item, &next->items) {
		if (!lacks(old, item))
			continue;
		if (!check_references(call, item))
			return false;
		list_item(items, item);
	}
	return true;
}

json_t *commit(struct call *call, const char *fault, json_t *edits)
{
	json_t *request = json_pack("{s:s, s:O, s:b}", "command", "edit", "edits", edits,
				    call->permanent ? "permanent" : "runtime", true);

	if (call->timeout)
		json_object_set_new(request, "timeout", json_integer(call->timeout));
	return ask(call, fault, request);
}

/* What firewalld says when each value is right, but the whole is not. */
static const char *conflict_in(enum object_kind kind)
{
	static const char *const codes[OBJECT_KIND_COUNT] = {
		[OBJECT_ZONE] = "ZONE_CONFLICT",
		[OBJECT_POLICY] = "INVALID_ZONE",
		[OBJECT_SERVICE] = "INVALID_SERVICE",
		[OBJECT_SET] = "INVALID_ENTRY",
	};

	return codes[kind] ? codes[kind] : "COMMAND_FAILED";
}

json_t *store(struct call *call, const struct object *old, const struct object *next)
{
	json_t *edits = keep(call, json_array());
	enum interface interface = kinds[next->kind].interface;

	if (!check_change(call, old, next) || !plan_edits(call, edits, old, next) ||
	    !commit(call, conflict_in(next->kind), edits))
		return NULL;
	if (call->permanent && old && next->kind == OBJECT_DIRECT)
		emit(call->bridge, CONFIG_PATH, CONFIG_DIRECT, "Updated", "", NULL);
	else if (call->permanent && old)
		emit(call->bridge, path_of(call, next->kind, next->name), interface, "Updated", "s",
		     json_pack("[s]", next->name));
	return DONE;
}
