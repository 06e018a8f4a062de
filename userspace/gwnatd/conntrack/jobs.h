/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_CONNTRACK_JOBS_H
#define GWNAT_GWNATD_CONNTRACK_JOBS_H

/* Which grants a node had when it opened a connection. */
#include "model/supplement.h"

#define JOB_LABELS_SIZE 256

/* All zeroes is empty. */
struct jobs {
	struct job *list;
	size_t count;
};

/* A grant that has ended is remembered for as long as conntrack keeps a closed connection. */
void jobs_update(struct jobs *jobs, const json_t *grants);
void jobs_clear(struct jobs *jobs);
/* Their labels, between commas. If @start_usec is 0, they are the node's latest. Returns @labels. */
const char *jobs_of(const struct jobs *jobs, const struct prefix *node, uint64_t start_usec,
		    char labels[JOB_LABELS_SIZE]);

#endif
