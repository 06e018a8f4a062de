/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_CONNTRACK_TRACKING_H
#define GWNAT_GWNATD_CONNTRACK_TRACKING_H

#include <systemd/sd-event.h>

#include "gwnatd/conntrack/nat_log.h"
#include "gwnatd/conntrack/nodes.h"
#include "gwnatd/host/host.h"

/* What the daemon learns from conntrack. Its events go to the nodes' totals and the NAT log. */
struct tracking {
	struct walker walker;
	struct locator locator;
	struct nodes nodes;
	struct nat_log log;
	struct jobs jobs;

	struct counters *counters;
	struct netlink events;
	sd_event_source *readable;
	uint32_t losses_counted;
	bool accounting;
};

/* Call tracking_close() even if this fails. */
int tracking_open(struct tracking *tracking, sd_event *loop, struct host *host,
		  struct counters *counters, struct kept_file *nodes_file, struct error *error);
void tracking_close(struct tracking *tracking);
/* Listens for the events that these two need. */
void tracking_choose(struct tracking *tracking, bool accounting, bool logging);
/* Takes in the events that are waiting, and counts those that were lost. */
void tracking_catch_up(struct tracking *tracking);

#endif
