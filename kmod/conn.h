/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_CONN_H
#define _GWNAT_CONN_H

#include "gateway.h"
#include "lease.h"

#include <net/netfilter/nf_conntrack.h>

#define GWNAT_TUPLE_IPV6 0x80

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

extern u64 gwnat_hash_secret[3];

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

static inline bool gwnat_conn_is_tcp(const struct gwnat_conn *conn)
{
	return (conn->keys[0].tuple.protocol & ~GWNAT_TUPLE_IPV6) == IPPROTO_TCP;
}

/* Two connections with one digest cannot both be fast; nothing worse comes of it. The last word
 * is only added, so it follows from the digest and the other three.
 */
static __always_inline u64 gwnat_digest_ipv6(const struct in6_addr *source,
					     const struct in6_addr *destination)
{
	const u64 *from = (const u64 *)source, *to = (const u64 *)destination;
	u64 factor = gwnat_hash_secret[1];
	u64 digest = get_unaligned(from) * factor;

	digest = (rol64(digest, 29) + get_unaligned(from + 1)) * factor;
	digest = (rol64(digest, 29) + get_unaligned(to)) * factor;
	return rol64(digest, 29) + get_unaligned(to + 1);
}

/* Keyed, and far cheaper than SipHash. Whoever finds collisions all the same
 * gains no time from them: rhashtable bounds a chain, and reseeds.
 */
static __always_inline u32 gwnat_tuple_hash(const void *data, u32 len, u32 seed)
{
	const struct gwnat_tuple *tuple = data;
	u64 hash = (tuple->addrs ^ gwnat_hash_secret[0]) * gwnat_hash_secret[1];

	hash = rol64(hash, 32) + (tuple->ports ^ seed);
	return (hash * gwnat_hash_secret[2]) >> 32;
}

static __always_inline int gwnat_tuple_differs(struct rhashtable_compare_arg *arg,
					       const void *object)
{
	const struct gwnat_tuple *tuple = arg->key;
	const struct gwnat_key *key = object;

	return key->tuple.addrs != tuple->addrs || key->tuple.ports != tuple->ports ||
	       key->tuple.protocol != tuple->protocol;
}

static const struct rhashtable_params gwnat_conn_params = {
	.head_offset = offsetof(struct gwnat_key, node),
	.key_offset = offsetof(struct gwnat_key, tuple),
	.key_len = sizeof(struct gwnat_tuple),
	.hashfn = gwnat_tuple_hash,
	.obj_cmpfn = gwnat_tuple_differs,
	.min_size = 4096,
	.automatic_shrinking = true,
};

static inline struct gwnat_key *gwnat_key_find(struct gwnat_gateway *gw,
					       const struct gwnat_tuple *tuple)
{
	return rhashtable_lookup(&gw->conns, tuple, gwnat_conn_params);
}

/* Most of gwnat_key_find() for half the cost. A miss means nothing unless @final. */
static __always_inline const struct gwnat_key *
gwnat_key_find_quickly(struct gwnat_gateway *gw, struct gwnat_tuple tuple, bool *final)
{
	struct bucket_table *table = rht_dereference_rcu(gw->conns.tbl, &gw->conns);
	struct rhashtable_compare_arg arg = { .key = &tuple };
	struct rhash_head *node;
	u32 bucket;

	*final = false;
	if (unlikely(table->nest))
		return NULL;
	bucket = rht_bucket_index(table, gwnat_tuple_hash(&tuple, 0, table->hash_rnd));
	for (node = compat_rht_first(table, bucket); !rht_is_a_nulls(node);
	     node = rcu_dereference(node->next)) {
		const struct gwnat_key *key = container_of(node, struct gwnat_key, node);

		if (likely(!gwnat_tuple_differs(&arg, key)))
			return key;
	}
	/* A resize may have moved the key under us. */
	smp_rmb();
	*final = !rcu_access_pointer(table->future_tbl);
	return NULL;
}

static inline u32 gwnat_conns_count(const struct gwnat_gateway *gw)
{
	return atomic_read(&gw->conns.nelems) / IP_CT_DIR_MAX;
}

struct gwnat_conn *gwnat_conn_find(struct gwnat_gateway *gw, const struct nf_conn *ct,
				   enum ip_conntrack_dir dir);
void gwnat_conn_add(struct gwnat_gateway *gw, struct nf_conn *ct);
void gwnat_conn_remove(struct gwnat_gateway *gw, struct gwnat_conn *conn);

int gwnat_conns_init(struct gwnat_gateway *gw);
int gwnat_conn_cache_init(void);
void gwnat_conn_cache_uninit(void);

#endif /* _GWNAT_CONN_H */
