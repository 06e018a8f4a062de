// SPDX-License-Identifier: GPL-2.0
/* --timeout. At its deadline, an item of the running model becomes what the lasting one has. */
#include "gwnatd/state.h"

uint64_t timeouts_deadline(const struct state *state, const struct difference *difference)
{
	const json_t *of_object = json_object_get(state->deadlines, difference->object->title);

	return json_integer_value(json_object_get(of_object, difference->key));
}

uint64_t timeouts_next(const struct state *state)
{
	json_t *of_object, *deadline;
	uint64_t next = UINT64_MAX;
	const char *title, *key;

	json_object_foreach(state->deadlines, title, of_object)
		json_object_foreach(of_object, key, deadline)
			if ((uint64_t)json_integer_value(deadline) < next)
				next = json_integer_value(deadline);
	return next;
}

struct update {
	const struct state *old, *next;
	const struct model *asked;
	uint64_t deadline;
	json_t *deadlines;
};

static void set_deadline(const struct difference *difference, void *context)
{
	const struct update *u = context;
	uint64_t deadline = timeouts_deadline(u->old, difference);
	json_t *of_object = json_object_get(u->deadlines, difference->object->title);
	bool renewed = u->asked && (differ_at(u->old->running, u->next->running, difference) ||
				    differ_at(u->old->lasting, u->asked, difference));

	/* An object stays for as long as any of its items. */
	if (!deadline || (renewed && (*difference->key || u->deadline > deadline)))
		deadline = u->deadline;
	if (!of_object) {
		of_object = json_object();
		json_object_set_new(u->deadlines, difference->object->title, of_object);
	}
	json_object_set_new(of_object, difference->key, json_integer((json_int_t)deadline));
}

void timeouts_update(struct state *next, const struct state *old, const struct model *asked,
		     uint64_t deadline)
{
	struct update update = { old, next, asked, asked ? deadline : timeouts_next(old),
				 json_object() };

	for_each_difference(next->lasting, next->running, set_deadline, &update);
	json_decref(next->deadlines);
	next->deadlines = update.deadlines;
}

struct expiry {
	const struct state *state;
	struct model *model;
	uint64_t horizon, beyond; /* the first deadline after the horizon */
};

static void restore_if_due(const struct difference *difference, void *context)
{
	const struct object *object = difference->object;
	struct expiry *e = context;
	uint64_t deadline = timeouts_deadline(e->state, difference);

	if (deadline > e->horizon) {
		if (deadline < e->beyond)
			e->beyond = deadline;
	} else if (difference->before) {
		object_add(model_edit(e->model, object->kind, object->name), difference->before);
	} else if (difference->after) {
		if (model_find(e->model, object->kind, object->name))
			object_remove(model_edit(e->model, object->kind, object->name),
				      difference->after);
	} else if (model_find(e->state->lasting, object->kind, object->name)) {
		model_edit(e->model, object->kind, object->name);
	} else {
		model_delete(e->model, object->kind, object->name);
	}
}

void timeouts_expire(struct state *state, uint64_t now)
{
	struct expiry e = { .state = state, .beyond = now };

	if (timeouts_next(state) > now)
		return;
	/* If a later item needs an expired one, time runs on until the model is valid again. */
	do {
		model_replace(&e.model, model_copy(state->running));
		e.horizon = e.beyond;
		e.beyond = UINT64_MAX;
		for_each_difference(state->lasting, state->running, restore_if_due, &e);
	} while (e.beyond != UINT64_MAX && model_validate(e.model, &(struct error){ 0 }));

	if (e.beyond == UINT64_MAX)
		model_replace(&e.model, model_copy(state->lasting));
	model_replace(&state->running, e.model);
	timeouts_update(state, state, NULL, 0);
}
