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

void __gwnat_batch_flush(struct gwnat_batch *batch)
{
	struct netdev_queue *queue = batch->queue;
	struct sk_buff *packets = batch->first;
	struct net_device *dev = queue->dev;

	/* Sending can bring a packet back to us. */
	batch->count = 0;
	gwnat_direct_send_list(batch->gw, packets, dev, queue);
	dev_put(dev);
}

bool __gwnat_batch_add(struct gwnat_batch *batch, struct sk_buff *skb, struct netdev_queue *queue)
{
	u8 size = READ_ONCE(batch_size);

	if (!batch->open) {
		batch->open = size > 1;
		if (batch->open)
			napi_schedule(&batch->closer);
		return false;
	}

	while (batch->count && batch->queue != queue)
		__gwnat_batch_flush(batch);
	skb_mark_not_on_list(skb);
	if (batch->count) {
		batch->last->next = skb;
	} else {
		dev_hold(skb->dev);
		batch->queue = queue;
		batch->first = skb;
	}
	batch->last = skb;
	if (++batch->count >= size)
		__gwnat_batch_flush(batch);
	return true;
}

static int close_batch(struct napi_struct *closer, int budget)
{
	struct gwnat_batch *batch = container_of(closer, struct gwnat_batch, closer);

	batch->open = false;
	if (batch->count) {
		rcu_read_lock();
		__gwnat_batch_flush(batch);
		rcu_read_unlock();
	}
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
