// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/edit.h"

#include <ctype.h>

#include "base/json.h"
#include "base/text.h"
#include "base/warnings.h"
#include "control/protocol.h"
#include "firewalld/xml/site.h"
#include "gwnatd/advice/change/host_bits.h"
#include "gwnatd/advice/change/still_covered.h"
#include "gwnatd/advice/dropping.h"
#include "gwnatd/api/commit.h"
#include "gwnatd/api/wanted.h"
#include "model/edit.h"
#include "model/letter_case.h"
#include "model/zone.h"

#define EDITS_MAX 256

/* The argument of an edit_fn. */
struct edit {
	struct request *request;
	const struct object *wanted;
};

static int commit_edit(struct request *request, edit_fn *apply, const struct object *wanted)
{
	const struct change change = request_change(request);
	struct state next;

	if (change_edit(&next, &request->gateway->state, &change, apply,
			&(struct edit){ request, wanted }, &request->error))
		return -1;
	return request_commit(request, &next);
}

/* In any model that the request changes. */
static bool exists(const struct request *request, const struct object *wanted)
{
	return model_find(request_model(request), wanted->kind, wanted->name) ||
	       (!json_flag(request->json, "runtime") &&
		model_find(request->gateway->state.now.saved, wanted->kind, wanted->name));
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
				const struct object *wanted, struct error *error)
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
		warnings_add(request->warnings, "%s was copied from %s", title,
			     json_string_value(value));
	json_array_foreach(import.left_out, i, value)
		fail_with(error, ERROR_FILE, "%s:%lld: %s", json_text(value, "file"),
			  json_count(value, "line"), json_text(value, "message"));
	import_end(&import);
	return i ? -1 : 0;
}

static int edit_add(struct model *model, const void *argument, struct error *error)
{
	const struct edit *edit = argument;

	if (supply_from_packages(edit->request, model, edit->wanted, error))
		return -1;
	model_add_items(model, edit->wanted);
	return 0;
}

/* Also when the zone is so already: whoever repeats the command is looking for the cause. */
static void warn_of_obstacles(struct request *request, const struct object *wanted)
{
	const struct facts facts = gateway_facts(request->gateway);
	struct model *model;

	if (wanted->kind != OBJECT_ZONE ||
	    !(zone_is_bound(wanted) || object_masquerades(wanted) ||
	      object_forwards_ports(wanted) || object_has_any(wanted, ITEM_FORWARD_TO)))
		return;
	model = model_copy(facts.running);
	model_add_items(model, wanted);
	warn_of_dropping_chains(&facts, model, request->warnings);
	model_free(model);
}

static int add(struct request *request, const struct object *wanted)
{
	int result;

	warn_of_host_bits(json_object_get(request->json, "items"), request->warnings);
	result = check_new_zone(request, wanted) ? -1 : commit_edit(request, edit_add, wanted);
	if (result != -1)
		warn_of_obstacles(request, wanted);
	return result;
}

static int edit_remove(struct model *model, const void *argument, struct error *error)
{
	model_remove_items(model, ((const struct edit *)argument)->wanted);
	return 0;
}

/* Only an edit of the file takes such an entry out. */
static void warn_if_still_fed(struct request *request, const struct object *wanted)
{
	const struct object *set = model_find(request_model(request), wanted->kind, wanted->name);
	const char *path = set && set->kind == OBJECT_SET ? object_text(set, ITEM_FILE) : NULL;
	const struct feed *feed = path ? dict_get(&request->gateway->supplement.feeds, path) : NULL;
	struct address_list fed = { 0 };
	const struct item *entry;

	if (!feed || !object_has_any(wanted, ITEM_ENTRY))
		return;
	object_for_each(entry, feed->entries, ITEM_ENTRY)
		address_list_add(&fed, &entry->value.prefix);
	address_list_sort(&fed);
	object_for_each(entry, wanted, ITEM_ENTRY) {
		if (!address_list_has(&fed, &entry->value.prefix))
			continue;
		warnings_add(
			request->warnings,
			"entry %s is still covered by %s; take it out there, and run: gwctl set refresh %s",
			entry->text, path, set->name);
		break;
	}
	address_list_clear(&fed);
}

static int remove_items(struct request *request, const struct object *wanted)
{
	int result;

	if (*wanted->name && !exists(request, wanted))
		return fail_missing(request, wanted);
	result = commit_edit(request, edit_remove, wanted);
	if (request->already)
		warn_if_still_covered(request_model(request), wanted, request->warnings);
	if (result != -1)
		warn_if_still_fed(request, wanted);
	return result;
}

static int edit_delete(struct model *model, const void *argument, struct error *error)
{
	const struct edit *edit = argument;

	return model_delete_object(model, edit->request->gateway->stock, edit->wanted, error);
}

static int delete_object(struct request *request, const struct object *wanted)
{
	if (!exists(request, wanted))
		return fail_missing(request, wanted);
	if (model_find(request->gateway->stock, wanted->kind, wanted->name) &&
	    !object_classes[wanted->kind].stock_is_deletable)
		warnings_add(request->warnings, "%s is built in, so it stays, as shipped",
			     wanted->title);
	return commit_edit(request, edit_delete, wanted);
}

static int edit_one(struct request *request, struct model *model, const json_t *json,
		    struct error *error)
{
	const char *verb = json_text(json, "command");
	struct object *wanted = object_from_request(json, error);
	const struct edit edit = { request, wanted };
	int result;

	if (!wanted)
		return -1;
	mend_letter_case(wanted, model);
	if (streq(verb, "add"))
		result = edit_add(model, &edit, error);
	else if (streq(verb, "remove"))
		result = edit_remove(model, &edit, error);
	else if (streq(verb, "delete"))
		result = edit_delete(model, &edit, error);
	else
		result = fail_with(error, ERROR_BAD_REQUEST,
				   "an edit's \"command\" is add, remove or delete");
	object_release(wanted);
	return result;
}

static int edit_all(struct model *model, const void *argument, struct error *error)
{
	struct request *request = ((const struct edit *)argument)->request;
	const json_t *edit;
	size_t i;

	json_array_foreach(json_object_get(request->json, "edits"), i, edit)
		if (edit_one(request, model, edit, error))
			return -1;
	return 0;
}

static int handle_edit(struct request *request)
{
	const json_t *edits = json_object_get(request->json, "edits"), *edit;
	size_t i;

	if (!json_is_array(edits) || json_array_size(edits) > EDITS_MAX)
		return fail_with(&request->error, ERROR_BAD_REQUEST,
				 "\"edits\" is an array of at most %d requests", EDITS_MAX);
	json_array_foreach(edits, i, edit)
		if (request_check_keys(request, edit, " kind name items as_typed "))
			return -1;
	return commit_edit(request, edit_all, NULL);
}

static int handle_add(struct request *request)
{
	return with_wanted(request, add);
}

static int handle_remove(struct request *request)
{
	return with_wanted(request, remove_items);
}

static int handle_delete(struct request *request)
{
	return with_wanted(request, delete_object);
}

const struct command edit_commands[] = {
	{ "add", handle_add, " kind name items new " KEYS_CHANGE },
	{ "remove", handle_remove, " kind name items " KEYS_CHANGE },
	{ "delete", handle_delete, " kind name " KEYS_CHANGE },
	{ "edit", handle_edit, " edits " KEYS_CHANGE },
	{ 0 },
};
