// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/startup.h"

#include <malloc.h>

#include "base/log.h"
#include "config/parse.h"
#include "state/allow_lists.h"
#include "state/expiry.h"
#include "state/rebase.h"
#include "state/snapshot.h"

struct startup {
	struct gateway *gateway;
	char *file_text, *last_good; /* either may be NULL */
	struct state kept; /* the last daemon's; all zero if there is none */
};

/* Uses up @state. */
static int try_state(struct gateway *gateway, struct state *state, struct error *error)
{
	struct supplement supplement = supplement_copy(&gateway->supplement);

	state_expire(state, boot_time());
	supplement_expire(&supplement, time(NULL));
	return transaction_run(gateway,
			       &(struct transaction){ .next = state,
						      .supplement = &supplement,
						      .file = FILE_KEEP },
			       error);
}

static int try_text(struct gateway *gateway, const char *text, const char *name,
		    struct error *error)
{
	struct state state = { 0 };

	if (configuration_parse(&state.now, text, name, gateway->stock, error))
		return -1;
	return try_state(gateway, &state, error);
}

/* An edit of a file whose reload awaits confirmation awaits it too, or no revert could undo it. */
static void rebase(struct gateway *gateway, struct state *state, const struct configuration *file,
		   json_t *warnings)
{
	struct error error = { 0 };

	if (state->revert_at <= boot_time() ||
	    !store_is_unconfirmed(gateway->store, state->now.text)) {
		state_rebase(state, file, gateway->stock, warnings);
		return;
	}
	state_rebase_unconfirmed(state, file, gateway->stock, warnings);
	if (store_mark_unconfirmed(gateway->store, file->text, state_file_text(state), &error))
		log_warning("%s", error.message);
}

/* @file may be NULL. */
static int try_kept(const struct startup *s, const struct configuration *file)
{
	json_t *warnings, *warning;
	struct error error = { 0 };
	struct state state;
	size_t i;

	if (!s->kept.now.running)
		return -1;
	state = state_copy(&s->kept);
	warnings = json_array();
	if (file)
		rebase(s->gateway, &state, file, warnings);
	json_array_foreach(warnings, i, warning)
		log_warning("%s", json_string_value(warning));
	json_decref(warnings);
	if (!try_state(s->gateway, &state, &error))
		return 0;
	log_warning("cannot restore the changes that were not saved: %s", error.message);
	return -1;
}

static int check_edit(const struct startup *s, const struct model *edited, struct error *cause)
{
	struct model *old = NULL;
	int result;

	if (s->last_good && !streq(s->last_good, s->file_text))
		old = config_parse(s->last_good, "", s->gateway->stock, &(struct error){ 0 });
	result = old ? check_allow_lists(old, edited, cause) : 0;
	model_free(old);
	return result;
}

static int try_file(const struct startup *s, struct error *cause)
{
	struct gateway *gateway = s->gateway;
	const char *path = gateway->store->config_path;
	struct state file = { 0 };
	int result;

	if (store_is_unconfirmed(gateway->store, s->file_text))
		return fail_with(cause, ERROR_CONFLICT,
				 "%s was loaded with --revert-after, and never confirmed", path);
	if (configuration_parse(&file.now, s->file_text, path, gateway->stock, cause))
		return -1;
	result = check_edit(s, file.now.saved, cause);
	if (!result && try_kept(s, &file.now))
		result = try_state(gateway, &file, cause);
	state_clear(&file);
	return result;
}

static bool is_rescued(const struct gateway *gateway)
{
	return streq(state_file_text(&gateway->state), rescue_text);
}

static int fall_back(const struct startup *s, const struct error *cause, struct error *error)
{
	struct gateway *gateway = s->gateway;

	if (try_kept(s, NULL) &&
	    (!s->last_good || try_text(gateway, s->last_good, "last good", &(struct error){ 0 })) &&
	    try_text(gateway, rescue_text, "rescue configuration", error))
		return -1;
	/* A reload whose time has not run out goes on awaiting its confirmation. */
	if (s->file_text && gateway->state.revert_at &&
	    streq(s->file_text, gateway->state.now.text))
		return 0;
	gateway->faulty_text = s->file_text ? xstrdup(s->file_text) : NULL;
	gateway->degraded = xasprintf(
		"%s\n%s; mend the file, then run: gwctl reload", cause->message,
		is_rescued(gateway) ?
			"letting in only SSH, DHCP replies and ICMP, and forwarding nothing" :
			"running the last configuration that applied");
	log_error("%s", gateway->degraded);
	return 0;
}

static void read_kept(struct startup *s)
{
	char *snapshot = kept_file_read(&s->gateway->store->kept[KEPT_SNAPSHOT]);
	const struct model *stock = s->gateway->stock;

	if (snapshot && !snapshot_decode(&s->kept, snapshot, boot_id(), s->file_text, stock))
		snapshot_decode(&s->kept, snapshot, boot_id(), s->last_good, stock);
	free(snapshot);
}

int gateway_start(struct gateway *gateway, struct error *error)
{
	struct store *store = gateway->store;
	struct startup s = { .gateway = gateway };
	struct error cause = { 0 };
	int result = 0;

	/* A read-only /etc matters only once something is saved, and is reported then. */
	file_make_parents(store->config_path, &(struct error){ 0 });
	file_make_parents(store->kept[KEPT_LAST_GOOD].path, &(struct error){ 0 });

	s.file_text = file_read(store->config_path, &cause);
	s.last_good = kept_file_read(&store->kept[KEPT_LAST_GOOD]);
	read_kept(&s);
	versions_open(&store->versions, s.file_text);
	if (!s.file_text || try_file(&s, &cause))
		result = fall_back(&s, &cause, error);
	state_clear(&s.kept);
	free(s.file_text);
	free(s.last_good);
	malloc_trim(0);
	return result;
}
