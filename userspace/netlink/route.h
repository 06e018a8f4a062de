/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_ROUTE_H
#define GWNAT_NETLINK_ROUTE_H

#include <netinet/in.h>

#include "base/util.h"
#include "net/host_address.h"
#include "net/route.h"
#include "netlink/socket.h"

/* Marks our routes, as "proto 71". Only those are ever deleted. */
#define ROUTE_PROTOCOL_GWNAT 71

struct route_question {
	struct prefix destination;
	struct prefix source; /* of family 0 for any */
	const char *arrival; /* the interface of a packet in transit; NULL for this host's own */
	const char *departure; /* the interface that this host's own must leave by, or NULL */
	uint32_t mark;
	bool as_listed; /* asks for the table's entry, which may have no single interface */
};

struct route_answer {
	uint8_t type; /* RTN_LOCAL or the like */
	bool unicast; /* rather than local, broadcast or multicast */
	bool local;
	bool by_default; /* these three are known only .as_listed */
	uint8_t prefix_length;
	uint32_t metric;
	char interface[IFNAMSIZ];
	struct prefix via, own_source; /* of family 0 where there is none */
};

int route_ask(struct netlink *netlink, const struct route_question *question,
	      struct route_answer *answer);
#define NEXT_HOPS_MAX 32

/* Each has only an interface and a router. */
struct next_hops {
	struct route_answer list[NEXT_HOPS_MAX];
	size_t count;
};

/* Those of a multipath route that are alive; none for any other route. */
void route_ask_next_hops(struct netlink *netlink, const struct route_question *question,
			 struct next_hops *hops);
/* How this host would reach an address. */
int route_lookup(struct netlink *netlink, const struct prefix *address,
		 struct route_answer *answer);
/* The same for an address that only a default route covers. */
int route_lookup_default(struct netlink *netlink, int family, const char *departure,
			 struct route_answer *answer);
/* That address. */
struct prefix route_far_address(int family);

typedef void route_fn(const struct route *route, uint8_t protocol, void *context);

int routes_read(struct netlink *netlink, route_fn *receive, void *context);
/* Where the main table's default routes leave, sorted. The caller frees the list. */
struct interface_names default_routes_read(struct netlink *netlink);
/* Never replaces a route: it gives -EEXIST. */
int route_add(struct netlink *netlink, const struct route *route);
int route_delete(struct netlink *netlink, const struct route *route);

/* Every address of this host. The caller frees the list, even after an error. */
int addresses_read(struct netlink *netlink, struct host_addresses *addresses);

#endif
