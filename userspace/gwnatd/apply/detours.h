/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A download's node is known only once it is translated, and it may then leave by any inside
 * interface. So each of those sends what came from an uplink through that uplink's ifb device. This
 * host's own packets pass by, and the interface keeps its root qdisc.
 */
#ifndef GWNAT_GWNATD_APPLY_DETOURS_H
#define GWNAT_GWNATD_APPLY_DETOURS_H

#include "gwnatd/apply/queue_tree.h"
#include "netlink/detour.h"

struct detours {
	struct detour *list;
	size_t count;
};

/* Makes gwnat's filters on the device those of @wanted. -EBUSY means an ingress qdisc. */
int detours_apply(struct netlink *rtnl, unsigned int device, const struct queueing *now,
		  const struct detours *wanted);

#endif
