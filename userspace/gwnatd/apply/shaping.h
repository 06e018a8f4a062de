/* SPDX-License-Identifier: GPL-2.0 */
/* Gives each shaped uplink a tree of queues for uploads, and an ifb device with one for downloads. */
#ifndef GWNAT_GWNATD_APPLY_SHAPING_H
#define GWNAT_GWNATD_APPLY_SHAPING_H

#include <jansson.h>

#include "gwnatd/apply/queue_tree.h"
#include "gwnatd/host/host.h"
#include "gwnatd/host/watchers.h"

/* What the kernel has been given. */
struct shaping {
	bool swept; /* of what an earlier daemon left */
	struct tree_shape *trees;
	size_t tree_count;
	json_t *problems; /* each has an "interface", a "problem" and a "fix"; NULL at first */
};

void shaping_apply(struct shaping *shaping, struct host *host, struct watchers *watchers,
		   const struct model *model);
/* Takes all of it out of the kernel. */
void shaping_remove(struct host *host);
void shaping_uninit(struct shaping *shaping);

/* Each shaped uplink, with its rates and its queues' counts. */
json_t *shaping_to_json(struct host *host, const struct model *model);

#endif
