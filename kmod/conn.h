/* SPDX-License-Identifier: GPL-2.0 */
/* A connection as it lies in memory. conn_table.c, lease.c and tcp.c work on it. */
#ifndef _GWNAT_CONN_H
#define _GWNAT_CONN_H

#include "gateway.h"

#include <net/netfilter/nf_conntrack.h>

struct gwnat_path;

#define GWNAT_TUPLE_IPV6 0x80
#define GWNAT_NOTE_TAG_BITS 24

/**
 * struct gwnat_tuple - what a packet is looked up by
 * @addrs: source and destination, as they lie in the header; of IPv6, a digest
 * @ports: as they lie in the header
 * @protocol: TCP or UDP, with GWNAT_TUPLE_IPV6 if it applies
 */
struct gwnat_tuple {
	u64 addrs;
	u32 ports;
	u8 protocol;
} __packed;

/**
 * struct gwnat_key - the way into one direction of a connection
 * @node: in &gwnat_gateway.conns
 * @tuple: a packet's on arrival; it leaves with the other key's, reversed
 * @dir: conntrack's direction, and the index in the connection's arrays
 * @l4_delta: what translation adds to the sum behind the TCP or UDP checksum
 */
struct gwnat_key {
	struct rhash_head node;
	struct gwnat_tuple tuple;
	u8 dir;
	u16 l4_delta;
};

/**
 * struct gwnat_tcp_window - what conntrack would know of one sender
 * @end: the highest sequence number that it has sent
 * @ack: the highest that it has acknowledged
 * @edge: the highest that it has allowed its peer to send
 * @max_window: the largest window that it has offered
 * @end_limit: the peer's @edge when we last looked
 * @ack_limit: the peer's @end when we last looked
 *
 * The limits only rise, so old copies are safe. They spare most packets a look
 * at the other direction's cache line.
 */
struct gwnat_tcp_window {
	u32 end;
	u32 ack;
	u32 edge;
	u32 max_window;
	u32 end_limit;
	u32 ack_limit;
};

/**
 * struct gwnat_note - a packet as it arrived, before the rules changed it
 * @tag: see gwnat_note_tag(); 0 when there is no note
 * @ttl: its time to live
 * @mark: its mark
 * @priority: its priority
 * @flow_info: its header's first word, for DSCP, ECN and IPv6's flow label
 */
struct gwnat_note {
	u32 tag : GWNAT_NOTE_TAG_BITS;
	u32 ttl : 8;
	u32 mark;
	u32 priority;
	__be32 flow_info;
};

/**
 * struct gwnat_lease - leave to repeat a verdict on one direction of a connection
 * @path: the verdict, or NULL while there is no lease
 * @carried: packets and bytes that conntrack has yet to be told of
 * @deadline: when the lease ends; without one, when the direction was last active
 * @credit: packets that it may carry even if that takes until after @deadline
 * @heard: this direction has met our hook before conntrack since the other's last grant
 * @removed: the connection has left the table
 * @extensions: how many more times the reaper may extend it
 * @window_scale: TCP's, for @window
 * @window: conntrack's view of a TCP sender, kept current in its place
 * @note: what the learn hook cannot see for itself; a lease keeps its flow_info there
 * @rcu: for freeing the connection; no note is taken once it is @removed
 *
 * A fast packet writes @carried and @window. All else changes under the
 * connection's lock.
 */
struct gwnat_lease {
	struct gwnat_path __rcu *path;
	atomic64_t carried;
	u32 deadline;
	u8 credit;
	bool heard;
	u8 removed : 1;
	u8 extensions : 7;
	u8 window_scale;
	struct gwnat_tcp_window window;
	union {
		struct gwnat_note note;
		struct rcu_head rcu;
	};
} __aligned(64);

/**
 * struct gwnat_conn - a connection that the fast path knows
 * @keys: fixed at creation
 * @ct: held, for the slab would hand its memory to another connection at once
 * @ip_deltas: the addresses' part of each key's l4_delta; in IPv4, with the lower TTL
 * @lock: taken by slow packets and the reaper, outside ct->lock
 * @leases: a cache line each, so that two CPUs serve two directions in peace
 */
struct gwnat_conn {
	struct gwnat_key keys[IP_CT_DIR_MAX];
	struct nf_conn *ct;
	u16 ip_deltas[IP_CT_DIR_MAX];
	spinlock_t lock;

	struct gwnat_lease leases[IP_CT_DIR_MAX];
};

static inline struct gwnat_conn *gwnat_conn_of(const struct gwnat_key *key)
{
	BUILD_BUG_ON(offsetofend(struct gwnat_conn, keys) > __alignof__(struct gwnat_conn));
	return (void *)((unsigned long)key & -__alignof__(struct gwnat_conn));
}

/* The key of the other direction. */
static inline const struct gwnat_key *gwnat_key_back(const struct gwnat_key *key)
{
	BUILD_BUG_ON(offsetof(struct gwnat_conn, keys));
	return (void *)((unsigned long)key ^ sizeof(*key));
}

static __always_inline struct gwnat_lease *gwnat_key_lease(const struct gwnat_key *key)
{
	struct gwnat_lease *lease = gwnat_conn_of(key)->leases + (size_t)key->dir;

	/* Or GCC works it out again for each field. */
	OPTIMIZER_HIDE_VAR(lease);
	return lease;
}

static __always_inline const struct gwnat_lease *
gwnat_conn_other_lease(const struct gwnat_conn *conn, const struct gwnat_lease *lease)
{
	return (void *)&conn->leases[1] - ((void *)lease - (void *)conn->leases);
}

/* Conntrack's tuple for the direction of @key, or for the other. A mask is cheaper than an index. */
static __always_inline const struct nf_conntrack_tuple *
gwnat_key_ct_tuple(const struct gwnat_key *key, bool back)
{
	const struct nf_conn *ct = gwnat_conn_of(key)->ct;
	size_t is_reply = back ? (size_t)key->dir - 1 : -(size_t)key->dir;

	return (void *)&ct->tuplehash[IP_CT_DIR_ORIGINAL].tuple +
	       (is_reply & sizeof(*ct->tuplehash));
}

static __always_inline u16 gwnat_key_ip_delta(const struct gwnat_key *key)
{
	return gwnat_conn_of(key)->ip_deltas[key->dir];
}

static __always_inline bool gwnat_is_tcp_or_udp(u8 protocol)
{
	return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP;
}

static inline bool gwnat_conn_is_ipv6(const struct gwnat_conn *conn)
{
	return conn->keys[0].tuple.protocol & GWNAT_TUPLE_IPV6;
}

/* The bits that a verdict may depend on. To the daemon, a rule that tests "assured" is per-packet. */
static __always_inline u16 gwnat_conn_status(const struct gwnat_conn *conn)
{
	return READ_ONCE(conn->ct->status) | IPS_ASSURED;
}

static inline bool gwnat_conn_is_tcp(const struct gwnat_conn *conn)
{
	return (conn->keys[0].tuple.protocol & ~GWNAT_TUPLE_IPV6) == IPPROTO_TCP;
}

#endif /* _GWNAT_CONN_H */
