/* SPDX-License-Identifier: GPL-2.0 */
/* Reads conntrack's table for whoever needs it, one buffer for each turn of the event loop. */
#ifndef GWNAT_GWNATD_CONNTRACK_WALKER_H
#define GWNAT_GWNATD_CONNTRACK_WALKER_H

#include <sys/queue.h>
#include <systemd/sd-event.h>

#include "base/timer.h"
#include "netlink/conntrack.h"
#include "netlink/module.h"

/* One pass over every entry of the table. An entry may come twice. */
struct walk {
	/* First reads the module's table, which also brings conntrack's byte counts up to date. */
	bool reads_module;
	uint32_t skipped_status; /* entries that have one of these bits are left out */
	void (*begin)(struct walk *walk); /* may be NULL */
	void (*visit)(struct walk *walk, const struct conntrack_entry *entry);
	/* Has the last word: it may free the walk, or queue it again. @error is a negative errno. */
	void (*finish)(struct walk *walk, int error);

	struct tally fast; /* the keys of the entries that hold a lease, if .reads_module */
	STAILQ_ENTRY(walk) link;
};

struct walker {
	sd_event *loop;
	const struct module *module;
	STAILQ_HEAD(, walk) walks; /* the first is under way */
	struct timer start;
	struct dump dump;
	sd_event_source *readable;
	bool in_module;
};

void walker_init(struct walker *walker, sd_event *loop, const struct module *module);
/* Finishes each walk that is left with -ECANCELED. */
void walker_uninit(struct walker *walker);
/* Calls none of the walk's functions before it returns. */
void walker_queue(struct walker *walker, struct walk *walk);

#endif
