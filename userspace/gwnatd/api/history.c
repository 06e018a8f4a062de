// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/history.h"

#include <inttypes.h>

#include "base/json.h"
#include "base/warnings.h"
#include "config/parse.h"
#include "control/origin.h"
#include "gwnatd/api/commit.h"
#include "control/differences.h"
#include "gwnatd/load.h"
#include "model/ha.h"

/* Beyond these, differences are only counted. */
#define SHOWN_MAX 10000
#define ROLLED_BACK_MAX 50

struct version {
	uint64_t number;
	char name[32]; /* for messages, in place of a file's */
	char *text;
	json_t *label;
	struct model *model;
};

struct listing {
	const struct model *after;
	json_t *array;
	size_t count, max;
};

static const struct history *history_of(const struct request *request)
{
	return &request->gateway->store->versions.history;
}

/* Leaves *@number alone if the key is absent. */
static int read_count(struct request *request, const char *key, uint64_t *number)
{
	if (!json_object_get(request->json, key))
		return 0;
	if (json_count(request->json, key) < 1)
		return fail_with(&request->error, ERROR_BAD_REQUEST, "\"%s\" is a number, from 1",
				 key);
	*number = json_count(request->json, key);
	return 0;
}

static int version_read(struct request *request, struct version *version)
{
	snprintf(version->name, sizeof(version->name), "version %" PRIu64, version->number);
	version->text = history_read(history_of(request), version->number, &version->label,
				     &request->error);
	return version->text ? 0 : -1;
}

static int version_parse(struct request *request, struct version *version)
{
	version->model = config_parse(version->text, version->name, request->gateway->stock,
				      &request->error);
	if (version->model)
		return 0;
	return fail_with(&request->error, ERROR_INVALID,
			 "this gwnat cannot load %s; gwctl history show %" PRIu64
			 " --text prints it, for you to mend and apply",
			 version->name, version->number);
}

static void version_clear(struct version *version)
{
	free(version->text);
	json_decref(version->label);
	model_free(version->model);
}

/* A list is not checked for damage, so its texts are made legible again. */
static json_t *label_to_json(const json_t *label)
{
	char user[ORIGIN_USER_SIZE], command[ORIGIN_COMMAND_SIZE], moment[64];
	time_t seconds = json_count(label, "time");
	struct tm reading = { 0 };

	gmtime_r(&seconds, &reading);
	strftime(moment, sizeof(moment), "%FT%TZ", &reading);
	return json_pack("{s:I, s:s, s:s, s:I, s:s}", "number", json_count(label, "number"), "time",
			 moment, "user", copy_legible(user, sizeof(user), json_text(label, "user")),
			 "uid", json_count(label, "uid"), "command",
			 copy_legible(command, sizeof(command), json_text(label, "command")));
}

static int handle_history(struct request *request)
{
	json_t *labels, *versions, *label;
	uint64_t last = UINT64_MAX;
	size_t i;

	if (read_count(request, "last", &last))
		return -1;
	labels = history_labels(history_of(request), last);
	versions = json_array();
	json_array_foreach(labels, i, label)
		if (json_array_size(labels) - i <= last)
			json_array_append_new(versions, label_to_json(label));
	json_decref(labels);
	return json_object_set_new(request->result, "versions", versions);
}

static void list_difference(const struct difference *difference, void *context)
{
	struct listing *listing = context;

	if (listing->count++ < listing->max)
		json_array_append_new(listing->array,
				      difference_to_json(difference, listing->after));
}

static void put_differences(json_t *result, const struct model *before, const struct model *after,
			    size_t max)
{
	struct listing listing = { after, json_array(), 0, max };

	for_each_difference(before, after, list_difference, &listing);
	json_object_set_new(result, "differences", listing.array);
	json_object_set_new(result, "difference_count", json_integer((json_int_t)listing.count));
}

static int put_text(struct request *request, const struct version *version)
{
	if (!json_object_set_new(request->result, "text", json_string(version->text)))
		return 0;
	return fail_with(&request->error, ERROR_FILE,
			 "%s has a comment that is not UTF-8, so it cannot be printed; leave out "
			 "--text to see its differences",
			 version->name);
}

