/* SPDX-License-Identifier: GPL-2.0 */
/* Nothing in this folder reads a clock or a file. Times are microseconds since the boot. */
#ifndef GWNAT_STATE_STATE_H
#define GWNAT_STATE_STATE_H

#include "state/configuration.h"

/* The configuration that holds now, and the one that comes back unless that is confirmed. */
struct state {
	struct configuration now;
	struct configuration fallback; /* all zero unless .revert_at is set */
	uint64_t revert_at;
};

struct state state_copy(const struct state *state);
void state_clear(struct state *state);
/* Ignores the texts. */
bool state_equal(const struct state *a, const struct state *b);
/* What belongs in the file. A change gets there only once it is confirmed. */
const char *state_file_text(const struct state *state);
/* The configuration whose text that is. */
const struct configuration *state_confirmed(const struct state *state);

void state_confirm(struct state *state);
void state_revert(struct state *state, uint64_t now);
/* UINT64_MAX if there is none. */
uint64_t state_next_deadline(const struct state *state);
/* Does what is due by @now. */
void state_expire(struct state *state, uint64_t now);

#endif
