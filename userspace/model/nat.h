/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_NAT_H
#define GWNAT_MODEL_NAT_H

#include "model/value.h"

/* A range that moves to other ports takes a rule for each. */
#define SHIFTED_PORTS_MAX 1024

/* An absent address has family 0, and absent ports are 0. */
struct port_forward {
	struct prefix address; /* that the packet must be sent to */
	struct port_range ports;
	struct prefix to_address; /* without one, this host */
	struct port_range to_ports;
};

struct snat {
	struct prefix source; /* family 0 for any */
	struct prefix first, last;
};

bool parse_port_forward(const char *input, struct parsed *out);
bool parse_snat(const char *input, struct parsed *out);

/* Checks that the parts fit together. On failure, @out has the cause. */
bool port_forward_check(const struct port_forward *forward, struct parsed *out);
/* IPv4, unless an address says otherwise. */
int port_forward_family(const struct port_forward *forward);
/* Whether each port of a range goes to its counterpart in another. */
bool port_forward_shifts(const struct port_forward *forward);

#endif
