// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/configuration.h"

#include "base/json.h"
#include "config/parse.h"
#include "config/rewrite.h"
#include "gwnatd/api/commit.h"
#include "control/differences.h"
#include "gwnatd/load.h"
#include "gwnatd/store/replace.h"

static int handle_reload(struct request *request)
{
	struct transaction transaction = request_transaction(request);
	const struct change change = request_change(request);

	if (load_file(request->gateway, &change, &transaction, &request->error))
		return -1;
	return request_report(request, &transaction);
}

static int apply(struct request *request, const char *text, const char *name)
{
	struct transaction transaction = request_transaction(request);
	const struct change change = request_change(request);

	if (config_check_not_blank(text, name, &request->error))
		return -1;
	transaction.replaces = json_string_value(json_object_get(request->json, "replaces"));
	if (transaction.replaces && check_unedited(request->gateway->store->config_path,
						   transaction.replaces, &request->error))
		return -1;
	if (load_text(request->gateway, &change, text, name, &transaction, &request->error))
		return -1;
	return request_report(request, &transaction);
}

/* The text is read as a file's would be, with the same limit. */
static int handle_apply(struct request *request)
{
	const char *name =
		*json_text(request->json, "file") ? json_text(request->json, "file") : "text";
	const char *given = json_text(request->json, "text");
	FILE *stream = must(fmemopen((char *)given, strlen(given), "r"));
	char *text = text_read(stream, name, &request->error);
	int result = text ? apply(request, text, name) : -1;

	fclose(stream);
	free(text);
	return result;
}

static int handle_save(struct request *request)
{
	const struct change change = request_change(request);
	struct state next;

	if (change_save(&next, &request->gateway->state, &change,
			json_flag(request->json, "keep_objects"), &request->error))
		return -1;
	return request_commit(request, &next);
}

static int check_unconfirmed(struct request *request)
{
	if (request->gateway->state.revert_at)
		return 0;
	return fail_with(&request->error, ERROR_NOT_FOUND,
			 "no change awaits confirmation; one whose time ran out has been "
			 "reverted, and must be made again");
}

static int handle_confirm(struct request *request)
{
	struct state next;

	if (check_unconfirmed(request))
		return -1;
	next = state_copy(&request->gateway->state);
	state_confirm(&next);
	return request_commit(request, &next);
}

static int handle_revert(struct request *request)
{
	struct transaction transaction = request_transaction(request);
	struct state next;

	if (check_unconfirmed(request))
		return -1;
	next = state_copy(&request->gateway->state);
	state_revert(&next, boot_time());
	transaction.next = &next;
	transaction.file = FILE_KEEP;
	transaction.goes_back = true;
	transaction.heeds_expectations = false;
	if (transaction_run(request->gateway, &transaction, &request->error))
		return -1;
	return request_report(request, &transaction);
}

static int handle_export(struct request *request)
{
	const struct gateway *gateway = request->gateway;
	const struct configuration *now = &gateway->state.now;
	char *text =
		config_rewrite(now->text, gateway->stock, now->saved,
			       json_flag(request->json, "runtime") ? now->running : now->saved);
	int result = json_object_set_new(request->result, "text", json_string(text));

	free(text);
	if (result)
		fail_with(&request->error, ERROR_FILE,
			  "%s has a comment that is not UTF-8; save it as UTF-8, and reload",
			  gateway->store->config_path);
	return result;
}

/* For a client that edits the text, and sends it back with "replaces". */
static int handle_read_file(struct request *request)
{
	const char *path = request->gateway->store->config_path;
	char *text = file_read(path, &request->error);
	json_t *result;
	struct stat status;

	if (!text)
		return -1;
	result = json_pack("{s:s, s:s, s:I}", "path", path, "text", text, "modified_usec",
			   (json_int_t)(stat(path, &status) ? 0 : file_modified_usec(&status)));
	free(text);
	if (!result)
		return fail_with(&request->error, ERROR_FILE,
				 "%s has a comment that is not UTF-8; save it as UTF-8", path);
	return json_object_update_new(request->result, result);
}

static int handle_diff(struct request *request)
{
	const struct gateway *gateway = request->gateway;
	const struct configuration *now = &gateway->state.now,
				   *loaded = state_confirmed(&gateway->state);
	struct error error = { 0 };
	char *text = file_read(gateway->store->config_path, &error);
	bool edited = !text || (!streq(text, loaded->text) && !streq(text, now->text));
	struct model *file = NULL;

	if (text && edited)
		file = config_parse(text, gateway->store->config_path, gateway->stock, &error);
	json_decref(request->result);
	request->result =
		json_pack("{s:o, s:o, s:b, s:o, s:s*}", "running",
			  differences_to_json(now->saved, now->running), "unconfirmed",
			  differences_to_json(loaded->running, now->running), "file_edited", edited,
			  "file", differences_to_json(loaded->saved, file), "file_error",
			  error.count ? error.message : NULL);
	model_free(file);
	free(text);
	return 0;
}

const struct command configuration_commands[] = {
	{ "reload", handle_reload, KEYS_CHANGE },
	{ "apply", handle_apply, " text file replaces " KEYS_CHANGE },
	{ "save", handle_save, " check revert_after keep_objects " },
	{ "confirm", handle_confirm, " check " },
	{ "revert", handle_revert, " check " },
	{ "export", handle_export, " runtime permanent " },
	{ "read-file", handle_read_file, "" },
	{ "diff", handle_diff, "" },
	{ 0 },
};
