// SPDX-License-Identifier: GPL-2.0
/* The one way from a plan to the next: stage the files, commit to the kernel, rename. */
#include <unistd.h>

#include "gwnatd/request.h"

#define RETRY_USEC USEC_PER_SECOND

struct commit {
	struct request *request;
	struct plan *next;
	char *on_disk; /* the file's text, if the change concerns the file */
	bool writes_file;
	struct staged_file file, run_state;
};

static int on_deadline(sd_event_source *source, uint64_t now, void *context);

static void wake_at(struct daemon *daemon, uint64_t deadline)
{
	daemon->deadline = sd_event_source_unref(daemon->deadline);
	if (deadline != UINT64_MAX &&
	    sd_event_add_time(daemon->loop, &daemon->deadline, CLOCK_BOOTTIME, deadline, 1000,
			      on_deadline, daemon) < 0)
		log_error("cannot set a timer, so timed changes will stay; restart gwnatd");
}

void plan_adopt(struct daemon *daemon, struct plan *next)
{
	struct plan old = daemon->plan;

	daemon->plan = *next;
	*next = old;
	daemon->running = daemon->plan.now.running;
	daemon->saved = daemon->plan.now.saved;
	wake_at(daemon, plan_next_deadline(&daemon->plan));
}

static int on_deadline(sd_event_source *source, uint64_t now, void *context)
{
	struct daemon *daemon = context;
	struct plan next = plan_copy(&daemon->plan);
	struct staged_file staged = { 0 };
	struct error error = { 0 };

	plan_catch_up(&next);
	forwarding_take_back(daemon, next.now.running);
	if (kernel_apply(daemon, next.now.running, &error)) {
		log_error("cannot end a timed change: %s", error.message);
		wake_at(daemon, boot_time() + RETRY_USEC);
	} else {
		log_info(next.revert_at == daemon->plan.revert_at ?
				 "a change with --timeout has ended" :
				 "reverted a change that was not confirmed");
		/* A full disk must not keep a lock-out, and the old state has the same deadlines. */
		if (!run_state_stage(daemon, &next, &staged, &error))
			run_state_publish(daemon, &staged);
		plan_adopt(daemon, &next);
		forwarding_start(daemon, next.now.running, daemon->running);
	}
	file_discard(&staged);
	plan_clear(&next);
	return 0;
}

static int refuse_edited(const struct commit *c)
{
	const struct daemon *daemon = c->request->daemon;

	if (daemon->plan.revert_at && streq(c->on_disk, daemon->plan.now.text))
		return fail_with(&c->request->error, ERROR_CONFLICT,
				 "a reload awaits confirmation; run gwctl confirm or gwctl revert "
				 "first, or use --runtime");
	return fail_with(
		&c->request->error, ERROR_FILE_EDITED,
		"%s was edited since it was loaded; gwctl diff shows how, and gwctl reload "
		"loads it (--runtime leaves the file alone)",
		daemon->config_path);
}

/* Decides whether to write the file, and refuses to write over an edit. */
static int examine_file(struct commit *c, enum file_use use)
{
	const struct daemon *daemon = c->request->daemon;
	const struct plan *old = &daemon->plan, *next = c->next;
	bool due_now = !streq(plan_text(next), plan_text(old));
	bool due_later = next->revert_at && !streq(next->now.text, old->now.text);

	if (use == FILE_KEEP || (use == FILE_EDIT && !due_now && !due_later))
		return 0;
	c->on_disk = file_read(daemon->config_path, &c->request->error);
	if (!c->on_disk)
		return -1;
	if (use == FILE_LOAD)
		return 0;
	if (strlen(next->now.text) > FILE_SIZE_MAX)
		return fail_with(&c->request->error, ERROR_FILE,
				 "%s would pass the limit of %d MiB", daemon->config_path,
				 FILE_SIZE_MAX >> 20);

	c->writes_file = (due_now || !next->revert_at) && !streq(c->on_disk, plan_text(next));
	if (streq(c->on_disk, plan_text(old)) || streq(c->on_disk, next->now.text))
		return 0;
	return use == FILE_REPLACE && daemon->degraded && !next->revert_at ? 0 : refuse_edited(c);
}

static int stage(struct commit *c)
{
	struct daemon *daemon = c->request->daemon;
	struct error *error = &c->request->error;
	const char *text = plan_text(c->next);

	if (c->writes_file && file_stage(&c->file, daemon->config_path, text, FILE_DURABLE, error))
		return fail_with(error, ERROR_FILE, "nothing changed; --runtime needs no file");
	if (run_state_stage(daemon, c->next, &c->run_state, error))
		return -1;
	/* The file already holds what may yet be reverted. */
	if (c->next->revert_at && c->on_disk && !c->writes_file && !streq(c->on_disk, text))
		return store_mark_unconfirmed(daemon, c->on_disk, error);
	return 0;
}

static void trust_file(struct daemon *daemon)
{
	if (!unlink(daemon->store.unconfirmed))
		file_sync_folder(daemon->store.unconfirmed);
	free(daemon->degraded);
	daemon->degraded = NULL;
	store_settle_soon(daemon);
}

static int commit(struct commit *c, enum file_use use)
{
	struct request *request = c->request;
	struct daemon *daemon = request->daemon;
	const struct model *running = c->next->now.running;
	bool rules_change = !model_equal(running, daemon->running);

	if (examine_file(c, use))
		return -1;
	request->already = state_equal(&c->next->now, &daemon->plan.now) &&
			   c->next->revert_at == daemon->plan.revert_at &&
			   !(c->writes_file && *c->on_disk);
	json_object_set_new(request->result, "changed", json_boolean(!request->already));
	if (rules_change && use != FILE_KEEP &&
	    warn_about_change(request, daemon->running, running))
		return -1;
	if (json_flag(request->json, "check") ||
	    (request->already && !c->on_disk && !c->next->revert_at))
		return 0;

	if (stage(c))
		return -1;
	if (use == FILE_KEEP)
		forwarding_take_back(daemon, running);
	if (rules_change && kernel_apply(daemon, running, &request->error)) {
		if (use == FILE_KEEP)
			forwarding_start(daemon, daemon->running, daemon->running);
		return -1;
	}
	if (c->writes_file && file_publish(&c->file, &request->error)) {
		kernel_refresh(daemon);
		return -1;
	}
	run_state_publish(daemon, &c->run_state);
	plan_adopt(daemon, c->next);
	if (c->writes_file || (c->on_disk && streq(c->on_disk, plan_text(&daemon->plan))))
		trust_file(daemon);
	if (!request->already)
		request_log(request);
	if (rules_change)
		forwarding_start(daemon, c->next->now.running, daemon->running);
	return 0;
}

int plan_commit(struct request *request, struct plan *next, enum file_use use)
{
	struct commit c = { .request = request, .next = next };
	int result = commit(&c, use);

	file_discard(&c.file);
	file_discard(&c.run_state);
	free(c.on_disk);
	plan_clear(next);
	return result;
}
