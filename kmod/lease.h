/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_LEASE_H
#define _GWNAT_LEASE_H

#include "generation.h"
#include "path.h"
#include "tcp.h"

#include <linux/jiffies.h>

/* How long past its deadline a lease may serve the rest of its credit. */
#define GWNAT_LEASE_GRACE (7 * HZ)

/* Bytes above, packets below. It is flushed on turning negative, so neither half overflows. */
#define GWNAT_CARRIED_BYTES_SHIFT 32

static inline u32 gwnat_now(void)
{
	return jiffies;
}

static inline bool gwnat_lease_held(const struct gwnat_lease *lease)
{
	return rcu_access_pointer(lease->path);
}

/* The credit spares a slow flow from renewing its lease with every packet. */
static __always_inline bool gwnat_lease_expired(const struct gwnat_lease *lease)
{
	s32 overdue = gwnat_now() - READ_ONCE(lease->deadline);

	if (likely(overdue < 0))
		return false;
	return overdue >= GWNAT_LEASE_GRACE ||
	       lower_32_bits(atomic64_read(&lease->carried)) >= READ_ONCE(lease->credit);
}

/* Under RCU. Whether its terms and its verdict allow more. */
static inline bool gwnat_lease_may_extend(const struct gwnat_gateway *gw,
					  const struct gwnat_conn *conn,
					  const struct gwnat_lease *lease)
{
	const struct gwnat_path *path = rcu_dereference(lease->path);

	return path && lease->extensions && path->verdict.generation == gwnat_generation(gw) &&
	       path->verdict.ct_status == gwnat_conn_status(conn);
}

/* Under RCU. The same, for a lease that has carried a packet lately. */
static inline bool gwnat_lease_earns_extension(const struct gwnat_gateway *gw,
					       const struct gwnat_conn *conn,
					       const struct gwnat_lease *lease)
{
	return atomic64_read(&lease->carried) && gwnat_lease_may_extend(gw, conn, lease);
}

/* Counts a buffer, as one packet like conntrack does. True if the count must be flushed now.
 * It is a full barrier.
 */
static __always_inline bool gwnat_lease_carry(struct gwnat_lease *lease, u32 bytes)
{
	return atomic64_add_negative(((u64)bytes << GWNAT_CARRIED_BYTES_SHIFT) + 1,
				     &lease->carried);
}

/* Tracks a TCP segment that is in order and within the limits; refuses any other. */
static __always_inline bool gwnat_lease_track_in_order(struct gwnat_lease *lease,
						       const struct gwnat_lease *peer,
						       const struct tcphdr *th, u32 payload)
{
	struct gwnat_tcp_window *window = &lease->window;
	u32 seq = ntohl(th->seq), end = seq + payload;
	u32 ack = ntohl(th->ack_seq);

	if (unlikely(before(seq, window->end) || before(ack, window->ack) ||
		     gwnat_tcp_sync_is_due(window, end) || !gwnat_tcp_has_no_sack(th)))
		return false;
	if ((after(ack, window->ack_limit) || after(end, window->end_limit)) &&
	    /* Pairs with rcu_assign_pointer() in gwnat_lease_grant(). */
	    unlikely(!smp_load_acquire(&peer->path) ||
		     !gwnat_tcp_raise_limits(window, &peer->window, end, ack)))
		return false;
	WRITE_ONCE(window->end, end);
	WRITE_ONCE(window->ack, ack);
	gwnat_tcp_offer(window, ack, (u32)ntohs(th->window) << lease->window_scale);
	return true;
}

void gwnat_lease_decline(struct gwnat_gateway *gw, const struct gwnat_key *key,
			 enum gwnat_stat reason, const struct gwnat_note *note, bool judged);
bool gwnat_lease_take_note(struct gwnat_conn *conn, int dir, u32 tag, struct gwnat_note *note);
void gwnat_lease_grant(struct gwnat_gateway *gw, struct gwnat_conn *conn, int dir,
		       const struct gwnat_note *note, const struct gwnat_verdict *verdict,
		       bool extensible);
void gwnat_lease_catch_up(struct gwnat_conn *conn, int dir);
void gwnat_lease_end(struct gwnat_gateway *gw, struct gwnat_conn *conn, int dir);
void gwnat_leases_extend(struct gwnat_gateway *gw, struct gwnat_conn *conn);
void gwnat_leases_flush(struct gwnat_conn *conn);

#endif /* _GWNAT_LEASE_H */
