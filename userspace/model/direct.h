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
	DIRECT_PREROUTING,
	DIRECT_NAT_OUTPUT,
	DIRECT_POSTROUTING,
	DIRECT_MANGLE_PREROUTING,
	DIRECT_MANGLE_INPUT,
	DIRECT_MANGLE_FORWARD,
	DIRECT_MANGLE_OUTPUT,
	DIRECT_MANGLE_POSTROUTING,
	DIRECT_RAW_PREROUTING,
	DIRECT_RAW_OUTPUT,
	DIRECT_HOOK_COUNT
};

extern const struct direct_place {
	const char *table, *chain;
	unsigned int netfilter_hook;
} direct_places[DIRECT_HOOK_COUNT];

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
	DIRECT_LOG,
	DIRECT_MARK,
	DIRECT_CT,
	DIRECT_NOTRACK,
	DIRECT_JUMP,
};

/* The numbers of a packet that a rule can test. */
enum direct_fact {
	FACT_OTHER_PROTOCOL, /* only ever negated */
	FACT_TCP_FLAGS,
	FACT_MARK,
	FACT_CT_MARK,
	FACT_UID,
	FACT_SOURCE_TYPE,
	FACT_DESTINATION_TYPE,
	FACT_IPSEC_IN,
	FACT_IPSEC_OUT,
	FACT_BRIDGED,
	FACT_COUNT
};

/* The fact & .mask is .value. Without a mask, there is no test. */
struct direct_test {
	uint32_t mask, value;
	bool negated;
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
	uint32_t states, statuses; /* conntrack's bits, of which any will do; 0 for no test */
	bool states_negated;
	const struct icmp_type *icmp;
	struct prefix mac;
	bool mac_negated;
	struct direct_test tests[FACT_COUNT];
	struct rate limit;

	enum direct_action action;
	char target[DIRECT_CHAIN_MAX + 1]; /* of a jump */
	const struct reject_type *reject;
	struct prefix first, last; /* of a translation */
	struct port_range to_ports;
	uint32_t nat_flags;
	uint16_t mss; /* 0 follows the path */
	struct rich_log log;
	uint32_t mark, mark_kept; /* the new mark is (old & mark_kept) ^ mark */
	char helper[16];
};

#endif
