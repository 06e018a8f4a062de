/* SPDX-License-Identifier: GPL-2.0 */
/* Works out the state that a change leads to. */
#ifndef GWNAT_STATE_CHANGE_H
#define GWNAT_STATE_CHANGE_H

#include <jansson.h>

#include "state/state.h"

/* The options that any change takes, and what it needs to be worked out. */
struct change {
	bool runtime, permanent;
	bool restores; /* its text was in force before, so it is no slip of an editor */
	uint64_t timeout_at, revert_at; /* 0 for never */
	const struct model *stock;
	json_t *warnings;
};

/* It runs once for each model that the change concerns. */
typedef int edit_fn(struct model *model, const void *argument, struct error *error);

bool change_is_saved(const struct change *change);

/* Each fills in @next from @old, with valid models. On failure there is nothing to clear. */
int change_edit(struct state *next, const struct state *old, const struct change *change,
		edit_fn *edit, const void *argument, struct error *error);
/* @text is a whole configuration, in the file's format. */
int change_replace(struct state *next, const struct state *old, const struct change *change,
		   const char *text, const char *file_name, struct error *error);
/* Saves what is running. With @keep_objects, saved objects that are not running stay. */
int change_save(struct state *next, const struct state *old, const struct change *change,
		bool keep_objects, struct error *error);

#endif
