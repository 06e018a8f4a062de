/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_STATE_H
#define GWNAT_GWNATD_STATE_H

#include <jansson.h>

#include "config/difference.h"

/* A configuration in all its forms. Deadlines are on the clock of boot_time(). */
struct state {
	struct model *running;
	struct model *lasting; /* what .running will be when every timeout has passed */
	json_t *deadlines; /* of each difference between those two, by title and then key */
	struct model *saved;
	char *text; /* parses to .saved */
};

/* What holds now, and what comes back unless that is confirmed. */
struct plan {
	struct state now;
	struct state fallback; /* all zero unless .revert_at is set */
	uint64_t revert_at;
};

/* state.c */
uint64_t boot_time(void);
/* The same in seconds, for a client to work out rates by. */
double uptime(void);
json_int_t seconds_until(uint64_t deadline);
/* Frees *@model, and puts @next in its place. */
void model_replace(struct model **model, struct model *next);
/* A state that is all @text. */
int state_parse(struct state *state, const char *text, const char *file_name,
		const struct model *stock, struct error *error);
struct state state_copy(const struct state *state);
void state_clear(struct state *state);
/* Ignores the text. */
bool state_equal(const struct state *a, const struct state *b);

struct plan plan_copy(const struct plan *plan);
void plan_clear(struct plan *plan);
/* What belongs in the file. A change gets there only once it is confirmed. */
const char *plan_text(const struct plan *plan);
void plan_confirm(struct plan *plan);
void plan_revert(struct plan *plan);
/* UINT64_MAX if there is none. */
uint64_t plan_next_deadline(const struct plan *plan);
/* Does what is due by now. */
void plan_catch_up(struct plan *plan);

/* timeouts.c */
/*
 * Works out the deadlines of @next, whose models are those of @old, edited. An edit with a time
 * limit also gives its @deadline, and @asked: what it would have made of the lasting model.
 */
void timeouts_update(struct state *next, const struct state *old, const struct model *asked,
		     uint64_t deadline);
uint64_t timeouts_next(const struct state *state);
void timeouts_expire(struct state *state, uint64_t now);
uint64_t timeouts_deadline(const struct state *state, const struct difference *difference);

#endif
