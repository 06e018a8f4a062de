// SPDX-License-Identifier: GPL-2.0
/* Keeps conntrack's TCP tracking in step across a lease.
 *
 * Left behind, conntrack would call the next packet that it sees invalid.
 * Loosened, it would let a forged RST or FIN close the entry. So a lease admits
 * only what tcp_in_window() would, follows the same numbers, and writes them
 * back before conntrack sees another packet.
 */
#include "tcp.h"

#include <net/netfilter/nf_conntrack_l4proto.h>
#include <net/netfilter/nf_conntrack_timeout.h>

/* Private to nf_conntrack_proto_tcp.c: TCP_ACK_SET. */
#define CT_INDEX_ACK 3

static bool is_tracked(const struct ip_ct_tcp_state *sender, const struct ip_ct_tcp_state *receiver)
{
	return sender->td_maxwin && receiver->td_maxwin &&
	       (sender->flags & IP_CT_TCP_FLAG_MAXACK_SET) &&
	       !before(sender->td_maxack,
		       gwnat_tcp_oldest_ack(receiver->td_end, sender->td_maxwin));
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
		(gwnat_tcp_is_liberal(ct) || is_tracked(sender, receiver));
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

/* As a segment would. Returns the entry's time. */
u32 gwnat_tcp_refresh(struct gwnat_conn *conn)
{
	struct nf_conn *ct = conn->ct;

	spin_lock(&ct->lock);
	if (ct->proto.tcp.state == TCP_CONNTRACK_ESTABLISHED)
		restore_timeout(ct);
	spin_unlock(&ct->lock);
	return nf_ct_expires(ct);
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
