/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_BATCH_H
#define _GWNAT_BATCH_H

#include "direct.h"

#include <net/sch_generic.h>

/**
 * struct gwnat_batch - one CPU's packets that will share a doorbell
 * @open: a packet has left in this receive softirq, and @closer is due
 * @count: how many wait
 * @first: they are linked through their next pointers
 * @last: the newest
 * @queue: where they all go; its device is held
 * @gw: the gateway
 * @closer: polled after the drivers, since modules have no hook for the end of a poll
 */
struct gwnat_batch {
	bool open;
	u32 count;
	struct sk_buff *first;
	struct sk_buff *last;
	struct netdev_queue *queue;
	struct gwnat_gateway *gw;
	struct napi_struct closer;
};

bool __gwnat_batch_add(struct gwnat_batch *batch, struct sk_buff *skb, struct netdev_queue *queue);
void __gwnat_batch_flush(struct gwnat_batch *batch);

/* Takes a prepared packet unless it should leave at once. A device without a
 * qdisc is a virtual one, and has no doorbell; a shaper forms its own batches.
 */
static __always_inline bool gwnat_batch_add(const struct gwnat_gateway *gw, struct sk_buff *skb,
					    struct netdev_queue *queue)
{
	return (rcu_dereference_bh(queue->qdisc)->flags & TCQ_F_CAN_BYPASS) &&
	       (in_serving_softirq() || unlikely(this_cpu_read(gw->batches->open))) &&
	       __gwnat_batch_add(this_cpu_ptr(gw->batches), skb, queue);
}

/* Comes before a packet takes any other way, or it would overtake the batch. */
static __always_inline void gwnat_batch_flush(const struct gwnat_gateway *gw)
{
	if (unlikely(this_cpu_read(gw->batches->count)))
		__gwnat_batch_flush(this_cpu_ptr(gw->batches));
}

int gwnat_batches_init(struct gwnat_gateway *gw);
void gwnat_batches_start(struct gwnat_gateway *gw);
void gwnat_batches_stop(struct gwnat_gateway *gw);
void gwnat_batches_uninit(struct gwnat_gateway *gw);

#endif /* _GWNAT_BATCH_H */
