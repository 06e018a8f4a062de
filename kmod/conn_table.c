// SPDX-License-Identifier: GPL-2.0
/* The table of connections. All callers hold the RCU read lock. */
#include "conn_table.h"

#include "checksum.h"
#include "lease.h"

#include <linux/random.h>
#include <linux/slab.h>
#include <net/checksum.h>

u64 gwnat_hash_secret[3] __ro_after_init;

static struct kmem_cache *conn_cache __ro_after_init;

static __always_inline struct gwnat_tuple tuple_of(const struct nf_conn *ct,
						   enum ip_conntrack_dir dir)
{
	const struct nf_conntrack_tuple *from = &ct->tuplehash[dir].tuple;
	const __be32 addrs[] = { from->src.u3.ip, from->dst.u3.ip };
	const __be16 ports[] = { from->src.u.all, from->dst.u.all };
	struct gwnat_tuple tuple = {
		.addrs = get_unaligned((const u64 *)addrs),
		.ports = get_unaligned((const u32 *)ports),
		.protocol = from->dst.protonum,
	};

	if (nf_ct_l3num(ct) == NFPROTO_IPV6) {
		tuple.addrs = gwnat_digest_ipv6(&from->src.u3.in6, &from->dst.u3.in6);
		tuple.protocol |= GWNAT_TUPLE_IPV6;
	}
	return tuple;
}

static __wsum sum_addrs(const struct nf_conntrack_tuple *tuple)
{
	if (tuple->src.l3num == NFPROTO_IPV6)
		return csum_partial(&tuple->src.u3, sizeof(tuple->src.u3),
				    csum_partial(&tuple->dst.u3, sizeof(tuple->dst.u3), 0));
	return csum_add((__force __wsum)tuple->src.u3.ip, (__force __wsum)tuple->dst.u3.ip);
}

/* Exactly 0 where nothing is translated, which leaves a checksum's bits alone. */
static u16 sum_difference(__wsum from, __wsum to)
{
	return from == to ? 0 : (__force u16)~csum_fold(csum_sub(to, from));
}

/* A sum ignores order, so the other direction's tuple stands for the translated one. */
static void set_deltas(struct gwnat_conn *conn)
{
	__wsum addrs[IP_CT_DIR_MAX], all[IP_CT_DIR_MAX];
	bool translated = conn->ct->status & IPS_NAT_MASK;
	u16 ttl_delta = gwnat_conn_is_ipv6(conn) ? 0 : GWNAT_TTL_DELTA;

	for (int dir = 0; dir < IP_CT_DIR_MAX; dir++) {
		addrs[dir] = sum_addrs(&conn->ct->tuplehash[dir].tuple);
		all[dir] = csum_add(addrs[dir], (__force __wsum)conn->keys[dir].tuple.ports);
	}
	for (int dir = 0; dir < IP_CT_DIR_MAX; dir++) {
		u16 addr_delta = translated ? sum_difference(addrs[dir], addrs[!dir]) : 0;

		conn->ip_deltas[dir] = gwnat_sum16_add(addr_delta, ttl_delta);
		conn->keys[dir].l4_delta = translated ? sum_difference(all[dir], all[!dir]) : 0;
	}
}

static struct gwnat_conn *conn_alloc(struct nf_conn *ct)
{
	struct gwnat_conn *conn = kmem_cache_zalloc(conn_cache, GFP_ATOMIC | __GFP_NOWARN);

	if (!conn)
		return NULL;
	nf_conntrack_get(&ct->ct_general);
	conn->ct = ct;
	spin_lock_init(&conn->lock);
	for (int dir = 0; dir < IP_CT_DIR_MAX; dir++) {
		conn->keys[dir].tuple = tuple_of(ct, dir);
		conn->keys[dir].dir = dir;
		conn->leases[dir].deadline = gwnat_now();
	}
	set_deltas(conn);
	return conn;
}