/* The oldest version is compared with the defaults. */
static int compare(struct request *request, struct version *version, struct version *other)
{
	if (version_parse(request, version))
		return -1;
	if (other->number && (version_read(request, other) || version_parse(request, other)))
		return fail_with(&request->error, ERROR_FILE,
				 "so %s cannot be compared with it; name another with --against",
				 version->name);
	json_object_set_new(request->result, "against",
			    other->number ? json_integer((json_int_t)other->number) : json_null());
	put_differences(request->result, other->number ? other->model : request->gateway->stock,
			version->model, SHOWN_MAX);
	return 0;
}

static int show(struct request *request, struct version *version, struct version *other)
{
	if (read_count(request, "number", &version->number))
		return -1;
	other->number = history_before(history_of(request), version->number);
	if (read_count(request, "against", &other->number) || version_read(request, version))
		return -1;
	json_object_update_new(request->result, label_to_json(version->label));
	return json_flag(request->json, "text") ? put_text(request, version) :
						  compare(request, version, other);
}

static int handle_show(struct request *request)
{
	struct version version = { .number = history_of(request)->next - 1 }, other = { 0 };
	int result = show(request, &version, &other);

	version_clear(&version);
	version_clear(&other);
	return result;
}

/* A faulty file, or a change that awaits confirmation, comes after the newest version. */
static uint64_t the_one_before(const struct gateway *gateway)
{
	const struct history *history = &gateway->store->versions.history;
	bool is_at_newest = !gateway->degraded && history->text &&
			    streq(history->text, gateway->state.now.text);

	return history_before(history, is_at_newest ? history->next - 1 : history->next);
}

static void tell_of_group(const struct model *before, const struct model *after,
			  const struct transaction *transaction)
{
	const struct object *old = model_find(before, OBJECT_HA, "");
	const struct object *next = model_find(after, OBJECT_HA, "");

	if (!(old && ha_is_on(old)) && !(next && ha_is_on(next)))
		return;
	warnings_add(transaction->notes,
		     "each member of the group has its own history, and the others do not follow; "
		     "give them what gwctl export prints");
	if (!object_equal(old, next) && next && ha_is_on(next))
		warnings_add(transaction->warnings,
			     "[ha] changes too; afterwards, run: gwctl ha write");
}

static int roll_back(struct request *request, struct version *version)
{
	struct transaction transaction = request_transaction(request);
	struct change change = request_change(request);
	struct gateway *gateway = request->gateway;
	const struct configuration *now = &gateway->state.now;
	const struct model *before = change_is_saved(&change) ? now->saved : now->running;

	if (read_count(request, "number", &version->number))
		return -1;
	if (!version->number)
		return fail_with(&request->error, ERROR_NOT_FOUND,
				 "there is no earlier version to go back to; see gwctl history");
	if (version_read(request, version) || version_parse(request, version))
		return -1;
	json_object_set_new(request->result, "version", json_integer((json_int_t)version->number));
	put_differences(request->result, before, version->model, ROLLED_BACK_MAX);
	tell_of_group(before, version->model, &transaction);
	change.restores = true;
	if (load_text(gateway, &change, version->text, version->name, &transaction,
		      &request->error))
		return -1;
	return request_report(request, &transaction);
}

static int handle_rollback(struct request *request)
{
	struct version version = { .number = the_one_before(request->gateway) };
	int result = roll_back(request, &version);

	version_clear(&version);
	return result;
}

json_t *history_summary(const struct versions *versions)
{
	const struct history *history = &versions->history;

	return json_pack("{s:I, s:I, s:I, s:I, s:b}", "newest", (json_int_t)history->next - 1,
			 "saved_at", json_count(history->label, "time"), "versions",
			 (json_int_t)history_version_count(history), "bytes",
			 (json_int_t)history_size(history), "displaced", versions->failure != NULL);
}

const struct command history_commands[] = {
	{ "history", handle_history, " last " },
	{ "history-show", handle_show, " number against text " },
	{ "rollback", handle_rollback, " number " KEYS_CHANGE },
	{ 0 },
};
