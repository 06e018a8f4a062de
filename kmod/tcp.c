// SPDX-License-Identifier: GPL-2.0
/* Keeps conntrack's TCP tracking in step across a lease.
 *
 * Left behind, conntrack would call the next packet that it sees invalid.
 * Loosened, it would let a forged RST or FIN close the entry. So a lease admits
 * only what tcp_in_window() would, follows the same numbers, and writes them
 * back before conntrack sees another packet.
 */
#include "tcp.h"

#include "conn.h"

#include <net/netfilter/nf_conntrack_l4proto.h>
#include <net/netfilter/nf_conntrack_timeout.h>

/* Private to nf_conntrack_proto_tcp.c: TCP_ACK_SET. */
#define CT_INDEX_ACK 3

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

/* As for a connection that was picked up in mid-stream, its scale unknown. */
static bool is_liberal(const struct nf_conn *ct)
{
	const struct ip_ct_tcp_state *seen = ct->proto.tcp.seen;

	return READ_ONCE(seen[0].flags) & READ_ONCE(seen[1].flags) & IP_CT_TCP_FLAG_BE_LIBERAL;
}

/* Conntrack ignores a sender whose acknowledgements lag further behind its peer. */
static u32 oldest_ack(u32 peer_end, u32 max_window)
{
	return peer_end - max(max_window, GWNAT_CT_ACK_LAG_MIN);
}

static bool is_tracked(const struct ip_ct_tcp_state *sender, const struct ip_ct_tcp_state *receiver)
{
	return sender->td_maxwin && receiver->td_maxwin &&
	       (sender->flags & IP_CT_TCP_FLAG_MAXACK_SET) &&
	       !before(sender->td_maxack, oldest_ack(receiver->td_end, sender->td_maxwin));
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
	    before(sack, oldest_ack(own->ack_limit, own->max_window)))
		return is_liberal(conn->ct);

	/* Rare, unless the window's scale is unknown. Then it is the rule, and must be fast. */
	if (after(end, own->end_limit)) {
		if (!is_liberal(conn->ct))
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

/* Conntrack shortens the timeout while data is unacknowledged, and would not see the ACK. */
static void restore_timeout(struct nf_conn *ct)
{
	const unsigned int *timeouts = nf_ct_timeout_lookup(ct);

	if (!timeouts)
		timeouts = nf_tcp_pernet(nf_ct_net(ct))->timeouts;
	WRITE_ONCE(ct->timeout, nfct_time_stamp + timeouts[TCP_CONNTRACK_ESTABLISHED]);
}

/* Starts from conntrack's numbers, if it has them all. Needs the connection's lock. */
bool gwnat_tcp_take_over(struct gwnat_conn *conn, int dir)
{
	struct gwnat_lease *lease = &conn->leases[dir];
	struct nf_conn *ct = conn->ct;
	const struct ip_ct_tcp_state *sender = &ct->proto.tcp.seen[dir];
	const struct ip_ct_tcp_state *receiver = &ct->proto.tcp.seen[!dir];
	bool ready;

	spin_lock(&ct->lock);
	ready = nf_conntrack_tcp_established(ct) &&
		(is_liberal(ct) || is_tracked(sender, receiver));
	if (ready) {
		lease->window_scale = sender->td_scale;
		lease->window = (struct gwnat_tcp_window){
			.end = sender->td_end,
			.ack = sender->td_maxack,
			.edge = receiver->td_maxend,
			.max_window = sender->td_maxwin,
			.end_limit = sender->td_maxend,
			.ack_limit = receiver->td_end,
		};
		restore_timeout(ct);
	}
	spin_unlock(&ct->lock);
	return ready;
}

static bool advance(u32 *known, u32 seen)
{
	if (!after(seen, *known))
		return false;
	WRITE_ONCE(*known, seen);
	return true;
}

static bool settle_acknowledged(struct ip_ct_tcp_state *sender,
				const struct ip_ct_tcp_state *receiver)
{
	if (receiver->td_maxack == sender->td_end)
		sender->flags &= ~IP_CT_TCP_FLAG_DATA_UNACKNOWLEDGED;
	return !(sender->flags & IP_CT_TCP_FLAG_DATA_UNACKNOWLEDGED);
}

/* Tells conntrack what the lease has seen. Needs the connection's lock. */
void gwnat_tcp_sync(struct gwnat_conn *conn, int dir)
{
	const struct gwnat_tcp_window *window = &conn->leases[dir].window;
	struct nf_conn *ct = conn->ct;
	struct ip_ct_tcp *tcp = &ct->proto.tcp;
	struct ip_ct_tcp_state *sender = &tcp->seen[dir];
	struct ip_ct_tcp_state *receiver = &tcp->seen[!dir];
	bool sent, acked, all_acknowledged;

	spin_lock(&ct->lock);
	sent = advance(&sender->td_end, READ_ONCE(window->end));
	acked = advance(&sender->td_maxack, READ_ONCE(window->ack));
	advance(&receiver->td_maxend, READ_ONCE(window->edge));
	sender->td_maxwin = max(sender->td_maxwin, READ_ONCE(window->max_window));

	if (sent)
		sender->flags |= IP_CT_TCP_FLAG_DATA_UNACKNOWLEDGED;
	all_acknowledged = settle_acknowledged(sender, receiver);
	all_acknowledged &= settle_acknowledged(receiver, sender);

	if (tcp->state == TCP_CONNTRACK_ESTABLISHED && (sent || acked)) {
		/* Conntrack believes a RST that follows its sender's last segment. */
		tcp->last_index = CT_INDEX_ACK;
		tcp->last_dir = dir;
		tcp->last_end = sender->td_end;
		tcp->retrans = 0;
		if (all_acknowledged)
			restore_timeout(ct);
	}
	spin_unlock(&ct->lock);
}

/* Before conntrack judges a packet of the peer, while this lease goes on. What it
 * then learns may narrow our limits, so our next packet must consult it.
 */
void gwnat_tcp_yield(struct gwnat_conn *conn, int dir)
{
	struct gwnat_tcp_window *window = &conn->leases[dir].window;

	gwnat_tcp_sync(conn, dir);
	WRITE_ONCE(window->ack_limit, READ_ONCE(window->ack) - 1);
}
