/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_TCP_H
#define _GWNAT_TCP_H

#include "compat/compat.h"

#include <net/tcp.h>

struct gwnat_conn;

/**
 * struct gwnat_tcp_window - what conntrack would know of one sender
 * @end: the highest sequence number that it has sent
 * @ack: the highest that it has acknowledged
 * @edge: the highest that it has allowed its peer to send
 * @max_window: the largest window that it has offered
 * @end_limit: the peer's @edge when we last looked
 * @ack_limit: the peer's @end when we last looked
 *
 * The limits only rise, so old copies are safe. They spare most packets a look
 * at the other direction's cache line.
 */
struct gwnat_tcp_window {
	u32 end;
	u32 ack;
	u32 edge;
	u32 max_window;
	u32 end_limit;
	u32 ack_limit;
};

static __always_inline bool gwnat_tcp_is_plain_ack(const struct tcphdr *th)
{
	const __be32 telling = TCP_FLAG_SYN | TCP_FLAG_FIN | TCP_FLAG_RST | TCP_FLAG_ACK;

	return (tcp_flag_word(th) & telling) == TCP_FLAG_ACK;
}

/* No options, or the usual timestamp alone. */
static __always_inline bool gwnat_tcp_has_no_sack(const struct tcphdr *th)
{
	const __be32 timestamp = htonl(TCPOPT_NOP << 24 | TCPOPT_NOP << 16 | TCPOPT_TIMESTAMP << 8 |
				       TCPOLEN_TIMESTAMP);

	if (th->doff * 4 == sizeof(*th) + TCPOLEN_TSTAMP_ALIGNED)
		return get_unaligned((const __be32 *)(th + 1)) == timestamp;
	return th->doff * 4 == sizeof(*th);
}

static __always_inline void gwnat_tcp_offer(struct gwnat_tcp_window *window, u32 ack, u32 size)
{
	/* A closed window may be probed with one byte. */
	u32 edge = ack + (size ?: 1);

	if (after(edge, window->edge))
		WRITE_ONCE(window->edge, edge);
	if (unlikely(size > window->max_window))
		WRITE_ONCE(window->max_window, size);
}

/* Tracks a segment that is in order and within the known limits; refuses any other. */
static __always_inline bool gwnat_tcp_track_in_order(struct gwnat_tcp_window *window, u8 scale,
						     const struct tcphdr *th, u32 payload)
{
	u32 seq = ntohl(th->seq), end = seq + payload;
	u32 ack = ntohl(th->ack_seq);
	s32 margins = (seq - window->end) | (window->end_limit - end) | (ack - window->ack) |
		      (window->ack_limit - ack);

	if (unlikely(margins < 0 || !gwnat_tcp_has_no_sack(th)))
		return false;
	WRITE_ONCE(window->end, end);
	WRITE_ONCE(window->ack, ack);
	gwnat_tcp_offer(window, ack, (u32)ntohs(th->window) << scale);
	return true;
}

bool gwnat_tcp_track(struct gwnat_conn *conn, int dir, const struct tcphdr *th, u32 payload);
bool gwnat_tcp_take_over(struct gwnat_conn *conn, int dir);
void gwnat_tcp_sync(struct gwnat_conn *conn, int dir);
void gwnat_tcp_yield(struct gwnat_conn *conn, int dir);

#endif /* _GWNAT_TCP_H */
