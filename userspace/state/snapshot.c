// SPDX-License-Identifier: GPL-2.0
#include "state/snapshot.h"

#include "base/json.h"
#include "config/parse.h"
#include "config/rewrite.h"

#define SNAPSHOT_FORMAT 1

struct reader {
	const char *texts;
	const char *file_text; /* NULL unless the snapshot was made for it */
	const struct model *stock;
};

static json_int_t hash_of(const char *text)
{
	return (json_int_t)(hash_bytes(text, strlen(text)) >> 1);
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
static json_t *put_configuration(const struct configuration *c, const struct model *stock,
				 FILE *texts)
{
	json_t *json = json_pack("{s:O}", "deadlines", c->deadlines);

	put_text(json, "saved", c->text, texts);
	if (!model_equal(c->lasting, c->saved))
		put_model(json, "lasting", c->lasting, stock, texts);
	if (!model_equal(c->running, c->lasting))
		put_model(json, "running", c->running, stock, texts);
	return json;
}

bool snapshot_is_needed(const struct state *state)
{
	return state->revert_at || json_object_size(state->now.deadlines) ||
	       !model_equal(state->now.running, state->now.saved);
}

char *snapshot_encode(const struct state *state, const char *boot_id, const struct model *stock)
{
	char *texts, *line, *whole;
	size_t size;
	FILE *stream = must(open_memstream(&texts, &size));
	json_t *json = json_pack(
		"{s:{s:i, s:s, s:I}, s:I, s:o}", "identity", "format", SNAPSHOT_FORMAT, "boot",
		boot_id, "config", hash_of(state_file_text(state)), "revert_at",
		(json_int_t)state->revert_at, "now", put_configuration(&state->now, stock, stream));

	if (state->revert_at)
		json_object_set_new(json, "fallback",
				    put_configuration(&state->fallback, stock, stream));
	texts = must(fclose(stream) ? NULL : texts);
	line = must(json_dumps(json, JSON_COMPACT));
	whole = xasprintf("%s\n%s", line, texts);
	json_decref(json);
	free(texts);
	free(line);
	return whole;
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

/* NULL if it is faulty. */
static struct model *get_model(const struct reader *r, const json_t *json, const char *key,
			       const struct model *otherwise)
{
	char *text = get_text(json, key, r->texts);
	struct model *model = text ? config_parse(text, key, r->stock, &(struct error){ 0 }) :
				     model_copy(otherwise);

	free(text);
	return model;
}

static bool get_configuration(const struct reader *r, const json_t *json, struct configuration *c)
{
	c->deadlines = json_incref(json_object_get(json, "deadlines"));
	c->text = get_text(json, "saved", r->texts);
	if (!c->text && r->file_text)
		c->text = xstrdup(r->file_text);
	if (c->text)
		c->saved = config_parse(c->text, "saved", r->stock, &(struct error){ 0 });
	if (c->saved)
		c->lasting = get_model(r, json, "lasting", c->saved);
	if (c->lasting)
		c->running = get_model(r, json, "running", c->lasting);
	return c->running && json_is_object(c->deadlines);
}

bool snapshot_decode(struct state *state, const char *snapshot, const char *boot_id,
		     const char *file_text, const struct model *stock)
{
	const char *end = strchr(snapshot, '\n');
	json_t *json = end ? json_loadb(snapshot, end - snapshot, 0, NULL) : NULL;
	const json_t *identity = json_object_get(json, "identity");
	struct reader r = { .texts = end ? end + 1 : "", .stock = stock };
	bool valid;

	if (file_text && json_count(identity, "config") == hash_of(file_text))
		r.file_text = file_text;
	*state = (struct state){ .revert_at = json_count(json, "revert_at") };
	valid = json_count(identity, "format") == SNAPSHOT_FORMAT &&
		streq(json_text(identity, "boot"), boot_id) &&
		get_configuration(&r, json_object_get(json, "now"), &state->now) &&
		(!state->revert_at ||
		 get_configuration(&r, json_object_get(json, "fallback"), &state->fallback));
	if (!valid)
		state_clear(state);
	json_decref(json);
	return valid;
}
