// SPDX-License-Identifier: GPL-2.0
#include "state/state.h"

#include "state/timeouts.h"

struct state state_copy(const struct state *state)
{
	struct state copy = { .now = configuration_copy(&state->now),
			      .revert_at = state->revert_at };

	if (state->revert_at)
		copy.fallback = configuration_copy(&state->fallback);
	return copy;
}

void state_clear(struct state *state)
{
	configuration_clear(&state->now);
	state_confirm(state);
}

bool state_equal(const struct state *a, const struct state *b)
{
	return a->revert_at == b->revert_at && configuration_equal(&a->now, &b->now) &&
	       (!a->revert_at || configuration_equal(&a->fallback, &b->fallback));
}

const struct configuration *state_confirmed(const struct state *state)
{
	return state->revert_at ? &state->fallback : &state->now;
}

const char *state_file_text(const struct state *state)
{
	return state_confirmed(state)->text;
}

void state_confirm(struct state *state)
{
	configuration_clear(&state->fallback);
	state->revert_at = 0;
}

void state_revert(struct state *state, uint64_t now)
{
	configuration_clear(&state->now);
	*state = (struct state){ .now = state->fallback };
	timeouts_expire(&state->now, now);
}

uint64_t state_next_deadline(const struct state *state)
{
	uint64_t next = timeouts_next(&state->now);

	return state->revert_at && state->revert_at < next ? state->revert_at : next;
}

void state_expire(struct state *state, uint64_t now)
{
	if (state->revert_at && state->revert_at <= now)
		state_revert(state, now);
	else
		timeouts_expire(&state->now, now);
}
