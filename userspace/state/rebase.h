/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_STATE_REBASE_H
#define GWNAT_STATE_REBASE_H

#include <jansson.h>

#include "state/state.h"

/*
 * Makes @file the saved configuration of @state, whose file has been edited. What was running,
 * timed or unconfirmed and not in the old file is laid over the new one, item by item. Where that
 * would not be valid, the object is as the file has it, and @warnings says so.
 */
void state_rebase(struct state *state, const struct configuration *file, const struct model *stock,
		  json_t *warnings);
/* The same, where the file held a reload that awaits confirmation. The revert stays as it is. */
void state_rebase_unconfirmed(struct state *state, const struct configuration *file,
			      const struct model *stock, json_t *warnings);
/* Returns @wanted with the timed changes of @old laid over it, in the same way. */
struct model *rebase_timed_changes(const struct configuration *old, const struct model *wanted,
				   json_t *warnings);

#endif
