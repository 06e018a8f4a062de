/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_DIRECT_H
#define GWNAT_MODEL_DIRECT_H

#include <net/if.h>

#include "model/rich.h"

/* firewalld's direct rules: iptables arguments, of the kinds that gateways use. */

#define DIRECT_CHAIN_MAX 28
#define DIRECT_PORTS_MAX 15
#define DIRECT_ADDRESSES_MAX 16

/* iptables' own chains. */
enum direct_hook {
	DIRECT_OWN_CHAIN,
	DIRECT_INPUT,
	DIRECT_FORWARD,
	DIRECT_OUTPUT,
	DIRECT_MANGLE_FORWARD,
	DIRECT_PREROUTING,
	DIRECT_NAT_OUTPUT,
	DIRECT_POSTROUTING,
};

enum direct_action {
	DIRECT_NOTHING,
	DIRECT_ACCEPT,
	DIRECT_DROP,
	DIRECT_REJECT,
	DIRECT_RETURN,
	DIRECT_MASQUERADE,
	DIRECT_SNAT,
	DIRECT_DNAT,
	DIRECT_REDIRECT,
	DIRECT_CLAMP_MSS,
	DIRECT_JUMP,
};

/* What a rule asks of a packet's source or destination. */
struct direct_end {
	char interface[IFNAMSIZ];
	bool interface_negated;
	struct rich_address address;
	struct prefix others[DIRECT_ADDRESSES_MAX - 1]; /* the rest of a list of addresses */
	size_t other_count;
	struct port_range ports[DIRECT_PORTS_MAX];
	size_t port_count;
	bool ports_negated;
};

struct direct_chain {
	int family;
	enum direct_hook hook;
	char name[DIRECT_CHAIN_MAX + 1];
};

struct direct_rule {
	struct direct_chain chain;
	int priority;

	struct direct_end source, destination;
	uint8_t protocol; /* 0 for any */
	uint32_t states; /* conntrack's bits; 0 for any */
	const struct icmp_type *icmp;

	enum direct_action action;
	char target[DIRECT_CHAIN_MAX + 1]; /* of a jump */
	const struct reject_type *reject;
	struct prefix first, last; /* of a translation */
	struct port_range to_ports;
	uint16_t mss; /* 0 follows the path */
};

/* FAMILY TABLE CHAIN */
bool parse_direct_chain(const char *input, struct parsed *out);
/* FAMILY TABLE CHAIN PRIORITY ARGUMENT... */
bool parse_direct_rule(const char *input, struct parsed *out);

#endif
