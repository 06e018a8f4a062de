/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_CONN_TABLE_H
#define _GWNAT_CONN_TABLE_H

#include "conn.h"

extern u64 gwnat_hash_secret[3];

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

#endif /* _GWNAT_CONN_TABLE_H */
