/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_DNS_PEERS_H
#define GWNAT_GWNATD_DNS_PEERS_H

/* The members of a group tell each other what they learn, so that it holds after a failover. */
#include "gwnatd/dns/entries.h"
#include "gwnatd/host/host.h"
#include "net/address_list.h"

struct peers {
	struct entries *entries;
	const struct host *host;

	sd_event *loop;
	struct address_list members;
	int socket;
	sd_event_source *readable;
	struct timer ask; /* runs until another member has told all that it knows */
	struct catch_up {
		struct prefix to; /* of family 0 if none is under way */
		uint32_t next;
		struct timer timer;
	} dump;
};

/* The caller has set the first two members. */
void peers_open(struct peers *peers, sd_event *loop);
void peers_close(struct peers *peers);
/* Returns 0 or a negative errno. */
int peers_configure(struct peers *peers, const struct model *model, bool has_names);
void peers_tell(struct peers *peers, const struct learned_entry *entry);

#endif
