// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/site/merge.h"

#include "base/json.h"
#include "base/log.h"
#include "firewalld/dbus/daemon.h"
#include "firewalld/dbus/fields.h"
#include "firewalld/dbus/site/conf.h"
#include "firewalld/dbus/site/record.h"
#include "firewalld/dbus/wire.h"
#include "firewalld/xml/direct.h"
#include "firewalld/xml/site.h"
#include "model/edit.h"

/* A source that is new, changed or deleted. */
struct update {
	const char *file;
	enum object_kind kind;
	const char *name;
	struct object *listed; /* what it gives now; NULL if there is to be no such object */
};

/* False for one that stands for no object of gwnat's. */
static bool identify(const char *source, struct update *u)
{
	const char *slash = strchr(source, '/');

	u->kind = OBJECT_DIRECT;
	u->name = slash ? slash + 1 : "";
	if (!slash)
		return streq(source, SOURCE_DIRECT);
	for (u->kind = OBJECT_ZONE; u->kind <= OBJECT_SET; u->kind++)
		if (streq(kind_folders[u->kind], strndupa(source, slash - source)))
			return true;
	return false;
}

/* firewalld's code for a fault in such an item. */
static const char *fault_in(enum item_id id)
{
	for (const struct field *field = field_table; id && field->key; field++)
		if (field->id == id)
			return field->fault;
	return "PARSE_ERROR";
}

static const char *in_words(struct call *call, const json_t *report)
{
	json_int_t line = json_count(report, "line");

	return call_keep_text(call, "%s%s: %s", json_text(report, "file"),
			      line ? call_keep_text(call, ":%lld", line) : "",
			      json_text(report, "message"));
}

static bool pass_reports_on(struct call *call, const struct import *import)
{
	const json_t *note;
	size_t i;

	json_array_foreach(import->notes, i, note)
		log_warning("%s", in_words(call, note));
	return !json_array_size(import->left_out) ||
	       call_refuse(call, fault_in(import->culprit), "%s",
			   in_words(call, json_array_get(import->left_out, 0)));
}

/* Clients then find the ports listed as firewalld would list them. */
static struct object *with_ports_joined(const struct object *read)
{
	struct object *object = object_new(read->kind, read->name);
	struct item *item;

	dict_for_each(item, &read->items) {
		if (read->kind != OBJECT_SERVICE &&
		    (item->id == ITEM_PORT || item->id == ITEM_SOURCE_PORT))
			object_add_joining_ports(object, item);
		else
			object_add(object, item);
	}
	return object;
}

static struct object *read_source(struct call *call, const struct update *u, bool must_hold)
{
	struct import import = import_begin(model_new(), FIREWALLD_SITE, FIREWALLD_SITE);
	struct object *object;

	import.for_bridge = true;
	if (u->kind == OBJECT_DIRECT)
		import_direct_rules(&import);
	else
		import_named(&import, u->kind, u->name);
	object = model_find(import.model, u->kind, u->name);
	if (object)
		object = call_keep_object(call, with_ports_joined(object));
	if (must_hold)
		pass_reports_on(call, &import);
	model_free(import.model);
	import_end(&import);
	return object;
}

static json_t *to_record(struct call *call, const struct object *object)
{
	json_t *items = call_keep(call, json_array());
	const struct item *item;

	if (object)
		dict_for_each(item, &object->items)
			json_array_append_new(
				items, json_pack("[s, s]", item_kind(item)->name, item->text));
	return items;
}

static struct object *from_record(struct call *call, const struct update *u, const json_t *items)
{
	struct object *object = call_keep_object(call, object_new(u->kind, u->name));
	const json_t *pair;
	size_t i;

	json_array_foreach(items, i, pair) {
		int id = wire_text_at(pair, 0) && wire_text_at(pair, 1) ?
				 item_id_named(u->kind, wire_text_at(pair, 0)) :
				 -1;

		if (id >= 0)
			object_add_text(object, id, "%s", wire_text_at(pair, 1));
	}
	return object;
}

json_t *merge_items_of(struct call *call, const char *name)
{
	struct update u;

	if (streq(name, SOURCE_CONF))
		return conf_read(call);
	return to_record(call, identify(name, &u) ? read_source(call, &u, false) : NULL);
}

static void warn_of_unlisted(const struct update *u, const struct object *object)
{
	const struct item *item, *first = NULL;
	size_t count = 0;

	dict_for_each(item, &object->items)
		if (item->id > ITEM_VERSION && !object_has(u->listed, item) && !count++)
			first = item;
	if (first)
		log_warning(
			"%s keeps %zu items that %s does not list, such as %s %s; gwctl can remove them",
			object->title, count, u->file, item_kind(first)->name, first->text);
}

