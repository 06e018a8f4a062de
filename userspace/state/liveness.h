/* SPDX-License-Identifier: GPL-2.0 */
/* Judges a watched route by the answers to its pings. */
#ifndef GWNAT_STATE_LIVENESS_H
#define GWNAT_STATE_LIVENESS_H

#include "net/route.h"

#define PING_INTERVAL_USEC 300000

/* Counts are of intervals. All zeroes is a route that is up. */
struct liveness {
	enum route_health health;
	unsigned int silent; /* the last ones in a row */
	unsigned int answered; /* since two in a row were silent */
	unsigned int relapses; /* failures that came soon after a return */
	bool has_returned; /* and has not been steady for long since */
	unsigned int failures;
};

/* For the end of each interval. */
void liveness_advance(struct liveness *liveness, bool answered);

#endif
