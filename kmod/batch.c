// SPDX-License-Identifier: GPL-2.0
/* Hands the driver a poll's packets together, so that it rings its doorbell
 * once. The first packet never waits: it may be the only one.
 */
#include "batch.h"

#include <linux/etherdevice.h>
#include <linux/moduleparam.h>

static u8 batch_size __read_mostly = 16;
module_param_named(batch, batch_size, byte, 0644);
MODULE_PARM_DESC(batch, "The most packets that share a doorbell (default 16; 1 turns it off)");

static void empty(struct gwnat_lane *lane, struct netdev_queue *queue)
{
	*lane = (struct gwnat_lane){
		.queue = queue,
		.tail = &lane->burst.unsent,
		.room = max_t(u8, READ_ONCE(batch_size), 1),
	};
	lane->size = lane->room;
}

/* Leaves the lane to @heir first, for sending can bring a packet back to us. */
static noinline void send_lane(const struct gwnat_gateway *gw, struct gwnat_lane *lane,
			       struct netdev_queue *heir)
{
	u32 slow = lane->slow, fast = lane->size - lane->room - slow;
	struct netdev_queue *queue = lane->queue;
	struct gwnat_burst burst;

	*lane->tail = NULL;
	burst = lane->burst;
	empty(lane, heir);
	if (!burst.unsent)
		return;

	gwnat_direct_send_burst(&burst, queue);
	while (unlikely(burst.unsent)) {
		struct sk_buff *skb = burst.unsent;
		bool was_slow = gwnat_frame_cb(skb)->load.slow;

		burst.unsent = skb->next;
		skb_mark_not_on_list(skb);
		slow -= was_slow;
		fast -= !was_slow;
		gwnat_enqueue_picked(gw, skb, was_slow);
	}
	this_cpu_add(gw->stats->count[GWNAT_SENT_DIRECT], fast);
	this_cpu_add(gw->stats->count[GWNAT_SLOW_SENT_DIRECT], slow);
}

static void release_lane(struct gwnat_batch *batch, u32 number)
{
	struct gwnat_lane *lane = &batch->lanes[number];
	struct net_device *dev = lane->queue->dev;

	batch->taken &= ~BIT(number);
	send_lane(batch->gw, lane, NULL);
	dev_put(dev);
}

void __gwnat_batch_flush(struct gwnat_batch *batch)
{
	while (batch->taken)
		release_lane(batch, __ffs(batch->taken));
}

void __gwnat_batch_send_lane(const struct gwnat_gateway *gw, struct gwnat_lane *lane)
{
	send_lane(gw, lane, lane->queue);
}

/* For a frame whose queue has no lane. */
void __gwnat_batch_take_lane(const struct gwnat_gateway *gw, struct sk_buff *skb,
			     struct netdev_queue *queue, struct gwnat_load load)
{
	struct gwnat_batch *batch = this_cpu_ptr(gw->batches);
	u32 number = gwnat_lane_number(skb, skb->dev);

	if (!gwnat_batch_suits(queue))
		return gwnat_direct_send(gw, skb, skb->dev, queue, load);
	while (batch->taken & BIT(number))
		release_lane(batch, number);
	dev_hold(skb->dev);
	batch->taken |= BIT(number);
	empty(&batch->lanes[number], queue);
	gwnat_lane_append(gw, &batch->lanes[number], skb, load);
}

void __gwnat_batch_open(const struct gwnat_gateway *gw)
{
	struct gwnat_batch *batch = this_cpu_ptr(gw->batches);

	batch->open = READ_ONCE(batch_size) > 1;
	if (batch->open)
		napi_schedule(&batch->closer);
}

static int close_batch(struct napi_struct *closer, int budget)
{
	struct gwnat_batch *batch = container_of(closer, struct gwnat_batch, closer);

	rcu_read_lock();
	__gwnat_batch_flush(batch);
	rcu_read_unlock();
	batch->open = false;
	napi_complete(closer);
	return 0;
}

int gwnat_batches_init(struct gwnat_gateway *gw)
{
	int cpu;

	gw->batches = alloc_percpu(struct gwnat_batch);
	if (!gw->batches)
		return -ENOMEM;
	gw->closers_dev = alloc_etherdev(0);
	if (!gw->closers_dev) {
		free_percpu(gw->batches);
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu) {
		struct gwnat_batch *batch = per_cpu_ptr(gw->batches, cpu);

		batch->gw = gw;
		set_bit(NAPI_STATE_NO_BUSY_POLL, &batch->closer.state);
		netif_napi_add(gw->closers_dev, &batch->closer, close_batch);
	}
	return 0;
}

void gwnat_batches_start(struct gwnat_gateway *gw)
{
	int cpu;

	for_each_possible_cpu(cpu)
		napi_enable(&per_cpu_ptr(gw->batches, cpu)->closer);
}

/* Waits until every batch is sent. No packet is fast any more. */
void gwnat_batches_stop(struct gwnat_gateway *gw)
{
	int cpu;

	for_each_possible_cpu(cpu)
		napi_disable(&per_cpu_ptr(gw->batches, cpu)->closer);
}

void gwnat_batches_uninit(struct gwnat_gateway *gw)
{
	int cpu;

	/* One grace period for all, where free_netdev() would wait for one each. */
	for_each_possible_cpu(cpu)
		__netif_napi_del(&per_cpu_ptr(gw->batches, cpu)->closer);
	synchronize_net();
	free_netdev(gw->closers_dev);
	free_percpu(gw->batches);
}
