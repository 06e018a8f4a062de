// SPDX-License-Identifier: GPL-2.0
#include "state/timeouts.h"

#include "model/validate.h"
#include "state/allow_lists.h"

uint64_t timeouts_deadline(const struct configuration *configuration,
			   const struct difference *difference)
{
	const json_t *of_object =
		json_object_get(configuration->deadlines, difference->object->title);

	return json_integer_value(json_object_get(of_object, difference->key));
}

uint64_t timeouts_next(const struct configuration *configuration)
{
	json_t *of_object, *deadline;
	uint64_t next = UINT64_MAX;
	const char *title, *key;

	json_object_foreach(configuration->deadlines, title, of_object)
		json_object_foreach(of_object, key, deadline)
			if ((uint64_t)json_integer_value(deadline) < next)
				next = json_integer_value(deadline);
	return next;
}

struct update {
	const struct configuration *old, *next;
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

void timeouts_update(struct configuration *next, const struct configuration *old,
		     const struct model *asked, uint64_t deadline)
{
	struct update update = { old, next, asked, asked ? deadline : timeouts_next(old),
				 json_object() };

	for_each_difference(next->lasting, next->running, set_deadline, &update);
	json_decref(next->deadlines);
	next->deadlines = update.deadlines;
}

struct expiry {
	const struct configuration *configuration;
	struct model *model;
	uint64_t horizon, beyond; /* the first deadline after the horizon */
};

static void restore_if_due(const struct difference *difference, void *context)
{
	struct expiry *e = context;
	uint64_t deadline = timeouts_deadline(e->configuration, difference);

	if (deadline <= e->horizon)
		difference_apply(e->model, e->configuration->lasting, difference);
	else if (deadline < e->beyond)
		e->beyond = deadline;
}

/* An item that has come back is last, but belongs in its old place. */
static void restore_order(const struct difference *difference, void *context)
{
	if (streq(difference->key, KEY_ORDER))
		restore_if_due(difference, context);
}

static void restore_all_due(struct expiry *e)
{
	const struct configuration *c = e->configuration;
	struct model *unsorted;

	model_replace(&e->model, model_copy(c->running));
	for_each_difference(c->running, c->lasting, restore_if_due, e);
	unsorted = model_copy(e->model);
	for_each_difference(unsorted, c->lasting, restore_order, e);
	model_free(unsorted);
	undo_widening(e->model, c->running, c->lasting, NULL);
}

void timeouts_expire(struct configuration *configuration, uint64_t now)
{
	struct expiry e = { .configuration = configuration, .beyond = now };

	if (timeouts_next(configuration) > now)
		return;
	/* If a later item needs an expired one, time runs on until the model is valid again. */
	do {
		e.horizon = e.beyond;
		e.beyond = UINT64_MAX;
		restore_all_due(&e);
	} while (e.beyond != UINT64_MAX && model_validate(e.model, &(struct error){ 0 }));

	if (e.beyond == UINT64_MAX)
		model_replace(&e.model, model_copy(configuration->lasting));
	model_replace(&configuration->running, e.model);
	timeouts_update(configuration, configuration, NULL, 0);
}
