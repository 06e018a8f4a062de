// SPDX-License-Identifier: GPL-2.0
/* Grants and ends leases, and settles with conntrack for the packets it missed. */
#include "lease.h"

#include <linux/hash.h>
#include <net/netfilter/nf_conntrack_acct.h>
#include <net/netfilter/nf_conntrack_ecache.h>
#include <net/netfilter/nf_conntrack_l4proto.h>
#include <net/netfilter/nf_conntrack_timeout.h>

/* Each lease draws its terms from these ranges, so that renewals spread out. */
#define LIFE_MIN (3 * HZ / 4)
#define LIFE_SPREAD (HZ / 2)
#define CREDIT_MIN 16
#define CREDIT_SPREAD 16

/* A lease that may be extended outlasts two of the reaper's passes. After one to two minutes it
 * meets the rules all the same, in case something has changed that nobody thought of.
 */
#define LIFE_EXTENSIBLE (3 * HZ)
#define EXTENSIONS_MIN 60
#define EXTENSIONS_SPREAD 64

static void flush(struct gwnat_conn *conn, int dir)
{
	struct gwnat_lease *lease = &conn->leases[dir];
	u32 packets;
	u64 carried;

	if (!atomic64_read(&lease->carried))
		return;
	carried = atomic64_xchg(&lease->carried, 0);
	packets = lower_32_bits(carried);

	WRITE_ONCE(lease->credit, lease->credit - min_t(u32, lease->credit, packets));
	lease->heard = true;
	nf_ct_acct_add(conn->ct, dir, packets, carried >> GWNAT_CARRIED_BYTES_SHIFT);
}

/* Adds what the leases carried to conntrack's counters. Needs the lock. */
void gwnat_leases_flush(struct gwnat_conn *conn)
{
	flush(conn, IP_CT_DIR_ORIGINAL);
	flush(conn, IP_CT_DIR_REPLY);
}

/* Needs the lock. */
void gwnat_lease_end(struct gwnat_gateway *gw, struct gwnat_conn *conn, int dir)
{
	struct gwnat_lease *lease = &conn->leases[dir];
	struct gwnat_path *path;

	path = rcu_dereference_protected(lease->path, lockdep_is_held(&conn->lock));
	if (!path)
		return;
	RCU_INIT_POINTER(lease->path, NULL);
	/* A packet under way either is seen below, or sees the lease gone and
	 * catches up. Pairs with account() in repeat.c.
	 */
	smp_mb();
	WRITE_ONCE(lease->deadline, gwnat_now());
	flush(conn, dir);
	if (gwnat_conn_is_tcp(conn))
		gwnat_tcp_sync(conn, dir);
	gwnat_path_put(gw, path);
}

/* For a fast packet that cannot wait for the end of its lease to tell conntrack: the numbers
 * are about to wrap, or another CPU has ended the lease already.
 */
void gwnat_lease_catch_up(struct gwnat_conn *conn, int dir)
{
	spin_lock(&conn->lock);
	flush(conn, dir);
	if (gwnat_conn_is_tcp(conn)) {
		if (gwnat_lease_held(&conn->leases[!dir]))
			gwnat_tcp_sync(conn, !dir);
		gwnat_tcp_sync(conn, dir);
	}
	spin_unlock(&conn->lock);
}

/**
 * gwnat_lease_decline() - prepare for a packet that goes up the stack
 * @gw: the gateway
 * @key: the packet's
 * @reason: the counter to raise
 * @note: if the packet is an ordinary one, which may earn a new lease
 * @judged: conntrack may have seen it before we did
 *
 * The lease always ends, or the packets behind this one would overtake it.
 */
void gwnat_lease_decline(struct gwnat_gateway *gw, const struct gwnat_key *key,
			 enum gwnat_stat reason, const struct gwnat_note *note, bool judged)
{
	struct gwnat_conn *conn = gwnat_conn_of(key);
	struct gwnat_lease *lease = &conn->leases[key->dir];
	int back = !key->dir;

