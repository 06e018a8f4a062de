/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_BATCH_H
#define _GWNAT_BATCH_H

#include "direct.h"

#define GWNAT_LANES 32

/**
 * struct gwnat_lane - the frames that wait for one transmit queue
 * @queue: where they go, or NULL; its device is held
 * @tail: the next pointer of the newest
 * @burst: the frames
 * @size: how many it takes
 * @room: how many more
 * @slow: how many of the frames met the rules
 */
struct gwnat_lane {
	struct netdev_queue *queue;
	struct sk_buff **tail;
	struct gwnat_burst burst;
	u8 size;
	u8 room;
	u8 slow;
};

/**
 * struct gwnat_batch - one CPU's frames that will share doorbells
 * @open: a frame has left in this receive softirq, and @closer is due
 * @taken: a bit for each of @lanes that has a queue
 * @lanes: a queue that finds its lane taken sends what waits there
 * @gw: the gateway
 * @closer: polled after the drivers, since modules have no hook for the end of a poll
 */
struct gwnat_batch {
	bool open;
	u32 taken;
	struct gwnat_lane lanes[GWNAT_LANES];
	struct gwnat_gateway *gw;
	struct napi_struct closer;
};

void __gwnat_batch_open(const struct gwnat_gateway *gw);
void __gwnat_batch_take_lane(const struct gwnat_gateway *gw, struct sk_buff *skb,
			     struct netdev_queue *queue, struct gwnat_load load);
void __gwnat_batch_send_lane(const struct gwnat_gateway *gw, struct gwnat_lane *lane);
void __gwnat_batch_flush(struct gwnat_batch *batch);

/* A device without a qdisc is a virtual one, and has no doorbell; a shaper forms its own batches. */
static __always_inline bool gwnat_batch_suits(const struct netdev_queue *queue)
{
	return rcu_dereference_bh(queue->qdisc)->flags & TCQ_F_CAN_BYPASS;
}

/* A device's queues get neighbouring lanes, and the next device's begin nine further on. */
static __always_inline u32 gwnat_lane_number(const struct sk_buff *skb,
					     const struct net_device *dev)
{
	return (skb_get_queue_mapping(skb) + 9 * (u32)dev->ifindex) % GWNAT_LANES;
}

static __always_inline void gwnat_lane_append(const struct gwnat_gateway *gw,
					      struct gwnat_lane *lane, struct sk_buff *skb,
					      struct gwnat_load load)
{
	gwnat_frame_cb(skb)->load = load;
	*lane->tail = skb;
	lane->tail = &skb->next;
	lane->burst.bytes += load.bytes;
	lane->burst.packets += load.packets;
	lane->slow += load.slow;
	if (unlikely(!--lane->room))
		__gwnat_batch_send_lane(gw, lane);
}

/* Sends a frame by the direct tier, now or when the polls are over. */
static __always_inline void gwnat_batch_send(const struct gwnat_gateway *gw, struct sk_buff *skb,
					     struct net_device *dev, struct netdev_queue *queue,
					     struct gwnat_load load)
{
	if (this_cpu_read(gw->batches->open)) {
		struct gwnat_lane *lane =
			this_cpu_ptr(gw->batches)->lanes + gwnat_lane_number(skb, dev);

		if (unlikely(lane->queue != queue))
			return __gwnat_batch_take_lane(gw, skb, queue, load);
		return gwnat_lane_append(gw, lane, skb, load);
	}
	if (in_serving_softirq() && gwnat_batch_suits(queue))
		__gwnat_batch_open(gw);
	gwnat_direct_send(gw, skb, dev, queue, load);
}

/* Comes before a forwarded packet leaves by any other way, or it would overtake the batch. */
static __always_inline void gwnat_batch_flush(const struct gwnat_gateway *gw)
{
	if (unlikely(this_cpu_read(gw->batches->taken)))
		__gwnat_batch_flush(this_cpu_ptr(gw->batches));
}

int gwnat_batches_init(struct gwnat_gateway *gw);
void gwnat_batches_start(struct gwnat_gateway *gw);
void gwnat_batches_stop(struct gwnat_gateway *gw);
void gwnat_batches_uninit(struct gwnat_gateway *gw);

#endif /* _GWNAT_BATCH_H */
