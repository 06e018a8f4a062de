/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_LEASE_H
#define _GWNAT_LEASE_H

#include "path.h"
#include "tcp.h"

#include <linux/jiffies.h>

struct gwnat_conn;
struct gwnat_key;

/* How long past its deadline a lease may serve the rest of its credit. */
#define GWNAT_LEASE_GRACE (35 * HZ / 4)

/* Packets above, bytes below: either field holds seconds of the fastest flow. */
#define GWNAT_CARRIED_PACKETS_SHIFT 38

#define GWNAT_NOTE_TAG_BITS 24

/**
 * struct gwnat_note - a packet as it arrived, before the rules changed it
 * @tag: see gwnat_note_tag(); 0 when there is no note
 * @ttl: its time to live
 * @mark: its mark
 * @priority: its priority
 * @flow_label: IPv6's, which can choose the route
 * @dsfield: its DSCP and ECN bits
 */
struct gwnat_note {
	u32 tag : GWNAT_NOTE_TAG_BITS;
	u32 ttl : 8;
	u32 mark;
	u32 priority;
	u32 flow_label : 24;
	u32 dsfield : 8;
};

/**
 * struct gwnat_lease - leave to repeat a verdict on one direction of a connection
 * @path: the verdict, or NULL while there is no lease
 * @carried: packets and bytes that conntrack has yet to be told of
 * @deadline: when the lease ends; without one, when the direction was last active
 * @credit: packets that it may carry even if that takes until after @deadline
 * @heard: this direction has passed our hook since the other's last grant
 * @removed: the connection has left the table
 * @window_scale: TCP's, for @window
 * @window: conntrack's view of a TCP sender, kept current in its place
 * @note: what the learn hook cannot see for itself; a lease keeps its flow label there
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
	bool removed;
	u8 window_scale;
	struct gwnat_tcp_window window;
	union {
		struct gwnat_note note;
		struct rcu_head rcu;
	};
} __aligned(64);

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
	u64 carried;

	if (likely(overdue < 0))
		return false;
	carried = atomic64_read(&lease->carried);
	return overdue >= GWNAT_LEASE_GRACE ||
	       carried >> GWNAT_CARRIED_PACKETS_SHIFT >= READ_ONCE(lease->credit);
}

void gwnat_lease_decline(struct gwnat_gateway *gw, const struct gwnat_key *key,
			 enum gwnat_stat reason, const struct gwnat_note *note);
bool gwnat_lease_take_note(struct gwnat_conn *conn, int dir, u32 tag, struct gwnat_note *note);
void gwnat_lease_grant(struct gwnat_gateway *gw, struct gwnat_conn *conn, int dir,
		       const struct gwnat_note *note, const struct gwnat_verdict *verdict);
void gwnat_lease_catch_up(struct gwnat_conn *conn, int dir);
void gwnat_lease_end(struct gwnat_gateway *gw, struct gwnat_conn *conn, int dir);
void gwnat_leases_flush(struct gwnat_conn *conn);

#endif /* _GWNAT_LEASE_H */