static void conn_free(struct rcu_head *rcu)
{
	struct gwnat_conn *conn = container_of(rcu, struct gwnat_conn, leases[0].rcu);

	/* Packets that were under way at the removal have been counted since. */
	gwnat_leases_flush(conn);
	nf_ct_put(conn->ct);
	kmem_cache_free(conn_cache, conn);
}

/* The connection under the tuple of @ct. It may belong to an earlier entry. */
struct gwnat_conn *gwnat_conn_find(struct gwnat_gateway *gw, const struct nf_conn *ct,
				   enum ip_conntrack_dir dir)
{
	struct gwnat_tuple tuple = tuple_of(ct, dir);
	bool final;
	const struct gwnat_key *key = gwnat_key_find_quickly(gw, tuple, &final);

	if (!key && unlikely(!final))
		key = gwnat_key_find(gw, &tuple);
	return key ? gwnat_conn_of(key) : NULL;
}

/* Adds @ct without a lease, so that the next packets can be noted on arrival. */
void gwnat_conn_add(struct gwnat_gateway *gw, struct nf_conn *ct)
{
	u32 limit = READ_ONCE(gw->settings.max_connections);
	struct gwnat_key *rival = NULL;
	struct gwnat_conn *conn;

	if (limit && gwnat_conns_count(gw) >= limit) {
		gwnat_count(gw, GWNAT_DECLINE_TABLE_FULL);
		return;
	}
	conn = conn_alloc(ct);
	if (!conn) {
		gwnat_count(gw, GWNAT_DECLINE_NO_MEMORY);
		return;
	}

	/* Whoever finds the first key waits here for the second. */
	spin_lock_bh(&conn->lock);
	for (int dir = 0; dir < IP_CT_DIR_MAX && !rival; dir++)
		rival = rhashtable_lookup_get_insert_fast(&gw->conns, &conn->keys[dir].node,
							  gwnat_conn_params);
	spin_unlock_bh(&conn->lock);
	if (!rival) {
		gwnat_count(gw, GWNAT_CONN_CREATED);
		return;
	}

	gwnat_conn_remove(gw, conn);
	if (IS_ERR(rival))
		gwnat_count(gw, GWNAT_DECLINE_NO_MEMORY);
	else if (gwnat_conn_of(rival)->ct != ct)
		gwnat_conn_remove(gw, gwnat_conn_of(rival));
}

/* Hands the connection back to conntrack. Any number of callers may race. */
void gwnat_conn_remove(struct gwnat_gateway *gw, struct gwnat_conn *conn)
{
	spin_lock_bh(&conn->lock);
	if (!conn->leases[0].removed) {
		for (int dir = 0; dir < IP_CT_DIR_MAX; dir++) {
			gwnat_lease_end(gw, conn, dir);
			conn->leases[dir].removed = true;
		}
		for (int dir = 0; dir < IP_CT_DIR_MAX; dir++)
			rhashtable_remove_fast(&gw->conns, &conn->keys[dir].node,
					       gwnat_conn_params);
		call_rcu(&conn->leases[0].rcu, conn_free);
	}
	spin_unlock_bh(&conn->lock);
}

int gwnat_conns_init(struct gwnat_gateway *gw)
{
	return rhashtable_init(&gw->conns, &gwnat_conn_params);
}

int __init gwnat_conn_cache_init(void)
{
	BUILD_BUG_ON(sizeof(struct gwnat_lease) > 64);

	get_random_bytes(gwnat_hash_secret, sizeof(gwnat_hash_secret));
	gwnat_hash_secret[1] |= 1;
	gwnat_hash_secret[2] |= 1;

	conn_cache = KMEM_CACHE(gwnat_conn, 0);
	return conn_cache ? 0 : -ENOMEM;
}

void gwnat_conn_cache_uninit(void)
{
	rcu_barrier();
	kmem_cache_destroy(conn_cache);
}
