/* SPDX-License-Identifier: GPL-2.0 */
/* Each node's bytes: those of its ended connections, kept here, plus those that conntrack holds. */
#ifndef GWNAT_GWNATD_CONNTRACK_NODES_H
#define GWNAT_GWNATD_CONNTRACK_NODES_H

#include <systemd/sd-event.h>

#include "base/tally.h"
#include "gwnatd/conntrack/connection.h"
#include "gwnatd/store/kept_file.h"
#include "net/address_list.h"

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

struct nodes {
	struct dict by_name;
	struct node unlisted; /* the sum of those that it had no room for */
	struct prefix *killed;
	bool counting; /* so connections that end wait in .ended */
	struct connection *ended;
	size_t ended_count;
	struct kept_file *file;
	struct timer save;
};

void nodes_open(struct nodes *nodes, sd_event *loop, struct kept_file *file);
void nodes_close(struct nodes *nodes);
void nodes_note_end(struct nodes *nodes, const struct connection *connection);
/* A count visits every live connection. In the end, each node's .shown is its total. */
void nodes_count_begin(struct nodes *nodes);
void nodes_count(struct nodes *nodes, const struct connection *connection, bool open);
void nodes_count_end(struct nodes *nodes, const struct tally *seen, bool complete);
void nodes_note_kill(struct nodes *nodes, const struct address_list *addresses);
/* The nodes that were killed lately. The list lasts until the next call. */
const struct prefix *nodes_killed(struct nodes *nodes, size_t *count);

#endif
