/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_HA_PEERS_H
#define GWNAT_GWCTL_HA_PEERS_H

#include "gwctl/ha/group.h"

struct peer {
	const struct member *member;
	bool answers; /* a ping on the sync link */
	bool port_closed; /* so its conntrackd is not running */
};

/* Listens for some heartbeats. Gives the priority last heard for each VRRP ID, or 0. */
int ask_peers(const struct group *group, struct peer *peers, size_t count, uint8_t priorities[256]);
/* Has the other members' conntrackd count a datagram, even if this one has nothing to say. */
void greet_peers(const struct group *group);

#endif