	gwnat_count(gw, reason);
	spin_lock(&conn->lock);
	if (lease->removed)
		goto unlock;

	/* An odd packet may hide a FIN, and conntrack must see the answer to that too. */
	if (!note)
		gwnat_lease_end(gw, conn, back);
	else if (gwnat_conn_is_tcp(conn) && gwnat_lease_held(&conn->leases[back]))
		gwnat_tcp_yield(conn, back);
	gwnat_lease_end(gw, conn, key->dir);

	WRITE_ONCE(lease->deadline, gwnat_now());
	lease->heard = !judged;
	if (note)
		lease->note = *note;
	else
		lease->note.tag = 0;
unlock:
	spin_unlock(&conn->lock);
}

/* Copies out the note if it has @tag. Of a batch, only the last packet's does. */
bool gwnat_lease_take_note(struct gwnat_conn *conn, int dir, u32 tag, struct gwnat_note *note)
{
	struct gwnat_lease *lease = &conn->leases[dir];
	bool found;

	spin_lock_bh(&conn->lock);
	found = !lease->removed && lease->note.tag == tag;
	if (found) {
		*note = lease->note;
		lease->note.tag = 0;
	}
	spin_unlock_bh(&conn->lock);
	return found;
}

/* Answers that come by a device without our hook, or meet br_netfilter before it, would reach
 * conntrack before it knows of the data that they acknowledge, and be dropped as invalid.
 */
static bool answers_pass_our_hook(struct gwnat_conn *conn, int dir)
{
	struct gwnat_lease *back = &conn->leases[!dir];

	flush(conn, !dir);
	if (!back->heard)
		return false;
	back->heard = false;
	return true;
}

/* Most answered UDP flows end at once. Their entries should not wait for a lease to linger. */
static bool may_linger(const struct nf_conn *ct)
{
	unsigned long status = READ_ONCE(ct->status);

	return (status & IPS_ASSURED) || !(status & IPS_SEEN_REPLY);
}

/* Returns the longest that the lease can last: at most half of @timeout, the entry's. */
static u32 set_terms(struct gwnat_conn *conn, int dir, u32 timeout, bool extensible)
{
	struct gwnat_lease *lease = &conn->leases[dir];
	u32 dice = hash_32(hash32_ptr(lease) ^ gwnat_now(), 16);
	u32 life = LIFE_MIN + (dice >> 8) * LIFE_SPREAD / 256;
	u32 limit = timeout / 2;
	/* Where the rules may change unannounced, only its end makes a flow meet them again. */
	bool lingers = extensible;

	extensible &=
		LIFE_EXTENSIBLE <= limit && (may_linger(conn->ct) || !gwnat_conn_is_tcp(conn));
	life = extensible ? LIFE_EXTENSIBLE : min(life, limit);
	lingers &= life + GWNAT_LEASE_GRACE <= limit && may_linger(conn->ct);
	WRITE_ONCE(lease->deadline, gwnat_now() + life);
	WRITE_ONCE(lease->credit, lingers ? CREDIT_MIN + dice % CREDIT_SPREAD : 0);
	if (!extensible)
		lease->extensions = 0;
	else if (!gwnat_lease_held(lease))
		lease->extensions = EXTENSIONS_MIN + (dice >> 4) % EXTENSIONS_SPREAD;
	return lingers ? life + GWNAT_LEASE_GRACE : life;
}

/* An answered flow that is still in use after two seconds is assured, and has the long timeout.
 * Returns the timeout that a packet would give it now.
 */
