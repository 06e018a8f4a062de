// SPDX-License-Identifier: GPL-2.0
/*
 * The plan, kept beside the socket for the next daemon. One line of JSON is followed by texts in
 * the configuration file's format, which it points to by offset and length. It holds only for
 * one boot, and for the configuration whose hash it has.
 */
#include <unistd.h>

#include "config/config.h"
#include "control/protocol.h"
#include "gwnatd/daemon.h"

#define RUN_STATE_FORMAT 1

static json_t *identity(const char *config_text)
{
	return json_pack("{s:i, s:o, s:I}", "format", RUN_STATE_FORMAT, "boot", boot_id_to_json(),
			 "config", (json_int_t)(hash_bytes(config_text, strlen(config_text)) >> 1));
}

static void put_text(json_t *json, const char *key, const char *text, FILE *texts)
{
	json_object_set_new(json, key,
			    json_pack("{s:I, s:I}", "offset", (json_int_t)ftell(texts), "length",
				      (json_int_t)strlen(text)));
	fputs(text, texts);
}

static void put_model(json_t *json, const char *key, const struct model *model,
		      const struct model *stock, FILE *texts)
{
	char *text = config_rewrite("", stock, stock, model);

	put_text(json, key, text, texts);
	free(text);
}

/* Each form is left out where it equals the one before it. */
static json_t *put_state(const struct state *state, const char *config_text,
			 const struct model *stock, FILE *texts)
{
	json_t *json = json_pack("{s:O}", "deadlines", state->deadlines);

	if (!streq(state->text, config_text))
		put_text(json, "saved", state->text, texts);
	if (!model_equal(state->lasting, state->saved))
		put_model(json, "lasting", state->lasting, stock, texts);
	if (!model_equal(state->running, state->lasting))
		put_model(json, "running", state->running, stock, texts);
	return json;
}

int run_state_stage(const struct daemon *daemon, const struct plan *plan,
		    struct staged_file *staged, struct error *error)
{
	const char *config_text = plan_text(plan);
	char *texts, *line, *whole;
	json_t *json;
	FILE *stream;
	size_t size;
	int result;

	if (!plan->revert_at && !json_object_size(plan->now.deadlines) &&
	    model_equal(plan->now.running, plan->now.saved))
		return 0;
	stream = must(open_memstream(&texts, &size));
	json = json_pack("{s:o, s:I, s:o}", "identity", identity(config_text), "revert_at",
			 (json_int_t)plan->revert_at, "now",
			 put_state(&plan->now, config_text, daemon->stock, stream));
	if (plan->revert_at)
		json_object_set_new(json, "fallback",
				    put_state(&plan->fallback, config_text, daemon->stock, stream));
	texts = must(fclose(stream) ? NULL : texts);
	line = must(json_dumps(json, JSON_COMPACT));
	whole = xasprintf("%s\n%s", line, texts);
	result = file_stage(staged, daemon->store.run_state, whole, FILE_UNTIL_REBOOT, error);
	json_decref(json);
	free(texts);
	free(line);
	free(whole);
	return result;
}

void run_state_publish(const struct daemon *daemon, struct staged_file *staged)
{
	struct error error = { 0 };

	if (!staged->temporary)
		run_state_remove(&daemon->store);
	else if (file_publish(staged, &error))
		log_error("%s; a restart will lose what is not saved", error.message);
}

/* NULL if it was left out, or lies outside @texts. */
static char *get_text(const json_t *json, const char *key, const char *texts)
{
	const json_t *place = json_object_get(json, key);
	size_t offset = json_count(place, "offset");

	if (!place || offset > strlen(texts))
		return NULL;
	return must(strndup(texts + offset, json_count(place, "length")));
}

static struct model *get_model(const json_t *json, const char *key, const char *texts,
			       const struct model *stock, const struct model *otherwise)
{
	char *text = get_text(json, key, texts);
	struct model *model =
		text ? config_parse(text, key, stock, &(struct error){ 0 }) : model_copy(otherwise);

	free(text);
	return model;
}

static bool get_state(struct state *state, const json_t *json, const char *texts,
		      const struct state *file, const struct model *stock)
{
	state->text = get_text(json, "saved", texts);
	if (!state->text)
		state->text = xstrdup(file->text);
	state->deadlines = json_incref(json_object_get(json, "deadlines"));
	state->saved = get_model(json, "saved", texts, stock, file->saved);
	if (state->saved)
		state->lasting = get_model(json, "lasting", texts, stock, state->saved);
	if (state->lasting)
		state->running = get_model(json, "running", texts, stock, state->lasting);
	return state->running && json_is_object(state->deadlines);
}

static bool restore_from(const char *path, const struct model *stock, struct plan *plan)
{
	char *whole = file_read(path, &(struct error){ 0 });
	const char *texts = whole ? strchr(whole, '\n') : NULL;
	json_t *json = texts ? json_loadb(whole, texts++ - whole, 0, NULL) : NULL;
	json_t *wanted = identity(plan->now.text);
	struct plan kept = { .revert_at = json_count(json, "revert_at") };
	bool valid =
		json && json_equal(json_object_get(json, "identity"), wanted) &&
		get_state(&kept.now, json_object_get(json, "now"), texts, &plan->now, stock) &&
		(!kept.revert_at || get_state(&kept.fallback, json_object_get(json, "fallback"),
					      texts, &plan->now, stock));

	plan_clear(valid ? plan : &kept);
	if (valid)
		*plan = kept;
	json_decref(wanted);
	json_decref(json);
	free(whole);
	return valid;
}

bool run_state_restore(const struct daemon *daemon, struct plan *plan)
{
	const char *path = daemon->store.run_state;
	char *staged = xasprintf("%s" STAGED_SUFFIX, path);
	/* The last daemon may have died after it renamed the configuration file, and not this. */
	bool restored = restore_from(path, daemon->stock, plan) ||
			(restore_from(staged, daemon->stock, plan) && !rename(staged, path));

	if (!restored && !access(path, F_OK))
		log_info("changes that were not saved are over: the file has changed since");
	if (restored)
		unlink(staged);
	free(staged);
	return restored;
}

void run_state_remove(const struct store *store)
{
	char *staged = xasprintf("%s" STAGED_SUFFIX, store->run_state);

	unlink(staged);
	unlink(store->run_state);
	free(staged);
}
