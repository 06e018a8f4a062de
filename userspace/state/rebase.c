// SPDX-License-Identifier: GPL-2.0
#include "state/rebase.h"

#include "base/warnings.h"
#include "config/rewrite.h"
#include "model/validate.h"
#include "state/allow_lists.h"
#include "state/timeouts.h"

struct rebase {
	const struct model *old_file, *new_file, *stock;
	json_t *warnings;
};

struct merge {
	const struct rebase *rebase;
	const struct model *changed;
	struct model *result;
	struct dict objects; /* those that it has touched, by title */
};

static struct object *namesake(const struct model *model, const struct object *object)
{
	return model_find(model, object->kind, object->name);
}

static void take_object(struct model *model, const struct model *from, const struct object *which)
{
	if (namesake(from, which))
		model_put(model, namesake(from, which));
	else
		model_delete(model, which->kind, which->name);
}

static void merge_difference(const struct difference *difference, void *context)
{
	const struct object *object = difference->object;
	struct merge *m = context;

	difference_apply(m->result, m->changed, difference);
	if (!dict_get(&m->objects, object->title))
		dict_add(&m->objects, object->title, (void *)object);
}

/* A source or an interface that the file now binds elsewhere takes no other change with it. */
static void yield_bindings(struct merge *m)
{
	const struct object *zone, *changed;
	struct dict owners = { 0 };
	const struct item *item;

	model_for_each(zone, m->rebase->new_file, OBJECT_ZONE)
		dict_for_each(item, &zone->items)
			if (item_kind(item)->exclusive && namesake(m->result, zone) &&
			    dict_get(&namesake(m->result, zone)->items, item->key))
				dict_add(&owners, item->key, (void *)zone);
	dict_for_each(changed, &m->objects) {
		struct object *merged = namesake(m->result, changed);

		if (!merged)
			continue;
		object_hold(merged);
		dict_for_each(item, &merged->items) {
			zone = dict_get(&owners, item->key);
			if (!zone || !item_kind(item)->exclusive || streq(zone->name, merged->name))
				continue;
			object_remove(model_edit(m->result, merged->kind, merged->name), item);
			warnings_add(m->rebase->warnings,
				     "%s %s leaves %s, as the file now puts it in %s",
				     item_kind(item)->name, item->text, merged->title, zone->title);
		}
		object_release(merged);
	}
	dict_clear(&owners);
}

/* Takes each merged object that keeps the model valid. One may need another, hence the rounds. */
static struct model *salvage(struct merge *m)
{
	struct model *valid = model_copy(m->rebase->new_file);
	const struct object *object;
	uint32_t left;

	do {
		left = m->objects.count;
		dict_for_each(object, &m->objects) {
			struct model *tried = model_copy(valid);

			take_object(tried, m->result, object);
			if (!model_validate(tried, &(struct error){ 0 })) {
				model_replace(&valid, model_copy(tried));
				dict_remove(&m->objects, dict_find(&m->objects, object->title));
			}
			model_free(tried);
		}
	} while (m->objects.count < left);
	dict_for_each(object, &m->objects)
		warnings_add(
			m->rebase->warnings,
			"the unsaved changes of %s have ended, as they contradict the edited file",
			object->title);
	return valid;
}

static void rebase_model(const struct rebase *rebase, struct model **model)
{
	struct merge m = { rebase, *model, model_copy(rebase->new_file), { 0 } };
	const struct object *object;

	for_each_difference(rebase->old_file, *model, merge_difference, &m);
	/* An item that was added has no place of its own among the others. */
	dict_for_each(object, &m.objects)
		if (object_equal(namesake(rebase->old_file, object),
				 namesake(rebase->new_file, object)))
			take_object(m.result, *model, object);
	yield_bindings(&m);
	undo_widening(m.result, *model, rebase->new_file, rebase->warnings);
	if (model_validate(m.result, &(struct error){ 0 }))
		model_replace(&m.result, salvage(&m));
	dict_clear(&m.objects);
	model_replace(model, m.result);
}

static void rebase_configuration(const struct rebase *rebase, struct configuration *c,
				 const char *file_text)
{
	rebase_model(rebase, &c->saved);
	rebase_model(rebase, &c->lasting);
	rebase_model(rebase, &c->running);
	if (!json_object_size(c->deadlines))
		model_replace(&c->lasting, model_copy(c->running));
	timeouts_update(c, c, NULL, 0);
	free(c->text);
	c->text = model_equal(c->saved, rebase->new_file) ?
			  xstrdup(file_text) :
			  config_rewrite(file_text, rebase->stock, rebase->new_file, c->saved);
}

/* A timed change does not bring back an object that @wanted deletes. */
struct model *rebase_timed_changes(const struct configuration *old, const struct model *wanted,
				   json_t *warnings)
{
	const struct rebase rebase = { old->lasting, wanted, NULL, warnings };
	struct model *running = model_copy(old->running);

	for (size_t i = 0; i < old->lasting->count; i++)
		if (!namesake(wanted, old->lasting->objects[i]))
			take_object(running, old->lasting, old->lasting->objects[i]);
	rebase_model(&rebase, &running);
	return running;
}

void state_rebase(struct state *state, const struct configuration *file, const struct model *stock,
		  json_t *warnings)
{
	struct model *old_file = model_copy(state_confirmed(state)->saved);
	const struct rebase rebase = { old_file, file->saved, stock, warnings };

	if (!streq(state_file_text(state), file->text)) {
		rebase_configuration(&rebase, &state->now, file->text);
		if (state->revert_at)
			rebase_configuration(&rebase, &state->fallback, file->text);
	}
	model_free(old_file);
}

void state_rebase_unconfirmed(struct state *state, const struct configuration *file,
			      const struct model *stock, json_t *warnings)
{
	struct model *old_file = model_copy(state->now.saved);
	const struct rebase rebase = { old_file, file->saved, stock, warnings };

	rebase_configuration(&rebase, &state->now, file->text);
	model_free(old_file);
}
