/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink protocol of gwnat.ko.
 *
 * Every command needs CAP_NET_ADMIN and acts on the sender's network
 * namespace. A refusal carries an extended-ack sentence. Nests carry
 * NLA_F_NESTED.
 *
 * The module serves only a daemon of its own release. GET, DETACH and VERSION
 * keep their numbers, so that any daemon can find that out and step aside.
 *
 * GWNAT_CMD_SET
 *	Takes the sender's VERSION, and any of the settings; one that is left
 *	out keeps its value. The first SET in a namespace attaches the module
 *	there. From then on it counts forwarded traffic, and while ENABLED is 1
 *	it grants leases. It needs no list of interfaces: it follows them all.
 *
 * GWNAT_CMD_GET
 *	Answers with VERSION, HAS_DIRECT and ATTACHED. Once attached, it adds
 *	the settings, INSTANCE, CONNECTIONS and one STAT for each named counter.
 *
 * GWNAT_CMD_GET_PORTS (a dump)
 *	One message for each interface: IFINDEX, IFNAME, FAST and SLOW.
 *
 * GWNAT_CMD_GET_CONNS (a dump)
 *	One message for each connection: CT_ID, PORTS and LEASED. Some may come
 *	twice. It also adds what each has carried to conntrack's counters, which
 *	otherwise lag by up to about two seconds.
 *
 * GWNAT_CMD_GET_RULESET
 *	Answers with RULESET, a number that changes with each nftables commit and
 *	whenever a netfilter hook comes or goes.
 *
 * GWNAT_CMD_APPROVE
 *	Takes RULESET, SCOPES and perhaps VALID_MS. It says that this ruleset treats
 *	all of a connection's packets alike, except in SCOPES. Leases are granted
 *	only under the approved ruleset, and only outside those scopes. It fails
 *	with ESTALE if the ruleset is already another. With VALID_MS, the rules may
 *	change unannounced: the approval lapses unless it is repeated in that time,
 *	and each lease meets the rules again every second.
 *
 * GWNAT_CMD_GUARD
 *	Takes SCOPES. From now on, whenever gwnat's table is not in force, nothing
 *	is forwarded, and new connections reach this host only within SCOPES. The
 *	table proves that it is in force with its first chain, in OUTPUT at
 *	GWNAT_SENTINEL_PRIORITY, which turns the mark GWNAT_SENTINEL_CALL into
 *	GWNAT_SENTINEL_ANSWER.
 *
 * GWNAT_CMD_VOID
 *	Ends every lease, so that each connection meets the rules again. It takes
 *	constant time.
 *
 * GWNAT_CMD_DETACH
 *	Hands every connection back to conntrack, removes all hooks and forgets
 *	the settings and counters.
 */
#ifndef _UAPI_GWNAT_H
#define _UAPI_GWNAT_H

#include <linux/types.h>

#define GWNAT_GENL_NAME "gwnat"
#define GWNAT_GENL_VERSION 1

enum gwnat_cmd {
	GWNAT_CMD_UNSPEC,
	GWNAT_CMD_SET,
	GWNAT_CMD_GET,
	GWNAT_CMD_GET_PORTS,
	GWNAT_CMD_VOID,
	GWNAT_CMD_DETACH,
	GWNAT_CMD_GET_CONNS,
	GWNAT_CMD_GET_RULESET,
	GWNAT_CMD_APPROVE,
	GWNAT_CMD_GUARD,
};

#define GWNAT_SENTINEL_PRIORITY 0x67776e61 /* "gwna" */
#define GWNAT_SENTINEL_CALL 0x9d3a51c6
#define GWNAT_SENTINEL_ANSWER 0x62c5ae39

#define GWNAT_SCOPES_MAX 64

/* For IPv6, shift one left by GWNAT_KIND_IPV6_SHIFT. */
enum gwnat_kind {
	GWNAT_KIND_TCP = 1 << 0,
	GWNAT_KIND_UDP = 1 << 1,
	GWNAT_KIND_UNANSWERED_UDP = 1 << 2, /* its packets are all in conntrack's state "new" */
};
#define GWNAT_KIND_IPV6_SHIFT 3

