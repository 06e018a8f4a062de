/* SPDX-License-Identifier: GPL-2.0 */
/*
 * In a group of gateways, deletes the connections of shares that this host does not hold: its own
 * old ones, and those that a takeover commits with the rest. conntrackd would announce them as live
 * for days.
 */
#ifndef GWNAT_GWNATD_APPLY_SHARES_H
#define GWNAT_GWNATD_APPLY_SHARES_H

#include <systemd/sd-event.h>

#include "gwnatd/apply/table.h"
#include "gwnatd/conntrack/revocation.h"
#include "gwnatd/host/host.h"

struct shares {
	struct host *host;
	const struct compiled *installed;
	uint64_t held; /* a bit for each share, as when .due was set */
	struct revocation foreign;
	struct timer due;
};

void shares_init(struct shares *shares, sd_event *loop, struct host *host,
		 const struct compiled *installed, struct walker *walker);
void shares_uninit(struct shares *shares);
/* For when this host's addresses may have changed. */
void shares_apply(struct shares *shares);

#endif
