/* SPDX-License-Identifier: GPL-2.0 */
/* The direct tier: hands an Ethernet frame to the driver when dev_queue_xmit()
 * would have done nothing else with it. No tap or egress hook may be waiting
 * for it, and the qdisc must be empty and allow a bypass.
 * It is a header so that the packet path can inline it.
 */
#ifndef _GWNAT_DIRECT_H
#define _GWNAT_DIRECT_H

#include "enqueue.h"

#include <linux/if_arp.h>
#include <net/sch_generic.h>

/**
 * struct gwnat_burst - frames on their way to one transmit queue
 * @unsent: those that the driver has not taken
 * @bytes: the sum of their loads; after a try, of those that it has taken
 * @packets: likewise
 */
struct gwnat_burst {
	struct sk_buff *unsent;
	u32 bytes;
	u32 packets;
};

#ifndef HAVE_DIRECT
#define GWNAT_DIRECT_BUILT false
#define gwnat_direct_suits(dev) false
#define gwnat_direct_wants_route(dev) true
#define gwnat_direct_pick_queue(skb, dev) netdev_get_tx_queue(dev, 0)
#define gwnat_direct_send(gw, skb, dev, queue, load) ((void)0)
#define gwnat_direct_send_burst(burst, queue) ((void)0)
#else
#define GWNAT_DIRECT_BUILT true

#include "compat/direct.h"

static inline bool gwnat_direct_suits(const struct net_device *dev)
{
	return dev->type == ARPHRD_ETHER;
}

/* Such a device or hook may look at the packet's route. */
static __always_inline bool gwnat_direct_wants_route(const struct net_device *dev)
{
	return unlikely(!(dev->priv_flags & IFF_XMIT_DST_RELEASE)) ||
	       unlikely(compat_dev_has_egress_hook(dev));
}

/* What netdev_pick_tx() would answer in the usual cases, for a quarter of its cost. Any other
 * case gives a queue that does not exist.
 */
static __always_inline u32 usual_queue(const struct sk_buff *skb, const struct net_device *dev)
{
	if (unlikely(dev->netdev_ops->ndo_select_queue))
		return U32_MAX;
	if (compat_dev_has_xps(dev))
		return compat_xps_sole_queue(dev, skb);
	if (unlikely(dev->num_tc))
		return U32_MAX;
	if (skb_rx_queue_recorded(skb))
		return skb_get_rx_queue(skb);
	return likely(skb->l4_hash) ? reciprocal_scale(skb->hash, dev->real_num_tx_queues) :
				      U32_MAX;
}

static __always_inline struct netdev_queue *gwnat_direct_pick_queue(struct sk_buff *skb,
								    struct net_device *dev)
{
	u32 index = 0;

	compat_skb_turn_to_egress(skb);
	gwnat_frame_cb(skb)->rx_queue = skb_get_queue_mapping(skb);
	if (dev->real_num_tx_queues != 1) {
		index = usual_queue(skb, dev);
		if (unlikely(index >= dev->real_num_tx_queues))
			index = netdev_cap_txqueue(dev, compat_select_queue(dev, skb));
	}
	skb_set_queue_mapping(skb, index);
	return netdev_get_tx_queue(dev, index);
}

/* Under the queue's lock. False if the driver refuses the frame. Here and below, @lone is a
 * constant, and says that there is one frame, with no next pointer.
 */
static __always_inline bool hand_over(struct gwnat_burst *burst, struct net_device *dev,
				      struct netdev_queue *queue, bool lone)
{
	struct sk_buff *skb = burst->unsent, *next = lone ? NULL : skb->next;
	bool more = next && compat_queue_has_room(queue, gwnat_frame_cb(skb)->load.bytes);

	if (!lone)
		skb_mark_not_on_list(skb);
	if (unlikely(!dev_xmit_complete(netdev_start_xmit(skb, dev, queue, more)))) {
		skb->next = next;
		return false;
	}
	burst->unsent = next;
	return true;
}

static __always_inline void to_driver(struct gwnat_burst *burst, struct net_device *dev,
				      struct netdev_queue *queue, bool lone)
{
	int cpu = smp_processor_id();

	if (unlikely(READ_ONCE(queue->xmit_lock_owner) == cpu ||
		     __this_cpu_read(compat_xmit_depth) > COMPAT_XMIT_DEPTH_LIMIT))
		return;

	HARD_TX_LOCK(dev, queue, cpu);
	__this_cpu_inc(compat_xmit_depth);
	do {
		if (unlikely(netif_xmit_frozen_or_stopped(queue) ||
			     !hand_over(burst, dev, queue, lone)))
			break;
	} while (!lone && burst->unsent);
	__this_cpu_dec(compat_xmit_depth);
	HARD_TX_UNLOCK(dev, queue);
}

