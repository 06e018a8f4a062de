/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_ROUTE_WATCH_H
#define GWNAT_NETLINK_ROUTE_WATCH_H

#include "base/util.h"
#include "netlink/socket.h"

struct route_changes {
	bool routes, default_routes, addresses, forwarding;
};

/* Listens for changes of links, addresses, routes and the forwarding switches. */
int route_watch_open(struct netlink *watch);
struct route_changes route_watch_read(struct netlink *watch);

#endif
