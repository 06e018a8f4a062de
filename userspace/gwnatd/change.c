// SPDX-License-Identifier: GPL-2.0
/* The one path of every change: edit copies, validate, stage the file, commit, rename. */
#include "config/config.h"
#include "config/file.h"
#include "gwnatd/request.h"

#define LOGGED_REQUEST_MAX 1000

static int stage(struct request *request, const struct model *saved, struct staged_file *staged,
		 uint64_t *hash)
{
	const struct daemon *daemon = request->daemon;
	char *old = file_read(daemon->config_path, &request->error), *text;
	int result = 0;

	if (!old)
		return -1;
	if (hash_bytes(old, strlen(old)) != daemon->config_hash) {
		free(old);
		return fail_with(
			&request->error, ERROR_FILE_EDITED,
			"%s was edited since it was loaded; run gwctl reload first, or use "
			"--runtime",
			daemon->config_path);
	}
	text = config_rewrite(old, daemon->stock, daemon->saved, saved);
	*hash = hash_bytes(text, strlen(text));
	if (strlen(text) > FILE_SIZE_MAX)
		result = fail_with(&request->error, ERROR_FILE, "%s would pass the limit of %d MiB",
				   daemon->config_path, FILE_SIZE_MAX >> 20);
	else if (!json_flag(request->json, "check"))
		result = file_stage(staged, daemon->config_path, text, &request->error);
	free(text);
	free(old);
	return result;
}

static void swap(struct model **a, struct model **b)
{
	struct model *was = *a;

	*a = *b;
	*b = was;
}

static void log_change(const struct request *request)
{
	char *text = must(json_dumps(request->json, JSON_COMPACT | JSON_ENSURE_ASCII));

	log_info("change by uid %u: %.*s", request->uid, LOGGED_REQUEST_MAX, text);
	free(text);
}

/* On success, *@running and *@saved become the models that were replaced. */
static int commit(struct request *request, struct model **running, struct model **saved,
		  struct staged_file *staged)
{
	struct daemon *daemon = request->daemon;
	uint64_t hash = daemon->config_hash;

	if (*saved && stage(request, *saved, staged, &hash))
		return -1;
	if (*running && warn_about_change(request, daemon->running, *running))
		return -1;
	if (json_flag(request->json, "check"))
		return 0;
	if (*running && kernel_apply(daemon, *running, &request->error))
		return -1;
	if (*saved && file_publish(staged, &request->error)) {
		kernel_refresh(daemon);
		return -1;
	}

	log_change(request);
	daemon->config_hash = hash;
	if (*saved)
		swap(&daemon->saved, saved);
	if (*running) {
		swap(&daemon->running, running);
		forwarding_start(daemon, *running, daemon->running);
	}
	return 0;
}

static struct model *unless_equal(struct model *model, const struct model *current)
{
	if (!model || !model_equal(model, current))
		return model;
	model_free(model);
	return NULL;
}

int change_commit(struct request *request, struct model *running, struct model *saved)
{
	struct staged_file staged = { 0 };
	int result = 0;

	running = unless_equal(running, request->daemon->running);
	saved = unless_equal(saved, request->daemon->saved);
	request->already = !running && !saved;
	json_object_set_new(request->result, "changed", json_boolean(!request->already));
	if (!request->already)
		result = commit(request, &running, &saved, &staged);
	file_discard(&staged);
	model_free(running);
	model_free(saved);
	return result;
}

static struct model *edited(struct request *request, const struct model *model, edit_fn *edit,
			    const void *argument)
{
	struct model *copy = model_copy(model);

	if (!edit(request, copy, argument) && !model_validate(copy, &request->error))
		return copy;
	model_free(copy);
	return NULL;
}

int change_edit(struct request *request, edit_fn *edit, const void *argument)
{
	bool runtime = json_flag(request->json, "runtime");
	bool permanent = json_flag(request->json, "permanent");
	const struct daemon *daemon = request->daemon;
	struct model *running = NULL, *saved = NULL;

	if (runtime || !permanent) {
		running = edited(request, daemon->running, edit, argument);
		if (!running)
			return -1;
	}
	if (runtime && !permanent)
		return change_commit(request, running, NULL);

	/* Models that agree go on sharing their objects, and the work is done once. */
	if (running && model_equal(daemon->running, daemon->saved))
		return change_commit(request, running, model_copy(running));
	saved = edited(request, daemon->saved, edit, argument);
	if (saved)
		return change_commit(request, running, saved);
	if (running)
		fail_with(&request->error, ERROR_CONFLICT,
			  "that holds for the saved configuration only; --runtime leaves it alone");
	model_free(running);
	return -1;
}