static u32 udp_refresh(struct nf_conn *ct)
{
	const unsigned int *timeouts = nf_ct_timeout_lookup(ct);

	if (!timeouts)
		timeouts = nf_udp_pernet(nf_ct_net(ct))->timeouts;
	if (!test_bit(IPS_SEEN_REPLY_BIT, &ct->status) || !compat_ct_udp_is_stream(ct))
		return timeouts[UDP_CT_UNREPLIED];
	if (!test_bit(IPS_ASSURED_BIT, &ct->status) &&
	    !test_and_set_bit(IPS_ASSURED_BIT, &ct->status))
		nf_conntrack_event(IPCT_ASSURED, ct);
	return timeouts[UDP_CT_REPLIED];
}

/* Each does for conntrack what a slow packet would have done. They need the lock. */
static void extend_tcp(struct gwnat_gateway *gw, struct gwnat_conn *conn, int dir)
{
	conn->leases[dir].extensions--;
	gwnat_tcp_sync(conn, dir);
	set_terms(conn, dir, gwnat_tcp_refresh(conn), true);
	gwnat_count(gw, GWNAT_LEASE_EXTENDED);
}

/* A direction that is silent keeps its lease for as long as the other keeps the entry alive. */
static void extend_udp(struct gwnat_gateway *gw, struct gwnat_conn *conn)
{
	u32 timeout = udp_refresh(conn->ct), longest = 0;

	for (int dir = 0; dir < IP_CT_DIR_MAX; dir++) {
		if (!gwnat_lease_may_extend(gw, conn, &conn->leases[dir]))
			continue;
		conn->leases[dir].extensions--;
		longest = set_terms(conn, dir, timeout, true);
		gwnat_count(gw, GWNAT_LEASE_EXTENDED);
	}
	WRITE_ONCE(conn->ct->timeout, nfct_time_stamp + timeout + longest);
}

/**
 * gwnat_leases_extend() - flush both leases, and let those that are in use go on
 * @gw: the gateway
 * @conn: locked
 *
 * A packet checks its verdict for itself, so this need only keep conntrack's entry alive.
 */
void gwnat_leases_extend(struct gwnat_gateway *gw, struct gwnat_conn *conn)
{
	bool due[IP_CT_DIR_MAX];

	for (int dir = 0; dir < IP_CT_DIR_MAX; dir++)
		due[dir] = gwnat_lease_earns_extension(gw, conn, &conn->leases[dir]);
	gwnat_leases_flush(conn);
	if (!gwnat_conn_is_tcp(conn)) {
		if (due[IP_CT_DIR_ORIGINAL] || due[IP_CT_DIR_REPLY])
			extend_udp(gw, conn);
		return;
	}
	for (int dir = 0; dir < IP_CT_DIR_MAX; dir++) {
		if (due[dir] && answers_pass_our_hook(conn, dir))
			extend_tcp(gw, conn, dir);
	}
}

void gwnat_lease_grant(struct gwnat_gateway *gw, struct gwnat_conn *conn, int dir,
		       const struct gwnat_note *note, const struct gwnat_verdict *verdict,
		       bool extensible)
{
	struct gwnat_lease *lease = &conn->leases[dir];
	struct gwnat_path *path;
	u32 longest;

	spin_lock_bh(&conn->lock);
	if (lease->removed || gwnat_lease_held(lease))
		goto unlock;
	if (gwnat_conn_is_tcp(conn) &&
	    !(answers_pass_our_hook(conn, dir) && gwnat_tcp_take_over(conn, dir)))
		goto unlock;
	path = gwnat_path_get(gw, verdict);
	if (!path)
		goto unlock;

	/* Another packet may have left its note meanwhile. */
	lease->note = *note;
	lease->note.tag = 0;
	longest = set_terms(conn, dir, nf_ct_expires(conn->ct), extensible);
	/* The idle time counts from the last packet, which conntrack will not see. */
	if (!gwnat_conn_is_tcp(conn))
		WRITE_ONCE(conn->ct->timeout, READ_ONCE(conn->ct->timeout) + longest);
	rcu_assign_pointer(lease->path, path);
	gwnat_count(gw, GWNAT_LEASE_GRANTED);
unlock:
	spin_unlock_bh(&conn->lock);
}