/* Both ranges include their bounds. An IPv4 address is followed by zeroes. */
struct gwnat_scope_end {
	__u8 first[16], last[16];
	__u16 first_port, last_port;
	__u32 ifindex; /* 0 for any */
	__u32 ifname_length; /* how many bytes must match, the terminator included; 0 for any */
	char ifname[16];
};

/* Connections that have a packet from .ends[0] to .ends[1], before or after translation. */
struct gwnat_scope {
	__u32 kinds;
	struct gwnat_scope_end ends[2];
};

enum gwnat_attr {
	GWNAT_A_UNSPEC,
	GWNAT_A_PAD,

	/* Settings */
	GWNAT_A_ENABLED, /* u8, 0 (default) or 1: grant leases */
	GWNAT_A_DIRECT, /* u8, 0 or 1 (default): use the direct tier */
	GWNAT_A_MAX_CONNECTIONS, /* u32; 0 (default) follows nf_conntrack_max */
	GWNAT_A_OPT_OUT_MARK, /* u32: no lease if the ct mark has one of these bits */

	/* State */
	GWNAT_A_VERSION, /* string: the sender's release */
	GWNAT_A_HAS_DIRECT, /* flag: the direct transmit tier was built */
	GWNAT_A_ATTACHED, /* u8 */
	GWNAT_A_INSTANCE, /* u64: changes whenever the counters restart from 0 */
	GWNAT_A_CONNECTIONS, /* u32: connections in the table */
	GWNAT_A_STAT, /* nest of enum gwnat_stat_attr; repeats */

	/* One interface */
	GWNAT_A_IFINDEX, /* u32 */
	GWNAT_A_IFNAME, /* string */
	GWNAT_A_FAST, /* nest of enum gwnat_traffic_attr */
	GWNAT_A_SLOW, /* nest of enum gwnat_traffic_attr */

	/* One connection */
	GWNAT_A_CT_ID, /* be32: its conntrack entry's CTA_ID */
	GWNAT_A_PORTS, /* two be16: its original source and destination ports */
	GWNAT_A_LEASED, /* flag: a direction holds a lease */
	GWNAT_A_SOURCE, /* 16 bytes: its original source; an IPv4 address is followed by zeroes */
	GWNAT_A_DESTINATION, /* likewise */

	/* Rules */
	GWNAT_A_RULESET, /* u64 */
	GWNAT_A_SCOPES, /* an array of up to GWNAT_SCOPES_MAX struct gwnat_scope */
	GWNAT_A_VALID_MS, /* u32 */

	__GWNAT_A_MAX
};
#define GWNAT_A_MAX (__GWNAT_A_MAX - 1)

/* The module describes its own counters, so a new one needs no change elsewhere. */
enum gwnat_stat_attr {
	GWNAT_STAT_A_UNSPEC,
	GWNAT_STAT_A_PAD,
	GWNAT_STAT_A_NAME, /* string: lower case and underscores, never renamed */
	GWNAT_STAT_A_HELP, /* string: one sentence */
	GWNAT_STAT_A_VALUE, /* u64 */
	GWNAT_STAT_A_DECLINE, /* flag: a reason why traffic took the slow path */

	__GWNAT_STAT_A_MAX
};
#define GWNAT_STAT_A_MAX (__GWNAT_STAT_A_MAX - 1)

/* Forwarded traffic only, all u64. Bytes are IP bytes; a GSO buffer counts as
 * its segments, with one set of headers.
 */
enum gwnat_traffic_attr {
	GWNAT_TRAFFIC_A_UNSPEC,
	GWNAT_TRAFFIC_A_PAD,
	GWNAT_TRAFFIC_A_RX_PACKETS,
	GWNAT_TRAFFIC_A_RX_BYTES,
	GWNAT_TRAFFIC_A_TX_PACKETS,
	GWNAT_TRAFFIC_A_TX_BYTES,

	__GWNAT_TRAFFIC_A_MAX
};
#define GWNAT_TRAFFIC_A_MAX (__GWNAT_TRAFFIC_A_MAX - 1)

#endif /* _UAPI_GWNAT_H */