/* @before may be NULL. */
static void merge_object(struct model *model, const struct update *u, const struct object *before)
{
	struct object *object;
	struct item *item;

	if (!u->listed) {
		model_delete(model, u->kind, u->name);
		return;
	}
	object = model_edit(model, u->kind, u->name);
	if (before)
		dict_for_each(item, &before->items)
			if (!dict_get(&u->listed->items, item->key))
				object_remove(object, item);
	dict_for_each(item, &u->listed->items)
		object_add(object, item);
	object_sort_like(object, u->listed);
	warn_of_unlisted(u, object);
}

static bool check_item(struct call *call, const struct model *model, const struct update *u,
		       const struct item *item)
{
	struct reference references[REFERENCES_MAX];
	const struct object *zone;

	for (size_t i = item_references(item, references); i--;) {
		const struct reference *to = &references[i];

		if (!model_find(model, to->kind, to->name) &&
		    (to->kind != OBJECT_ZONE || !zone_name_is_symbolic(to->name)))
			return call_refuse(
				call, api_kinds[to->kind].invalid,
				"%s:%u: there is no %s \"%s\"; add its file, or remove this",
				u->file, item->line, object_classes[to->kind].name, to->name);
	}
	if (!item_kind(item)->exclusive)
		return true;
	model_for_each(zone, model, OBJECT_ZONE)
		if (!streq(zone->name, u->name) && object_has(zone, item))
			return call_refuse(call, fault_in(item->id),
					   "%s:%u: %s %s is in %s too; remove it from one", u->file,
					   item->line, item_kind(item)->name, item->text,
					   zone->title);
	return true;
}

/* Copies what the object names and gwnat lacks, such as a package's service. */
static bool supply_references(struct call *call, struct model *model, const struct object *object)
{
	struct import import = import_begin(model, FIREWALLD_SITE, FIREWALLD_STOCK);
	bool supplied;

	import_references(&import, object, false);
	supplied = pass_reports_on(call, &import);
	import_end(&import);
	return supplied;
}

/* Once all are merged, since one file may need another. */
static bool check_update(struct call *call, struct model *model, const struct update *u)
{
	struct error error = { 0 };
	const struct item *item;

	if (!u->listed)
		return !model_delete_object(model, call->bridge->stock,
					    call_keep_object(call, object_new(u->kind, u->name)),
					    &error) ||
		       call_refuse(call, api_kinds[u->kind].invalid,
				   "%s is gone or disabled, but %s", u->file, error.message);
	if (!supply_references(call, model, u->listed))
		return false;
	dict_for_each(item, &u->listed->items)
		if (!check_item(call, model, u, item))
			return false;
	return true;
}

/* What the object was before its source changed: as recorded, or else as shipped. */
static const struct object *earlier_form(struct call *call, const struct update *u,
					 const json_t *recorded)
{
	if (recorded)
		return from_record(call, u, json_object_get(recorded, "items"));
	return daemon_find_original(call, u->kind, u->name);
}

/* Either of @was and @is may be NULL. Returns whether there is an update to check. */
static bool merge_source(struct call *call, struct model *model, const char *name,
			 const json_t *was, json_t *is, struct update *u)
{
	*u = (struct update){ .file = json_text(is ? is : was, "file") };
	if (is && streq(name, SOURCE_CONF)) {
		json_object_set(is, "items", conf_read(call));
		conf_merge(call, model, json_object_get(was, "items"),
			   json_object_get(is, "items"));
		return false;
	}
	if (!identify(name, u))
		return is &&
		       call_refuse(
			       call, "COMMAND_FAILED",
			       "%s: gwnat has only its own helpers and ICMP types; remove the file",
			       u->file);
	u->listed = is ? read_source(call, u, true) : daemon_find_original(call, u->kind, u->name);
	if (call->refusal || (!is && !model_find(model, u->kind, u->name)))
		return false;
	if (is)
		json_object_set(is, "items", to_record(call, u->listed));
	merge_object(model, u, earlier_form(call, u, was));
	return true;
}

bool merge_sources(struct call *call, struct model *model, json_t *old, json_t *now)
{
	struct update *updates = NULL, u;
	const char *name;
	size_t count = 0;
	json_t *source;

	json_object_foreach(old, name, source)
		if (!json_object_get(now, name) &&
		    merge_source(call, model, name, source, NULL, &u))
			*array_push(updates, count) = u;
	json_object_foreach(now, name, source)
		if (!json_object_get(source, "items") &&
		    merge_source(call, model, name, json_object_get(old, name), source, &u))
			*array_push(updates, count) = u;
	for (size_t i = 0; i < count && !call->refusal; i++)
		check_update(call, model, &updates[i]);
	free(updates);
	return !call->refusal;
}
