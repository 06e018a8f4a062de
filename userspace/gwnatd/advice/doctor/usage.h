/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_DOCTOR_USAGE_H
#define GWNAT_GWNATD_ADVICE_DOCTOR_USAGE_H

#include "gwnatd/conntrack/connection.h"
#include "gwnatd/host/host.h"

/* The connections that must each have a source port of their own. */
struct port_pool {
	struct connection example;
	uint32_t used, size;
};

/* What a census has shown of the things that can run out. All zeroes is empty. */
struct usage {
	struct tally pools, nodes;
	struct port_pool fullest;
	uint32_t neighbours[2]; /* nodes on this host's own networks: in IPv4, in IPv6 */
};

void usage_note(struct usage *usage, const struct host *host, const struct connection *c);
void usage_clear(struct usage *usage);

#endif
