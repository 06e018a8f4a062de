// SPDX-License-Identifier: GPL-2.0
/* Requests about the configuration as a whole. */
#include <fcntl.h>
#include <unistd.h>

#include "config/config.h"
#include "gwnatd/request.h"

/* Programs whose runtime changes it has discarded will want to make them again. */
static int replace(struct request *request, const char *text, const char *name, enum file_use use)
{
	int result = change_replace(request, text, name, use), fd;

	if (result || json_flag(request->json, "check") || json_flag(request->json, "permanent"))
		return result;
	fd = open(request->daemon->store.reloaded, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW,
		  0600);
	if (fd >= 0)
		close(fd);
	return 0;
}

int handle_reload(struct request *request)
{
	const char *path = request->daemon->config_path;
	char *text = file_read(path, &request->error);
	int result = text ? replace(request, text, path, FILE_LOAD) : -1;

	free(text);
	return result;
}

int handle_apply(struct request *request)
{
	const char *name = json_text(request->json, "file");
	const char *text = json_text(request->json, "text");

	if (!*name)
		name = "text";
	/* More likely a failed command before a pipe than a wish to close everything. */
	if (!text[strspn(text, " \t\r\n")])
		return fail_with(
			&request->error, ERROR_INVALID,
			"%.200s is empty; for the defaults, give it the line \"format = %d\"", name,
			CONFIG_FORMAT);
	return replace(request, text, name, FILE_REPLACE);
}

int handle_export(struct request *request)
{
	const struct daemon *daemon = request->daemon;
	const struct state *now = &daemon->plan.now;
	char *text =
		config_rewrite(now->text, daemon->stock, now->saved,
			       json_flag(request->json, "runtime") ? now->running : now->saved);
	int result = json_object_set_new(request->result, "text", json_string(text));

	free(text);
	if (result)
		fail_with(&request->error, ERROR_FILE,
			  "%s has a comment that is not UTF-8; save it as UTF-8, and reload",
			  daemon->config_path);
	return result;
}

json_t *difference_to_json(const struct difference *difference, const struct model *after)
{
	const struct item *item = difference->after ? difference->after : difference->before;
	const struct object *object = difference->object;
	bool added = item ? difference->after != NULL :
			    model_find(after, object->kind, object->name) != NULL;
	bool replaced = difference->before && difference->after;

	return json_pack("{s:s, s:s, s:s, s:s*, s:s*, s:s*}", "change", added ? "add" : "remove",
			 "kind", object_classes[object->kind].name, "name", object->name, "item",
			 item ? item_kind(item)->name : NULL, "value",
			 item && *item->text ? item->text : NULL, "was",
			 replaced ? difference->before->text : NULL);
}

struct listing {
	json_t *array;
	const struct model *after;
};

static void list_difference(const struct difference *difference, void *context)
{
	const struct listing *listing = context;

	json_array_append_new(listing->array, difference_to_json(difference, listing->after));
}

static json_t *differences(const struct model *before, const struct model *after)
{
	struct listing listing = { json_array(), after };

	if (after)
		for_each_difference(before, after, list_difference, &listing);
	return listing.array;
}

int handle_diff(struct request *request)
{
	const struct daemon *daemon = request->daemon;
	const struct plan *plan = &daemon->plan;
	const struct state *loaded = plan->revert_at ? &plan->fallback : &plan->now;
	struct error error = { 0 };
	char *text = file_read(daemon->config_path, &error);
	bool edited = !text || (!streq(text, loaded->text) && !streq(text, plan->now.text));
	struct model *file = NULL;

	if (text && edited)
		file = config_parse(text, daemon->config_path, daemon->stock, &error);
	json_decref(request->result);
	request->result = json_pack("{s:o, s:o, s:b, s:o, s:s*}", "running",
				    differences(daemon->saved, daemon->running), "unconfirmed",
				    differences(loaded->running, daemon->running), "file_edited",
				    edited, "file", differences(loaded->saved, file), "file_error",
				    error.count ? error.message : NULL);
	model_free(file);
	free(text);
	return 0;
}
