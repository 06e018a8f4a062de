/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_CONNTRACK_KILL_H
#define GWNAT_GWNATD_CONNTRACK_KILL_H

#include "gwnatd/conntrack/census.h"
#include "gwnatd/conntrack/selection.h"

/* Deletes the selected connections, or only counts them. */
struct kill {
	struct selection selection;
	bool check_only;
	uint32_t slow_mark; /* the ct mark that ends a lease; 0 if there are no leases */
	struct netlink *nft;
	/* Has the last word. @error is the first negative errno. */
	void (*finish)(struct kill *kill, int error);
	unsigned int count;

	struct walker *walker;
	struct census census;
	int error;
};

void kill_start(struct kill *kill, struct walker *walker, struct locator *locator);

#endif
