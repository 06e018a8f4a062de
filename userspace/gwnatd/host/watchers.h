/* SPDX-License-Identifier: GPL-2.0 */
/* Listens to the kernel, and only marks what may no longer match the model. */
#ifndef GWNAT_GWNATD_HOST_WATCHERS_H
#define GWNAT_GWNATD_HOST_WATCHERS_H

#include <systemd/sd-event.h>

#include "base/error.h"
#include "base/timer.h"
#include "gwnatd/host/sysctl.h"
#include "netlink/socket.h"

enum stale {
	STALE_ADDRESSES = BIT(0),
	STALE_ROUTES = BIT(1),
	STALE_FORWARDING = BIT(2),
	STALE_TABLE = BIT(3), /* another program has touched ours */
	STALE_OTHER_RULES = BIT(4), /* another program has changed any table */
	STALE_MODULE = BIT(5),
	STALE_RULES = BIT(6), /* something besides the model that they are compiled from */
	STALE_WALK = BIT(7), /* a walk has ended that forwarding waited for */
	STALE_APPROVAL = BIT(8), /* the module's must be repeated */
	STALE_DEFAULT_ROUTES = BIT(9),
	STALE_SYSCTLS = BIT(10),
	STALE_QUEUES = BIT(11), /* qdiscs or their filters */
	STALE_ALL = BIT(12) - 1,
};

struct watchers {
	unsigned int stale; /* reconcile() clears what it has dealt with */
	void (*notify)(void *context); /* for each new mark; it must change nothing itself */
	void *context;
	struct netlink routes, ruleset, module, queues;
	sd_event_source *sources[4];
	struct followed_sysctl {
		char name[SYSCTL_NAME_MAX];
		int value;
	} * sysctls;
	size_t sysctl_count;
	struct timer sysctl_check;
};

/* Changes that go through @own_nft do not count. Call watchers_close() even if this fails. */
int watchers_open(struct watchers *watchers, sd_event *loop, const struct netlink *own_nft,
		  struct error *error);
void watchers_close(struct watchers *watchers);
/* Takes in the events that the loop has not come to yet. */
void watchers_poll(struct watchers *watchers);
void watchers_mark(struct watchers *watchers, unsigned int stale);
/* For a setting whose change the kernel does not announce: it is stale once it differs from now. */
void watchers_follow_sysctl(struct watchers *watchers, const char *name);
void watchers_forget_sysctls(struct watchers *watchers);
/* Changes of qdiscs count only while this is on. */
void watchers_follow_queues(struct watchers *watchers, bool on);
void watchers_skip_queue_events(struct watchers *watchers);

#endif
