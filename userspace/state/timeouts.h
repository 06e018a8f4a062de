/* SPDX-License-Identifier: GPL-2.0 */
/* --timeout. At its deadline, an item of the running model becomes what the lasting one has. */
#ifndef GWNAT_STATE_TIMEOUTS_H
#define GWNAT_STATE_TIMEOUTS_H

#include "model/difference.h"
#include "state/configuration.h"

/*
 * Works out the deadlines of @next, whose models are those of @old, edited. An edit with a time
 * limit also gives its @deadline, and @asked: what it would have made of the lasting model.
 */
void timeouts_update(struct configuration *next, const struct configuration *old,
		     const struct model *asked, uint64_t deadline);
/* UINT64_MAX if there is none. */
uint64_t timeouts_next(const struct configuration *configuration);
void timeouts_expire(struct configuration *configuration, uint64_t now);
uint64_t timeouts_deadline(const struct configuration *configuration,
			   const struct difference *difference);

#endif
