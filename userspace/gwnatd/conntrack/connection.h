/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_CONNTRACK_CONNECTION_H
#define GWNAT_GWNATD_CONNTRACK_CONNECTION_H

#include "model/model.h"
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

/* Tells from the routes and zones which end of a connection is the node, and caches its answers. */
struct locator {
	struct netlink *rtnl;
	const struct model *model;
	struct dict zones; /* from zones_by_interface() */
	struct known_place *places;
};

/* For a change of routes, addresses or zones. @model must last until the next call; NULL ends. */
void locator_reset(struct locator *locator, const struct model *model);
/* Returns false if the entry is not of a forwarded connection. */
bool connection_of(struct locator *locator, const struct conntrack_entry *entry,
		   struct connection *connection);
/* Gives a ping its identifiers in place of ports, as the node and the outside see them. */
struct connection connection_traced(const struct connection *connection,
				    const struct conntrack_entry *entry);

#endif
