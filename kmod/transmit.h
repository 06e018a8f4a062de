/* SPDX-License-Identifier: GPL-2.0 */
/* Sends a packet that is ready for the neighbour layer, by the best tier that is open to it. */
#ifndef _GWNAT_TRANSMIT_H
#define _GWNAT_TRANSMIT_H

#include "batch.h"
#include "offload.h"
#include "path.h"
#include "stacked_tx.h"

static inline enum gwnat_tier gwnat_tier_of(const struct gwnat_gateway *gw,
					    const struct net_device *dev)
{
	if (!READ_ONCE(gw->settings.direct) || !gwnat_direct_suits(dev))
		return GWNAT_TIER_GENERAL;
	return gwnat_is_stacked(dev) ? GWNAT_TIER_STACKED : GWNAT_TIER_DIRECT;
}

/* An address also holds while it is being confirmed. A stale neighbour takes the general tier,
 * which starts that.
 */
static __always_inline bool gwnat_neigh_is_usable(const struct neighbour *neigh)
{
	return READ_ONCE(neigh->nud_state) & (NUD_CONNECTED | NUD_DELAY | NUD_PROBE);
}

/* Writes in front of @data. */
static __always_inline bool gwnat_write_cached_header(void *data, const struct neighbour *neigh)
{
	const struct hh_cache *cache = &neigh->hh;
	unsigned int seq;

	/* Pairs with eth_header_cache(). */
	if (unlikely(!gwnat_neigh_is_usable(neigh)) ||
	    unlikely(smp_load_acquire(&cache->hh_len) != ETH_HLEN))
		return false;
	seq = raw_seqcount_begin(&cache->hh_lock.seqcount);
	memcpy(data - HH_DATA_MOD, cache->hh_data, HH_DATA_MOD);
	return likely(!read_seqretry(&cache->hh_lock, seq));
}

static __always_inline void gwnat_push_header(struct sk_buff *skb)
{
	__skb_push(skb, ETH_HLEN);
	skb_reset_mac_header(skb);
}

/* Each takes an untagged IP packet with headroom, and without socket, route or secpath. It runs
 * in a softirq, and returns NF_STOLEN.
 */
typedef unsigned int gwnat_transmit_fn(const struct gwnat_gateway *gw, struct sk_buff *skb,
				       const struct gwnat_verdict *verdict);
gwnat_transmit_fn gwnat_transmit, gwnat_transmit_general, gwnat_transmit_tso,
	__gwnat_transmit_packet;

void gwnat_leave_to_device(const struct gwnat_gateway *gw, struct sk_buff *skb,
			   struct dst_entry *dst, bool slow);
bool gwnat_transmit_slow(const struct gwnat_gateway *gw, struct sk_buff *skb,
			 const struct neighbour *neigh);

/* The same for a GWNAT_BUFFER_PACKET. What goes straight to a card is inlined. */
static __always_inline unsigned int gwnat_transmit_packet(const struct gwnat_gateway *gw,
							  struct sk_buff *skb,
							  const struct gwnat_verdict *verdict)
{
	struct net_device *dev = verdict->neigh->dev;

	if (unlikely(verdict->tier != GWNAT_TIER_DIRECT))
		return verdict->tier == GWNAT_TIER_GENERAL ?
			       gwnat_transmit_general(gw, skb, verdict) :
			       __gwnat_transmit_packet(gw, skb, verdict);
	if (unlikely(skb->encapsulation) || gwnat_direct_wants_route(dev) ||
	    unlikely(!gwnat_write_cached_header(skb->data, verdict->neigh)))
		return __gwnat_transmit_packet(gw, skb, verdict);
	skb->dev = dev;
	gwnat_push_header(skb);

	/* From here on they live across calls. This lets GCC give them new registers. */
	OPTIMIZER_HIDE_VAR(skb);
	OPTIMIZER_HIDE_VAR(dev);
	if (likely(gwnat_device_takes(skb, dev, GWNAT_BUFFER_PACKET)))
		gwnat_batch_send(gw, skb, dev, gwnat_direct_pick_queue(skb, dev),
				 (struct gwnat_load){ .bytes = skb->len, .packets = 1 });
	else
		gwnat_leave_to_device(gw, skb, NULL, false);
	return NF_STOLEN;
}

#endif /* _GWNAT_TRANSMIT_H */
