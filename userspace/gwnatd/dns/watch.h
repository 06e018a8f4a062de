/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_DNS_WATCH_H
#define GWNAT_GWNATD_DNS_WATCH_H

/* Reads the DNS answers that the nodes get. */
#include "base/recent.h"
#include "dns/streams.h"
#include "gwnatd/dns/peers.h"
#include "gwnatd/dns/resolvers.h"

struct dns_watch {
	struct entries entries;
	struct peers peers;
	struct resolvers resolvers;
	struct streams streams[2]; /* by whether their sender is trusted */
	struct recent told; /* the name asked for, by "NODE ADDRESS" and by "ADDRESS" */
	struct recent aliases; /* "END NAME", by the target of a CNAME that came alone */
	const struct model *model;

	sd_event *loop;
	enum dns_mode {
		DNS_UNWATCHED,
		DNS_COPIED,
		DNS_HELD
	} mode;
	struct netlink packets;
	sd_event_source *readable;
	int error, group_error; /* negative errnos, from opening the sockets */
	struct prefix untrusted; /* the last resolver whose answer would have opened an address */
	uint64_t untrusted_at;
};

void dns_watch_open(struct dns_watch *watch, sd_event *loop, struct host *host,
		    struct counters *counters, struct kept_file *file);
void dns_watch_close(struct dns_watch *watch);
/* For once @rules are in force. They must last until the next call. */
void dns_watch_configure(struct dns_watch *watch, const struct ruleset *rules);
/* Takes in the answers that are waiting. */
void dns_watch_catch_up(struct dns_watch *watch);

/* The name that @node, or else any node, last asked for and was given @address. May be NULL. */
const char *dns_name_of(const struct dns_watch *watch, const struct prefix *node,
			const struct prefix *address);

#endif