/* The qdisc will count the unsent frames itself. Returns whether any other is left to count. */
static __always_inline bool discount_unsent(struct gwnat_burst *burst, bool lone)
{
	if (lone)
		return likely(!burst->unsent);
	for (struct sk_buff *skb = burst->unsent; unlikely(skb); skb = skb->next) {
		burst->bytes -= gwnat_frame_cb(skb)->load.bytes;
		burst->packets -= gwnat_frame_cb(skb)->load.packets;
	}
	return true;
}

static __always_inline bool is_deactivated(const struct Qdisc *qdisc)
{
	return test_bit(__QDISC_STATE_DEACTIVATED, &qdisc->state);
}

/* Both bypasses follow __dev_xmit_skb(). Running the qdisc is not open to
 * modules, so packets that were queued meanwhile are left to the softirq.
 */
static __always_inline void bypass_lockless(struct gwnat_burst *burst, struct net_device *dev,
					    struct netdev_queue *queue, struct Qdisc *qdisc,
					    bool lone)
{
	if (!nolock_qdisc_is_empty(qdisc) || !qdisc_run_begin(qdisc))
		return;
	if (nolock_qdisc_is_empty(qdisc) && !is_deactivated(qdisc))
		to_driver(burst, dev, queue, lone);
	if (discount_unsent(burst, lone))
		compat_lockless_count(qdisc, burst->bytes, burst->packets);
	if (!nolock_qdisc_is_empty(qdisc))
		__netif_schedule(qdisc);
	compat_qdisc_run_end(qdisc);
}

static __always_inline void bypass_locked(struct gwnat_burst *burst, struct net_device *dev,
					  struct netdev_queue *queue, struct Qdisc *qdisc,
					  bool lone)
{
	spin_lock(qdisc_lock(qdisc));
	if (unlikely(is_deactivated(qdisc) || compat_qdisc_has_backlog(qdisc) ||
		     !qdisc_run_begin(qdisc))) {
		spin_unlock(qdisc_lock(qdisc));
		return;
	}
	spin_unlock(qdisc_lock(qdisc));

	to_driver(burst, dev, queue, lone);

	spin_lock(qdisc_lock(qdisc));
	if (discount_unsent(burst, lone))
		_bstats_update(&qdisc->bstats, burst->bytes, burst->packets);
	compat_qdisc_run_end(qdisc);
	if (unlikely(qdisc_qlen(qdisc)))
		__netif_schedule(qdisc);
	spin_unlock(qdisc_lock(qdisc));
}

static __always_inline void transmit(struct gwnat_burst *burst, struct net_device *dev,
				     struct netdev_queue *queue, bool lone)
{
	struct Qdisc *qdisc;

	if (unlikely(!(dev->flags & IFF_UP)) || unlikely(dev_nit_active(dev)))
		return;
	qdisc = rcu_dereference_bh(queue->qdisc);
	if (!qdisc->enqueue)
		return to_driver(burst, dev, queue, lone);
	if (unlikely(!(qdisc->flags & TCQ_F_CAN_BYPASS) || rcu_access_pointer(qdisc->stab)))
		return;
	if (qdisc->flags & TCQ_F_NOLOCK)
		return bypass_lockless(burst, dev, queue, qdisc, lone);
	bypass_locked(burst, dev, queue, qdisc, lone);
}

/* Sends a frame that was checked just now. */
static __always_inline void gwnat_direct_send(const struct gwnat_gateway *gw, struct sk_buff *skb,
					      struct net_device *dev, struct netdev_queue *queue,
					      struct gwnat_load load)
{
	struct gwnat_burst burst = { .unsent = skb, .bytes = load.bytes, .packets = load.packets };

	transmit(&burst, dev, queue, true);
	if (likely(!burst.unsent))
		gwnat_count(gw, load.slow ? GWNAT_SLOW_SENT_DIRECT : GWNAT_SENT_DIRECT);
	else
		gwnat_enqueue_picked(gw, skb, load.slow);
}

/* Tries to send frames that were checked earlier, so the device may have changed since. */
static __always_inline void gwnat_direct_send_burst(struct gwnat_burst *burst,
						    struct netdev_queue *queue)
{
	struct net_device *dev = queue->dev;

	if (likely(!gwnat_direct_wants_route(dev) &&
		   skb_get_queue_mapping(burst->unsent) < dev->real_num_tx_queues))
		transmit(burst, dev, queue, false);
}
#endif /* HAVE_DIRECT */

#endif /* _GWNAT_DIRECT_H */
