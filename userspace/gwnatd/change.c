// SPDX-License-Identifier: GPL-2.0
/* Makes the next plan from an edit, and from the options that any change takes. */
#include "config/config.h"
#include "gwnatd/request.h"

struct edit {
	edit_fn *apply;
	const void *argument;
	const char *text; /* of the saved model, if the edit replaces that whole */
};

static uint64_t deadline_of(const struct request *request, const char *key)
{
	json_int_t seconds = json_count(request->json, key);

	return seconds ? boot_time() + seconds * USEC_PER_SECOND : 0;
}

static bool changes_running(const struct request *request)
{
	return json_flag(request->json, "runtime") || !json_flag(request->json, "permanent");
}

static bool changes_saved(const struct request *request)
{
	return json_flag(request->json, "permanent") ||
	       (!json_flag(request->json, "runtime") && !json_count(request->json, "timeout"));
}

static int edit_model(struct request *request, struct model *model, const struct edit *edit)
{
	if (edit->apply(request, model, edit->argument))
		return -1;
	return model_validate(model, &request->error);
}

static int edit_running(struct request *request, struct state *next, const struct state *old,
			const struct edit *edit)
{
	uint64_t deadline = deadline_of(request, "timeout");
	struct model *asked = NULL;

	if (edit_model(request, next->running, edit))
		return -1;
	if (deadline) {
		/* Only the items that it names matter here, and not whether it holds. */
		struct request unheard = *request;

		asked = model_copy(old->lasting);
		edit->apply(&unheard, asked, edit->argument);
	} else if (!json_object_size(old->deadlines)) {
		model_replace(&next->lasting, model_copy(next->running));
	} else if (edit_model(request, next->lasting, edit)) {
		return fail_with(&request->error, ERROR_CONFLICT,
				 "that will hold once the timeouts in gwctl status have passed; "
				 "repeat those changes without --timeout, or give this one too");
	}
	timeouts_update(next, old, asked, deadline);
	model_free(asked);
	return 0;
}

static void set_text(struct state *state, char *text)
{
	free(state->text);
	state->text = text;
}

static void rewrite_text(struct state *next, const struct state *old, const struct model *stock)
{
	if (!model_equal(old->saved, next->saved))
		set_text(next, config_rewrite(old->text, stock, old->saved, next->saved));
}

typedef int step_fn(struct request *request, struct state *next, const struct state *old,
		    const struct edit *edit);

static int edit_state(struct request *request, struct state *next, const struct state *old,
		      const struct edit *edit)
{
	bool running = changes_running(request);

	if (running && edit_running(request, next, old, edit))
		return -1;
	if (!changes_saved(request))
		return 0;

	/* Models that agree go on sharing their objects, and the work is done once. */
	if (running && model_equal(old->running, old->saved))
		model_replace(&next->saved, model_copy(next->running));
	else if (edit_model(request, next->saved, edit))
		return running ? fail_with(&request->error, ERROR_CONFLICT,
					   "that holds for the saved configuration only; "
					   "--runtime leaves it alone") :
				 -1;
	if (edit->text)
		set_text(next, xstrdup(edit->text));
	else
		rewrite_text(next, old, request->daemon->stock);
	return 0;
}

static int save_state(struct request *request, struct state *next, const struct state *old,
		      const struct edit *edit)
{
	model_replace(&next->saved, model_copy(old->lasting));
	if (json_flag(request->json, "keep_objects")) {
		for (size_t i = 0; i < old->saved->count; i++) {
			struct object *object = old->saved->objects[i];

			if (!model_find(next->saved, object->kind, object->name))
				model_put(next->saved, object);
		}
		if (model_validate(next->saved, &request->error))
			return -1;
	}
	rewrite_text(next, old, request->daemon->stock);
	return 0;
}

static int plan_change(struct request *request, struct plan *next, step_fn *step,
		       const struct edit *edit)
{
	const struct plan *old = &request->daemon->plan;
	uint64_t revert_at = deadline_of(request, "revert_after");

	if (json_count(request->json, "timeout") && json_flag(request->json, "permanent"))
		return fail_with(&request->error, ERROR_INVALID,
				 "a change with --timeout is never saved; leave out --permanent");
	if (step(request, &next->now, &old->now, edit))
		return -1;
	if (json_count(request->json, "timeout") && state_equal(&next->now, &old->now))
		request_warn(request, "that is already so, with no time limit, and stays so");

	if (revert_at) {
		if (!old->revert_at)
			next->fallback = state_copy(&old->now);
		next->revert_at = revert_at;
	} else if (old->revert_at && step(request, &next->fallback, &old->fallback, edit)) {
		/* A revert takes back only the changes that asked for one. */
		return fail_with(&request->error, ERROR_CONFLICT,
				 "that would hold after a revert; run gwctl confirm first, or give "
				 "this change --revert-after too");
	}
	return 0;
}

static int change(struct request *request, step_fn *step, const struct edit *edit,
		  enum file_use use)
{
	struct plan next = plan_copy(&request->daemon->plan);

	if (!plan_change(request, &next, step, edit))
		return plan_commit(request, &next, changes_saved(request) ? use : FILE_EDIT);
	plan_clear(&next);
	return -1;
}

int change_edit(struct request *request, edit_fn *edit, const void *argument)
{
	return change(request, edit_state, &(struct edit){ edit, argument, NULL }, FILE_EDIT);
}

static int become(struct request *request, struct model *model, const void *wanted)
{
	struct model *copy = model_copy(wanted), old = *model;

	*model = *copy;
	*copy = old;
	model_free(copy);
	return 0;
}

int change_replace(struct request *request, const char *text, const char *file_name,
		   enum file_use use)
{
	struct model *model =
		config_parse(text, file_name, request->daemon->stock, &request->error);
	int result;

	if (!model)
		return -1;
	warn_of_host_bits_in_file(request, text);
	result = change(request, edit_state, &(struct edit){ become, model, text }, use);
	model_free(model);
	return result;
}

int handle_save(struct request *request)
{
	if (json_object_size(request->daemon->plan.now.deadlines))
		request_warn(request, "changes with --timeout are never saved");
	return change(request, save_state, NULL, FILE_EDIT);
}

static int decide(struct request *request, void (*decision)(struct plan *plan), enum file_use use)
{
	struct plan next;

	if (!request->daemon->plan.revert_at)
		return fail_with(&request->error, ERROR_NOT_FOUND,
				 "no change awaits confirmation; one whose time ran out has been "
				 "reverted, and must be made again");
	next = plan_copy(&request->daemon->plan);
	decision(&next);
	return plan_commit(request, &next, use);
}

int handle_confirm(struct request *request)
{
	return decide(request, plan_confirm, FILE_EDIT);
}

int handle_revert(struct request *request)
{
	return decide(request, plan_revert, FILE_KEEP);
}
