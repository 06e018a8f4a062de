/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_TCP_H
#define _GWNAT_TCP_H

#include "conn.h"

#include <net/tcp.h>

/* MAXACKWINCONST, which is private to nf_conntrack_proto_tcp.c. */
#define GWNAT_CT_ACK_LAG_MIN 66000U

/* Sequence numbers compare only within 2 GiB, so conntrack's may not fall that far behind.
 * It is told of both directions whenever a sender enters another 256 MiB, which leaves room for
 * the largest window.
 */
#define GWNAT_TCP_SYNC_SHIFT 28

static __always_inline bool gwnat_tcp_is_plain_ack(const struct tcphdr *th)
{
	const __be32 telling = TCP_FLAG_SYN | TCP_FLAG_FIN | TCP_FLAG_RST | TCP_FLAG_ACK;

	return (tcp_flag_word(th) & telling) == TCP_FLAG_ACK;
}

/* One shift, where the bit field takes two. */
static __always_inline u32 gwnat_tcp_hlen(const struct tcphdr *th)
{
	return (*(const u8 *)&tcp_flag_word(th) & 0xf0) >> 2;
}

/* No options, or the usual timestamp alone. */
static __always_inline bool gwnat_tcp_has_no_sack(const struct tcphdr *th)
{
	const __be32 timestamp = htonl(TCPOPT_NOP << 24 | TCPOPT_NOP << 16 | TCPOPT_TIMESTAMP << 8 |
				       TCPOLEN_TIMESTAMP);

	return gwnat_tcp_hlen(th) == sizeof(*th) ||
	       (gwnat_tcp_hlen(th) == sizeof(*th) + TCPOLEN_TSTAMP_ALIGNED &&
		get_unaligned((const __be32 *)(th + 1)) == timestamp);
}

static __always_inline bool gwnat_tcp_sync_is_due(const struct gwnat_tcp_window *window, u32 end)
{
	return (end ^ window->end) >> GWNAT_TCP_SYNC_SHIFT;
}

static __always_inline void gwnat_tcp_offer(struct gwnat_tcp_window *window, u32 ack, u32 size)
{
	/* A closed window may be probed with one byte. */
	u32 edge = ack + size + !size;

	if (after(edge, window->edge))
		WRITE_ONCE(window->edge, edge);
	if (unlikely(size > window->max_window))
		WRITE_ONCE(window->max_window, size);
}

/* Takes the limits from the peer's lease, if that clearly admits a segment. */
static __always_inline bool gwnat_tcp_raise_limits(struct gwnat_tcp_window *window,
						   const struct gwnat_tcp_window *peer, u32 end,
						   u32 ack)
{
	u32 peer_edge = READ_ONCE(peer->edge), peer_end = READ_ONCE(peer->end);

	if (unlikely(after(end, peer_edge)) || unlikely(peer_end - ack > GWNAT_CT_ACK_LAG_MIN))
		return false;
	window->end_limit = peer_edge;
	window->ack_limit = peer_end;
	return true;
}

/* As for a connection that was picked up in mid-stream, its scale unknown. */
static inline bool gwnat_tcp_is_liberal(const struct nf_conn *ct)
{
	const struct ip_ct_tcp_state *seen = ct->proto.tcp.seen;

	return READ_ONCE(seen[0].flags) & READ_ONCE(seen[1].flags) & IP_CT_TCP_FLAG_BE_LIBERAL;
}

/* Conntrack ignores a sender whose acknowledgements lag further behind its peer. */
static inline u32 gwnat_tcp_oldest_ack(u32 peer_end, u32 max_window)
{
	return peer_end - max(max_window, GWNAT_CT_ACK_LAG_MIN);
}

bool gwnat_tcp_take_over(struct gwnat_conn *conn, int dir);
u32 gwnat_tcp_refresh(struct gwnat_conn *conn);
void gwnat_tcp_sync(struct gwnat_conn *conn, int dir);
void gwnat_tcp_yield(struct gwnat_conn *conn, int dir);

#endif /* _GWNAT_TCP_H */
