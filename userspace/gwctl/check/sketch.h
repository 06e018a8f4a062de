/* SPDX-License-Identifier: GPL-2.0 */
/* A gateway as its configuration suggests it, for imagined packets on a machine that is not it. */
#ifndef GWNAT_GWCTL_CHECK_SKETCH_H
#define GWNAT_GWCTL_CHECK_SKETCH_H

#include <jansson.h>

#include "gwctl/check/placement.h"
#include "model/supplement.h"
#include "probe/trial.h"

/* A packet's source, its destination, and where a port forward sends it. */
#define SKETCH_ENDS_MAX 3

struct sketch {
	struct terrain terrain;
	struct ruleset *rules;
	struct links links;
	struct host_addresses own;
	bool forwards[2]; /* IPv4 and IPv6 */
	struct dict placements; /* by address and interface */
	json_t *places; /* how each host was placed, by a key that keeps out repeats */

	/* The packet being tried, and which interface each of its ends has this time. */
	struct sketch_end {
		struct prefix address;
		const struct placement *placement;
		size_t pick;
	} ends[SKETCH_ENDS_MAX];
	size_t end_count;
};

/* The names of @lines have been looked up. */
void sketch_open(struct sketch *sketch, const struct model *model,
		 const struct supplement *supplement, const struct expectations *lines);
void sketch_close(struct sketch *sketch);
/*
 * Runs @trial with each interface that its ends may have. If the verdict hangs on that, it returns
 * a sentence that says so, which the caller frees. Otherwise it returns NULL.
 */
char *sketch_try(struct sketch *sketch, struct trial *trial);

#endif
