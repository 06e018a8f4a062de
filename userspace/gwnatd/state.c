// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/state.h"

#include "config/config.h"

uint64_t boot_time(void)
{
	return clock_usec(CLOCK_BOOTTIME);
}

double uptime(void)
{
	return (double)boot_time() / USEC_PER_SECOND;
}

json_int_t seconds_until(uint64_t deadline)
{
	uint64_t now = boot_time();

	return deadline > now ? (json_int_t)((deadline - now - 1) / USEC_PER_SECOND + 1) : 0;
}

void model_replace(struct model **model, struct model *next)
{
	model_free(*model);
	*model = next;
}

int state_parse(struct state *state, const char *text, const char *file_name,
		const struct model *stock, struct error *error)
{
	struct model *model = config_parse(text, file_name, stock, error);

	if (!model)
		return -1;
	*state = (struct state){
		.running = model_copy(model),
		.lasting = model_copy(model),
		.deadlines = json_object(),
		.saved = model,
		.text = xstrdup(text),
	};
	return 0;
}

struct state state_copy(const struct state *state)
{
	return (struct state){
		.running = model_copy(state->running),
		.lasting = model_copy(state->lasting),
		.deadlines = json_incref(state->deadlines),
		.saved = model_copy(state->saved),
		.text = xstrdup(state->text),
	};
}

void state_clear(struct state *state)
{
	model_free(state->running);
	model_free(state->lasting);
	json_decref(state->deadlines);
	model_free(state->saved);
	free(state->text);
	*state = (struct state){ 0 };
}

bool state_equal(const struct state *a, const struct state *b)
{
	return model_equal(a->running, b->running) && model_equal(a->saved, b->saved) &&
	       json_equal(a->deadlines, b->deadlines) && model_equal(a->lasting, b->lasting);
}

struct plan plan_copy(const struct plan *plan)
{
	struct plan copy = { .now = state_copy(&plan->now), .revert_at = plan->revert_at };

	if (plan->revert_at)
		copy.fallback = state_copy(&plan->fallback);
	return copy;
}

void plan_clear(struct plan *plan)
{
	state_clear(&plan->now);
	plan_confirm(plan);
}

const char *plan_text(const struct plan *plan)
{
	return plan->revert_at ? plan->fallback.text : plan->now.text;
}

void plan_confirm(struct plan *plan)
{
	state_clear(&plan->fallback);
	plan->revert_at = 0;
}

void plan_revert(struct plan *plan)
{
	state_clear(&plan->now);
	*plan = (struct plan){ .now = plan->fallback };
	timeouts_expire(&plan->now, boot_time());
}

uint64_t plan_next_deadline(const struct plan *plan)
{
	uint64_t next = timeouts_next(&plan->now);

	return plan->revert_at && plan->revert_at < next ? plan->revert_at : next;
}

void plan_catch_up(struct plan *plan)
{
	uint64_t now = boot_time();

	if (plan->revert_at && plan->revert_at <= now)
		plan_revert(plan);
	else
		timeouts_expire(&plan->now, now);
}
