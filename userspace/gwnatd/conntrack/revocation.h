/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_CONNTRACK_REVOCATION_H
#define GWNAT_GWNATD_CONNTRACK_REVOCATION_H

#include "gwnatd/conntrack/walker.h"

/* A walk that deletes the entries which must no longer exist. It can be run again and again. */
struct revocation {
	struct walker *walker;
	struct netlink *nft;
	const char *what; /* for the log: "connections that ..." */
	void (*begin)(void *context); /* before each pass; may be NULL */
	bool (*selects)(const struct conntrack_entry *entry, void *context);
	void (*passed)(void *context); /* after each pass; may be NULL */
	void *context;

	uint64_t passes_wanted, passes_begun, passes_done;
	struct walk walk;
	unsigned int deleted;
};

/* Returns the number of the pass that will see the table as it is now. */
uint64_t revocation_start(struct revocation *revocation);

#endif
