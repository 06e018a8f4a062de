/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_ENQUEUE_H
#define _GWNAT_ENQUEUE_H

#include "gateway.h"

/**
 * struct gwnat_load - what one buffer adds to the statistics
 * @bytes: on the wire, where each segment has its own headers
 * @packets: its segments
 * @slow: it met the rules, and so counts for neither tier
 */
struct gwnat_load {
	u32 bytes;
	u16 packets;
	u16 slow;
};

/**
 * struct gwnat_frame_cb - a frame's control block, for when the driver does not take it
 * @load: set only in a batch
 * @rx_queue: picks the transmit queue, so the frame needs it back, or is reordered
 * @vlan_index: of a tagged frame, the device that has counted it as sent
 */
struct gwnat_frame_cb {
	struct gwnat_load load;
	u16 rx_queue;
	int vlan_index;
};

/* It lies at the end. hv_netvsc, for one, keeps its choice of queue at the start, and writes
 * 32 bytes there even for a frame that it then refuses.
 */
static __always_inline struct gwnat_frame_cb *gwnat_frame_cb(struct sk_buff *skb)
{
	BUILD_BUG_ON(sizeof(skb->cb) - sizeof(struct gwnat_frame_cb) < 32);
	return (void *)skb->cb + sizeof(skb->cb) - sizeof(struct gwnat_frame_cb);
}

/* In halves, for GCC clears the whole with a slow string instruction. */
static __always_inline void gwnat_clear_cb(struct sk_buff *skb)
{
	memset(skb->cb, 0, sizeof(skb->cb) / 2);
	memset(skb->cb + sizeof(skb->cb) / 2, 0, sizeof(skb->cb) / 2);
}

void gwnat_enqueue(const struct gwnat_gateway *gw, struct sk_buff *skb, bool slow);

/* The same for a frame whose transmit queue we had picked. */
static inline void gwnat_enqueue_picked(const struct gwnat_gateway *gw, struct sk_buff *skb,
					bool slow)
{
	skb_set_queue_mapping(skb, gwnat_frame_cb(skb)->rx_queue);
	gwnat_enqueue(gw, skb, slow);
}

#endif /* _GWNAT_ENQUEUE_H */
