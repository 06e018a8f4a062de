/* SPDX-License-Identifier: GPL-2.0 */
/* Tries the packets of an expectation, as gwctl explain would. */
#ifndef GWNAT_PROBE_TRIAL_H
#define GWNAT_PROBE_TRIAL_H

#include "probe/expectations.h"
#include "probe/simulate.h"

struct trial {
	const struct expectation *expectation;
	const struct ruleset *rules;
	struct probe probe;
	struct simulation sim;
	enum outcome verdict; /* OUTCOME_NONE if no such packet can arrive */
};

/* One for each pair of its addresses; none if it has a failure. */
size_t expectation_packets(const struct expectation *e);
/* A trial of one of them, on @terrain. Blocks do not count in it, unless the caller changes that. */
struct trial trial_of(const struct expectation *e, size_t packet, struct terrain *terrain,
		      const struct ruleset *rules);
enum outcome trial_run(struct trial *trial);
/* Its verdict and the reason, with the addresses if the line has names. The caller frees it. */
char *trial_describe(const struct trial *trial);

#endif
