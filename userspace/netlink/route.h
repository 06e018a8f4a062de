/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_ROUTE_H
#define GWNAT_NETLINK_ROUTE_H

#include <net/if.h>
#include <netinet/in.h>

#include "netlink/socket.h"

struct route_answer {
	bool unicast; /* rather than local, broadcast or multicast */
	char interface[IFNAMSIZ];
};

/* How this host would reach an address. */
int route_lookup(struct netlink *netlink, int family, const void *address,
		 struct route_answer *answer);

#endif
