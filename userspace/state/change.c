// SPDX-License-Identifier: GPL-2.0
#include "state/change.h"

#include "base/warnings.h"
#include "config/parse.h"
#include "config/rewrite.h"
#include "model/validate.h"
#include "state/allow_lists.h"
#include "state/discards.h"
#include "state/panic.h"
#include "state/rebase.h"
#include "state/timeouts.h"
#include "state/unflushed.h"

struct job {
	const struct change *change;
	int (*step)(const struct job *job, struct configuration *next,
		    const struct configuration *old);
	edit_fn *edit;
	const void *argument;
	const char *text; /* of the saved model, if the edit replaces that whole */
	bool keep_objects;
	struct error *error;
};

static bool change_is_run(const struct change *change)
{
	return change->runtime || !change->permanent;
}

bool change_is_saved(const struct change *change)
{
	return change->permanent || (!change->runtime && !change->timeout_at);
}

static int edit_model(const struct job *job, struct model *model)
{
	struct model *before = model_copy(model);
	int result = job->edit(model, job->argument, job->error);

	if (!result && !job->text) {
		result = check_widening(before, model, job->error);
		keep_allow_lists(before, model, job->change->warnings);
	}
	model_free(before);
	panic_forget_if_off(model);
	return result ? -1 : model_validate(model, job->error);
}

static int edit_running(const struct job *job, struct configuration *next,
			const struct configuration *old)
{
	struct model *asked = NULL;

	if (edit_model(job, next->running))
		return -1;
	if (job->text)
		keep_unflushed(old->saved, old->lasting, &next->running, job->change->warnings);
	if (job->text && json_object_size(old->deadlines))
		model_replace(&next->running,
			      rebase_timed_changes(old, next->running, job->change->warnings));
	if (job->change->timeout_at) {
		/* Only the items that it names matter here, and not whether it holds. */
		asked = model_copy(old->lasting);
		job->edit(asked, job->argument, &(struct error){ 0 });
	} else if (!json_object_size(old->deadlines)) {
		model_replace(&next->lasting, model_copy(next->running));
	} else if (edit_model(job, next->lasting)) {
		return fail_with(job->error, ERROR_CONFLICT,
				 "that will hold once the timeouts in gwctl status have passed; "
				 "repeat those changes without --timeout, or give this one too");
	} else if (job->text) {
		keep_unflushed(old->saved, old->lasting, &next->lasting, job->change->warnings);
	}
	timeouts_update(next, old, asked, job->change->timeout_at);
	model_free(asked);
	return 0;
}

static void update_text(const struct job *job, struct configuration *next,
			const struct configuration *old)
{
	if (!job->text && model_equal(old->saved, next->saved))
		return;
	free(next->text);
	next->text = job->text ?
			     xstrdup(job->text) :
			     config_rewrite(old->text, job->change->stock, old->saved, next->saved);
}

static int edit_step(const struct job *job, struct configuration *next,
		     const struct configuration *old)
{
	bool running = change_is_run(job->change);

	if (running && edit_running(job, next, old))
		return -1;
	if (!change_is_saved(job->change))
		return 0;

	/* Models that agree go on sharing their objects, and the work is done once. */
	if (running && !job->text && model_equal(old->running, old->saved))
		model_replace(&next->saved, model_copy(next->running));
	else if (edit_model(job, next->saved))
		return running ? fail_with(job->error, ERROR_CONFLICT,
					   "that holds for the saved configuration only; "
					   "--runtime leaves it alone") :
				 -1;
	if (!running && panic_check_unsaved(next->saved, NULL, job->error))
		return -1;
	panic_forget(next->saved);
	update_text(job, next, old);
	return 0;
}

static int save_step(const struct job *job, struct configuration *next,
		     const struct configuration *old)
{
	model_replace(&next->saved, model_copy(old->lasting));
	panic_forget(next->saved);
	if (job->keep_objects) {
		for (size_t i = 0; i < old->saved->count; i++) {
			struct object *object = old->saved->objects[i];

			if (!model_find(next->saved, object->kind, object->name))
				model_put(next->saved, object);
		}
		if (model_validate(next->saved, job->error))
			return -1;
	}
	update_text(job, next, old);
	return 0;
}

static int take_steps(const struct job *job, struct state *next, const struct state *old)
{
	const struct change *change = job->change;

	if (change->timeout_at && change->permanent)
		return fail_with(job->error, ERROR_INVALID,
				 "a change with --timeout is never saved; leave out --permanent");
	if (job->step(job, &next->now, &old->now))
		return -1;
	if (change->timeout_at && configuration_equal(&next->now, &old->now))
		warnings_add(change->warnings,
			     "that is already so, with no time limit, and stays so");

	if (change->revert_at) {
		if (!old->revert_at)
			next->fallback = configuration_copy(&old->now);
		next->revert_at = change->revert_at;
	} else if (old->revert_at && job->step(job, &next->fallback, &old->fallback)) {
		/* A revert takes back only the changes that asked for one. */
		return fail_with(job->error, ERROR_CONFLICT,
				 "that would hold after a revert; run gwctl confirm first, or give "
				 "this change --revert-after too");
	}
	return 0;
}

static int run(const struct job *job, struct state *next, const struct state *old)
{
	*next = state_copy(old);
	if (!take_steps(job, next, old))
		return 0;
	state_clear(next);
	return -1;
}

int change_edit(struct state *next, const struct state *old, const struct change *change,
		edit_fn *edit, const void *argument, struct error *error)
{
	return run(&(struct job){ change, edit_step, edit, argument, .error = error }, next, old);
}

static int become(struct model *model, const void *wanted, struct error *error)
{
	struct model *copy = model_copy(wanted), old = *model;

	panic_carry(model, copy);
	*model = *copy;
	*copy = old;
	model_free(copy);
	return 0;
}

int change_replace(struct state *next, const struct state *old, const struct change *change,
		   const char *text, const char *file_name, struct error *error)
{
	struct model *model = config_parse(text, file_name, change->stock, error);
	struct job job = { change, edit_step, become, model, text, .error = error };
	int result = -1;

	if (model && !panic_check_unsaved(model, file_name, error) &&
	    (change->restores || !check_allow_lists(old->now.saved, model, error)))
		result = run(&job, next, old);
	if (!result && !change->timeout_at)
		warn_of_discards(&old->now, next->now.running, change->warnings);
	model_free(model);
	return result;
}

int change_save(struct state *next, const struct state *old, const struct change *change,
		bool keep_objects, struct error *error)
{
	if (json_object_size(old->now.deadlines))
		warnings_add(change->warnings, "changes with --timeout are never saved");
	return run(&(struct job){ change, save_step, .keep_objects = keep_objects, .error = error },
		   next, old);
}
