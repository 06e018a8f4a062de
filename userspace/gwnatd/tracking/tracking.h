/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_TRACKING_TRACKING_H
#define GWNAT_GWNATD_TRACKING_TRACKING_H

/* What the daemon learns from conntrack: connections, and the nodes behind them. */

#include <sys/queue.h>

#include "gwnatd/request.h"
#include "netlink/conntrack.h"

/* A forwarded connection, as its node sees it. */
struct connection {
	uint64_t key;
	struct endpoint node, public, remote;
	uint64_t out_bytes, in_bytes;
	uint8_t protocol;
	bool inbound; /* the remote end opened it */
	bool translated;
	bool between_nodes;
};

struct volume {
	uint64_t out, in;
};

struct node {
	char name[ADDRESS_TEXT_MAX];
	struct prefix address;
	struct volume closed; /* by connections that have ended */
	struct volume shown; /* the total that was last reported */
	struct volume live; /* as the census under way has found it */
	uint32_t connections;
	uint64_t killed_until; /* on the clock of boot_time() */
};

/* One pass over every connection, made a slice at a time between the loop's other work. */
struct census {
	struct request *request;
	void (*begin)(struct census *census); /* may be NULL */
	/* Sees each forwarded connection once. */
	void (*visit)(struct census *census, const struct conntrack_entry *entry,
		      const struct connection *connection);
	/* Has the last word: it may free the census, or queue it again. */
	void (*finish)(struct census *census, bool complete);
	struct tally fast, seen; /* of keys */
	STAILQ_ENTRY(census) link;
};

struct tracking {
	/* places.c */
	struct known_place *places;

	/* census.c */
	STAILQ_HEAD(, census) censuses; /* the first is under way */
	struct netlink dump;
	sd_event_source *dump_ready;
	bool in_module;

	/* events.c */
	struct netlink watch;
	sd_event_source *news;
	uint32_t losses_counted;
	bool accounting, logging, events;

	/* ledger.c */
	struct dict nodes; /* by name */
	struct node unlisted; /* the sum of those that it had no room for */
	struct prefix *killed;
	sd_event_source *save_due;
	bool counting; /* so connections that end wait in .ended */
	struct connection *ended;
	size_t ended_count;

	/* nat_log.c */
	struct nat_log *log;
};

/* places.c: false if the entry is not of a forwarded connection. */
bool connection_of(struct daemon *daemon, const struct conntrack_entry *entry,
		   struct connection *connection);
/* For a change of routes, addresses or zones. */
void places_forget(struct daemon *daemon);

/* census.c: returns REQUEST_PENDING. A failure is put in the request's error. */
int census_queue(struct census *census);
void censuses_cancel(struct daemon *daemon);

/* events.c */
int tracking_open(struct daemon *daemon, struct error *error);
void tracking_close(struct daemon *daemon);
/* Has conntrack count and report what @model asks for. */
void tracking_configure(struct daemon *daemon, const struct model *model);
/* Takes in the events that are waiting, and counts those that were lost. */
void tracking_catch_up(struct daemon *daemon);

/* ledger.c */
void ledger_load(struct daemon *daemon);
void ledger_close(struct daemon *daemon);
void ledger_note_end(struct daemon *daemon, const struct connection *connection);
/* A count visits every live connection. In the end, each node's .shown is its total. */
void ledger_count_begin(struct daemon *daemon);
void ledger_count(struct daemon *daemon, const struct connection *connection, bool open);
void ledger_count_end(struct daemon *daemon, const struct tally *seen, bool complete);
void ledger_note_kill(struct daemon *daemon, const struct prefix *address);
/* The nodes that were killed lately. The list lasts until the next call. */
const struct prefix *ledger_killed(struct daemon *daemon, size_t *count);

/* nat_log.c */
void nat_log_resume(struct daemon *daemon);
void nat_log_pause(struct daemon *daemon);
void nat_log_write(struct daemon *daemon, const struct conntrack_entry *entry,
		   const struct connection *connection);
void nat_log_note_loss(struct daemon *daemon, uint32_t events);
void nat_log_close(struct daemon *daemon);

#endif
