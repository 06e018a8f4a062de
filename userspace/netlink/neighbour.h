/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NEIGHBOUR_H
#define GWNAT_NETLINK_NEIGHBOUR_H

#include "base/util.h"
#include "net/address.h"
#include "netlink/socket.h"

/* One family's table, which all network namespaces share. */
struct neighbour_table {
	uint32_t entries;
	uint32_t limit; /* gc_thresh3 */
};

int neighbour_table_read(struct netlink *netlink, int family, struct neighbour_table *table);
/* A neighbour's MAC address, or one of family 0. */
struct prefix neighbour_mac(struct netlink *netlink, const struct prefix *address,
			    const char *interface);

#endif
