/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Switches forwarding on, and lets changes reach running flows. The rules decide at a flow's first
 * packet, so one that they would now treat differently is deleted, and begins again.
 */
#ifndef GWNAT_GWNATD_APPLY_FORWARDING_H
#define GWNAT_GWNATD_APPLY_FORWARDING_H

#include <systemd/sd-event.h>

#include "gwnatd/apply/flows.h"
#include "gwnatd/apply/table.h"
#include "gwnatd/conntrack/revocation.h"
#include "gwnatd/host/host.h"
#include "gwnatd/host/watchers.h"
#include "gwnatd/store/kept_file.h"

struct forwarding {
	struct host *host;
	struct watchers *watchers;
	struct kept_file *sysctls;
	const struct compiled *installed;
	bool ipv4, ipv6; /* the model needs them */
	struct flow_judge judge;
	struct revocation stale;
	uint64_t pass_began, next_pass;
	uint64_t awaited_pass; /* until which forwarding is not switched on; or 0 */
	struct timer later;
};

/* The caller has set the first four members. */
void forwarding_init(struct forwarding *f, sd_event *loop, struct walker *walker);
void forwarding_uninit(struct forwarding *f);

enum flows_affected {
	AFFECTS_NO_FLOW,
	AFFECTS_FLOWS,
	AFFECTS_AT_ONCE, /* what is translated or cut off, so the answer waits for the walk */
};

/* For once the rules are in place. Returns whether it has begun to await a walk. */
bool forwarding_apply(struct forwarding *f, enum flows_affected affected);
/* Has the uplinks go on taking router advertisements, which a kernel that forwards ignores. */
void forwarding_keep_routers(struct forwarding *f);
/* For before going back to @earlier, whose rules may not expect forwarding. */
void forwarding_take_back(struct forwarding *f, const struct model *earlier);

#endif
