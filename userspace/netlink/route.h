/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_ROUTE_H
#define GWNAT_NETLINK_ROUTE_H

#include <netinet/in.h>

#include "model/route.h"
#include "netlink/socket.h"
#include "ruleset/compile.h"

/* Marks our routes, as "proto 71". Only those are ever deleted. */
#define ROUTE_PROTOCOL_GWNAT 71

struct route_answer {
	bool unicast; /* rather than local, broadcast or multicast */
	char interface[IFNAMSIZ];
};

/* How this host would reach an address. */
int route_lookup(struct netlink *netlink, int family, const void *address,
		 struct route_answer *answer);

typedef void route_fn(const struct route *route, uint8_t protocol, void *context);

int routes_read(struct netlink *netlink, route_fn *receive, void *context);
/* Never replaces a route: it gives -EEXIST. */
int route_add(struct netlink *netlink, const struct route *route);
int route_delete(struct netlink *netlink, const struct route *route);

/* Appends every address of this host to an array of array_push()'s. */
int addresses_read(struct netlink *netlink, struct host_address **addresses, size_t *count);

/* Listens for changes of links, addresses and routes. */
int route_watch_open(struct netlink *watch);

#endif
