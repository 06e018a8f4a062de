/* SPDX-License-Identifier: GPL-2.0 */
/* What the ingress hook tells the learn hook of a packet that meets the rules. */
#ifndef _GWNAT_NOTE_H
#define _GWNAT_NOTE_H

#include "ip.h"

#include <linux/hash.h>

/* Records the state by which the stack judges a packet, beyond the packet itself. */
static inline void gwnat_sample_state(struct gwnat_verdict *state, const struct gwnat_gateway *gw,
				      const struct gwnat_conn *conn, u32 generation)
{
	state->generation = generation;
	state->route_generation = gwnat_ip(gwnat_conn_is_ipv6(conn), route_generation, gw->net);
	state->ct_mark = READ_ONCE(conn->ct->mark);
	state->ct_status = gwnat_conn_status(conn);
}

/* Tells a packet from the others of its flow, as long as that state lasts. Never 0. */
static inline u32 gwnat_note_tag(const struct sk_buff *skb, const struct gwnat_verdict *state)
{
	u32 mixed = __hash_32(state->generation + state->route_generation) + state->ct_status;

	mixed = hash_32(__hash_32(mixed) + state->ct_mark, GWNAT_NOTE_TAG_BITS);
	return (((unsigned long)skb >> 6 ^ mixed) & GENMASK(GWNAT_NOTE_TAG_BITS - 1, 0)) | 1;
}

#endif /* _GWNAT_NOTE_H */
