// SPDX-License-Identifier: GPL-2.0
#include "state/liveness.h"

#define INTERVALS(seconds) ((seconds)*USEC_PER_SECOND / PING_INTERVAL_USEC + 1)

#define SILENT_TO_FAIL 6
#define ANSWERS_TO_STIR 2
#define PROBATION_SECONDS 5
/* Each doubles the probation, which so reaches 80 seconds. */
#define RELAPSES_MAX 4
#define STEADY_SECONDS 120

static void note_silence(struct liveness *l)
{
	if (l->silent < SILENT_TO_FAIL)
		l->silent++;
	if (l->silent > 1)
		l->answered = 0;
	if (l->silent < SILENT_TO_FAIL)
		return;
	if (l->health == ROUTE_UP) {
		l->failures++;
		l->relapses += l->has_returned && l->relapses < RELAPSES_MAX;
	}
	l->health = ROUTE_DOWN;
}

static void note_answer(struct liveness *l)
{
	l->silent = 0;
	if (l->answered < INTERVALS(STEADY_SECONDS)) {
		l->answered++;
	} else {
		l->relapses = 0;
		l->has_returned = false;
	}
	if (l->health == ROUTE_DOWN && l->answered >= ANSWERS_TO_STIR)
		l->health = ROUTE_RETURNING;
	if (l->health == ROUTE_RETURNING &&
	    l->answered >= INTERVALS(PROBATION_SECONDS << l->relapses)) {
		l->health = ROUTE_UP;
		l->has_returned = true;
	}
}

void liveness_advance(struct liveness *liveness, bool answered)
{
	if (answered)
		note_answer(liveness);
	else
		note_silence(liveness);
}
