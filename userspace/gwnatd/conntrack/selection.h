/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_CONNTRACK_SELECTION_H
#define GWNAT_GWNATD_CONNTRACK_SELECTION_H

#include "gwnatd/conntrack/connection.h"
#include "net/address_list.h"

/* Some of the forwarded connections. What is left at zero selects all. */
struct selection {
	struct address_list nodes, publics, remotes;
	uint16_t port;
};

bool selection_has(const struct selection *s, const struct connection *c);
void selection_clear(struct selection *s);

#endif
