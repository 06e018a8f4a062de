/* SPDX-License-Identifier: GPL-2.0 */
/* Answers as the kernel would, once a change of gwnat's routes in the main table were made. */
#ifndef GWNAT_GWNATD_HOST_REROUTING_H
#define GWNAT_GWNATD_HOST_REROUTING_H

#include "gwnatd/host/host.h"
#include "model/model.h"
#include "netlink/route.h"

/* All zeroes stands for no change. */
struct rerouting {
	struct route *removed;
	size_t removed_count;
	struct route *candidates; /* the new routes, and those that a removed one has hidden */
	size_t candidate_count;
};

/* @before has the routes that the kernel was given. */
struct rerouting rerouting_between(struct host *host, const struct model *before,
				   const struct model *after);
void rerouting_clear(struct rerouting *rerouting);
/* As route_ask(). */
int rerouting_ask(const struct rerouting *rerouting, struct host *host,
		  const struct route_question *question, struct route_answer *answer);

#endif
