// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/store/versions.h"

#include <unistd.h>

#include "base/json.h"
#include "base/log.h"
#include "control/origin.h"

#define RETRY_USEC USEC_PER_SECOND

/* docs/manual/tasks/undo-a-change.md states these. */
static const struct history_limits limits = { .versions = 10000,
					      .bytes = 256 << 20,
					      .versions_in_volume = 500 };

static void bring_home(void *context)
{
	struct versions *versions = context;
	struct error error = { 0 };
	bool had_failed = versions->failure;

	free(versions->failure);
	versions->failure = NULL;
	if (history_bring_home(&versions->history, &error)) {
		versions->failure = xasprintf("%s; gwnatd tries again each second", error.message);
		timer_within(&versions->retry, RETRY_USEC);
		if (!had_failed)
			log_warning("%s", versions->failure);
	} else if (had_failed) {
		log_info("the whole history is in its usual place again");
	}
}

static char *stem_of(const char *path)
{
	return path ? xasprintf("%s.history", path) : NULL;
}

void versions_init(struct versions *versions, sd_event *loop, struct kept_file *unconfirmed_file,
		   const char *home, const char *spare, const char *until_reboot)
{
	*versions = (struct versions){
		.history = { .stems = { stem_of(home), stem_of(spare), stem_of(until_reboot) },
			     .limits = limits },
		.unconfirmed_file = unconfirmed_file,
	};
	timer_init(&versions->retry, loop, bring_home, versions);
}

void versions_open(struct versions *versions, const char *file_text)
{
	history_open(&versions->history, file_text);
	if (versions->history.count && !versions->history.text)
		log_warning("the newest file of the history is damaged; see gwctl doctor");
	versions->unconfirmed = json_load_file(versions->unconfirmed_file->path, 0, NULL);
	bring_home(versions);
}

void versions_uninit(struct versions *versions)
{
	timer_uninit(&versions->retry);
	history_close(&versions->history);
	json_decref(versions->unconfirmed);
	free(versions->failure);
}

/* The first author's name stands for a series of commands, and any other's follows its command. */
static json_t *credit(const json_t *earlier, const struct author *author)
{
	const char *user = author->user ? author->user : "unknown";
	const char *command = author->command ? author->command : "(a change by gwnatd)";
	char legible[ORIGIN_COMMAND_SIZE], *series;
	uid_t uid = author->uid;

	if (earlier) {
		const char *before = json_text(earlier, "command");

		series = streq(user, json_text(earlier, "user")) ?
				 xasprintf("%s; %s", before, command) :
				 xasprintf("%s; %s (by %s)", before, command, user);
		command = copy_legible(legible, sizeof(legible), series);
		free(series);
		user = json_text(earlier, "user");
		uid = json_count(earlier, "uid");
	}
	return json_pack("{s:s, s:I, s:s}", "user", user, "uid", (json_int_t)uid, "command",
			 command);
}

static bool is_start(const struct revision *revision)
{
	return !revision->old->now.text;
}

static json_t *label_of(const struct versions *versions, const struct revision *revision)
{
	const struct author finder = {
		.uid = geteuid(),
		.command = versions->history.count ? "(found in the file when gwnatd started)" :
						     "(the first version that gwnatd found)",
	};
	bool confirms = revision->old->revert_at && !revision->next->revert_at;
	json_t *label = json_pack("{s:I}", "time", (json_int_t)time(NULL));

	json_object_update_new(label, credit(confirms ? versions->unconfirmed : NULL,
					     is_start(revision) ? &finder : revision->author));
	return label;
}

int versions_stage(struct versions *versions, const struct revision *revision, bool writes_file,
		   struct error *error)
{
	struct history *history = &versions->history;
	const char *text = state_file_text(revision->next);
	struct error harmless = { 0 };

	if ((!is_start(revision) && streq(text, state_file_text(revision->old))) ||
	    (history->text && streq(text, history->text)))
		return 0;
	/* A text that came from the file is safe there, so a reload works with every disk full. */
	if (!history_stage(history, text, label_of(versions, revision),
			   writes_file ? PLACE_SPARE : PLACE_UNTIL_REBOOT,
			   is_start(revision) ? &harmless : error))
		return 0;
	if (!is_start(revision))
		return fail_with(
			error, ERROR_FILE,
			"the history must keep each saved change, so nothing changed; free "
			"some space, or use --runtime");
	log_warning("%s\nthe history lacks the configuration that gwnatd starts with",
		    harmless.message);
	return 0;
}

/* A change with --revert-after is saved by gwctl confirm, which alone would say nothing of it. */
static void note_unconfirmed(struct versions *versions, const struct revision *revision)
{
	const struct state *old = revision->old, *next = revision->next;
	json_t *earlier = versions->unconfirmed;
	char *text;

	if (!next->revert_at || streq(next->now.text, state_file_text(next))) {
		if (earlier)
			kept_file_remove(versions->unconfirmed_file);
		versions->unconfirmed = NULL;
		json_decref(earlier);
	} else if (!is_start(revision) && !streq(next->now.text, old->now.text) &&
		   streq(state_file_text(next), state_file_text(old))) {
		versions->unconfirmed = credit(earlier, revision->author);
		text = must(json_dumps(versions->unconfirmed, JSON_COMPACT));
		kept_file_write(versions->unconfirmed_file, text);
		free(text);
		json_decref(earlier);
	}
}

void versions_commit(struct versions *versions, const struct revision *revision)
{
	history_commit(&versions->history, state_file_text(revision->next));
	note_unconfirmed(versions, revision);
	if (!versions->failure)
		bring_home(versions);
}

void versions_discard(struct versions *versions)
{
	history_discard(&versions->history);
}
