// SPDX-License-Identifier: GPL-2.0
/* Admits to a lease what tcp_in_window() would, and follows the same numbers. It gets the
 * segments that gwnat_lease_track_in_order() leaves.
 */
#include "tcp_track.h"

#include "lease.h"

/* The highest right edge in the first SACK option, or else @ack. */
static u32 highest_sack(const struct tcphdr *th, u32 ack)
{
	const u8 *option = (const u8 *)(th + 1);
	const u8 *limit = (const u8 *)th + th->doff * 4;

	while (limit - option >= 2 && option[0] != TCPOPT_EOL) {
		int size = option[1];

		if (option[0] == TCPOPT_NOP) {
			option++;
			continue;
		}
		if (size < 2 || size > limit - option)
			break;
		if (option[0] == TCPOPT_SACK && size > TCPOLEN_SACK_BASE &&
		    size % TCPOLEN_SACK_PERBLOCK == TCPOLEN_SACK_BASE) {
			for (int at = TCPOLEN_SACK_BASE; at < size; at += TCPOLEN_SACK_PERBLOCK) {
				u32 right_edge = get_unaligned_be32(option + at + 4);

				if (after(right_edge, ack))
					ack = right_edge;
			}
			break;
		}
		option += size;
	}
	return ack;
}

/* Renews the limits from whoever tracks the peer now, and returns its largest window. */
static u32 consult_peer(struct gwnat_conn *conn, int dir)
{
	const struct ip_ct_tcp_state *seen = conn->ct->proto.tcp.seen;
	struct gwnat_tcp_window *own = &conn->leases[dir].window;
	const struct gwnat_lease *peer = &conn->leases[!dir];

	/* Pairs with rcu_assign_pointer() in gwnat_lease_grant(). */
	if (smp_load_acquire(&peer->path)) {
		own->end_limit = READ_ONCE(peer->window.edge);
		own->ack_limit = READ_ONCE(peer->window.end);
		return READ_ONCE(peer->window.max_window);
	}
	own->end_limit = READ_ONCE(seen[dir].td_maxend);
	own->ack_limit = READ_ONCE(seen[!dir].td_end);
	return READ_ONCE(seen[!dir].td_maxwin);
}

static void set_peer_window(struct gwnat_conn *conn, int dir, u32 size)
{
	WRITE_ONCE(conn->leases[!dir].window.max_window, size);
	spin_lock(&conn->ct->lock);
	conn->ct->proto.tcp.seen[!dir].td_maxwin = size;
	spin_unlock(&conn->ct->lock);
}

static bool track(struct gwnat_conn *conn, int dir, const struct tcphdr *th, u32 payload)
{
	struct gwnat_lease *lease = &conn->leases[dir];
	struct gwnat_tcp_window *own = &lease->window;
	u32 size = (u32)ntohs(th->window) << lease->window_scale;
	u32 peer_window = consult_peer(conn, dir);
	u32 end = ntohl(th->seq) + payload;
	u32 ack = ntohl(th->ack_seq);
	u32 sack = ack;

	/* The sender may be waiting for answers that conntrack drops behind our back;
	 * see answers_pass_our_hook(). Its back-off must not prolong the lease.
	 */
	if (payload && !after(end, own->end))
		WRITE_ONCE(lease->credit, 0);

	if (!gwnat_tcp_has_no_sack(th) &&
	    (READ_ONCE(conn->ct->proto.tcp.seen[!dir].flags) & IP_CT_TCP_FLAG_SACK_PERM))
		sack = highest_sack(th, ack);

	if (before(end, own->end - peer_window) || after(sack, own->ack_limit) ||
	    before(sack, gwnat_tcp_oldest_ack(own->ack_limit, own->max_window)))
		return gwnat_tcp_is_liberal(conn->ct);

	/* Rare, unless the window's scale is unknown. Then it is the rule, and must be fast. */
	if (after(end, own->end_limit)) {
		if (!gwnat_tcp_is_liberal(conn->ct))
			return false;
		if (after(ntohl(th->seq), own->end_limit)) {
			if (end - own->end_limit < peer_window)
				WRITE_ONCE(own->end, end);
			return true;
		}
		set_peer_window(conn, dir, peer_window + (end - own->end_limit));
	}

	if (after(end, own->end))
		WRITE_ONCE(own->end, end);
	if (after(ack, own->ack))
		WRITE_ONCE(own->ack, ack);
	if (size + (sack - ack) > own->max_window)
		WRITE_ONCE(own->max_window, size + (sack - ack));
	gwnat_tcp_offer(own, sack, size);
	return true;
}

/* Tracks any segment whose options are in reach. False if conntrack must judge it. */
bool gwnat_tcp_track(struct gwnat_conn *conn, int dir, const struct tcphdr *th, u32 payload)
{
	const struct gwnat_tcp_window *window = &conn->leases[dir].window;
	u32 end = window->end;

	if (!track(conn, dir, th, payload))
		return false;
	if (unlikely(gwnat_tcp_sync_is_due(window, end)))
		gwnat_lease_catch_up(conn, dir);
	return true;
}
