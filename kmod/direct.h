/* SPDX-License-Identifier: GPL-2.0 */
/* The direct tier: hands a plain Ethernet packet to the driver when
 * dev_queue_xmit() would have done nothing else with it. No tap or egress hook
 * may be waiting for it, and the qdisc must be empty and allow a bypass.
 * It is a header so that the packet path can inline it.
 */
#ifndef _GWNAT_DIRECT_H
#define _GWNAT_DIRECT_H

#include "gateway.h"

#include <net/neighbour.h>

#ifndef HAVE_DIRECT
#define GWNAT_DIRECT_BUILT false
#define gwnat_direct_suits(dev) false
#define gwnat_direct_prepare(skb, dev, neigh, simple) false
#define gwnat_direct_pick_queue(skb, dev) NULL
#define gwnat_direct_send(gw, skb, dev, queue) ((void)0)
#define gwnat_direct_send_list(gw, list, dev, queue) ((void)(list))
#else
#define GWNAT_DIRECT_BUILT true

#include "compat/direct.h"

#include <linux/if_arp.h>

static inline bool gwnat_direct_suits(const struct net_device *dev)
{
	return dev->type == ARPHRD_ETHER;
}

/**
 * struct gwnat_burst - packets on their way to one transmit queue
 * @unsent: those that the driver has not taken
 * @packets: how many it has
 * @bytes: their length
 * @lone: there is one, with no next pointer; a constant in each copy of the inlined code
 */
struct gwnat_burst {
	struct sk_buff *unsent;
	u32 packets;
	u32 bytes;
	bool lone;
};

/* Whether validate_xmit_skb() would leave the buffer as it is. */
static __always_inline bool needs_no_fixup(const struct sk_buff *skb, bool simple)
{
	if (unlikely(skb->encapsulation))
		return false;
	return simple || (!skb_is_nonlinear(skb) && (skb->ip_summed != CHECKSUM_PARTIAL ||
						     (skb->dev->features & NETIF_F_HW_CSUM)));
}

/* Such a device or hook may look at the packet's route. */
static __always_inline bool wants_route(const struct net_device *dev)
{
	return unlikely(!(dev->priv_flags & IFF_XMIT_DST_RELEASE)) ||
	       unlikely(compat_dev_has_egress_hook(dev));
}

/* The cached header also holds while the address is being confirmed. A stale
 * neighbour takes the general tier, which starts that.
 */
static __always_inline bool write_header(void *data, const struct neighbour *neigh)
{
	const struct hh_cache *cache = &neigh->hh;
	unsigned int seq;

	if (unlikely(!(READ_ONCE(neigh->nud_state) & (NUD_CONNECTED | NUD_DELAY | NUD_PROBE))))
		return false;
	/* Pairs with eth_header_cache(). */
	if (unlikely(smp_load_acquire(&cache->hh_len) != ETH_HLEN))
		return false;
	seq = raw_seqcount_begin(&cache->hh_lock.seqcount);
	memcpy(data - HH_DATA_MOD, cache->hh_data, HH_DATA_MOD);
	return likely(!read_seqretry(&cache->hh_lock, seq));
}

/* It picks the transmit queue, so a packet that we give up needs it back, or is reordered. */
static __always_inline u16 *saved_rx_queue(struct sk_buff *skb)
{
	return (u16 *)skb->cb;
}

static __always_inline struct netdev_queue *gwnat_direct_pick_queue(struct sk_buff *skb,
								    struct net_device *dev)
{
	u16 index = 0;

	*saved_rx_queue(skb) = skb_get_queue_mapping(skb);
	if (unlikely(dev->real_num_tx_queues != 1)) {
		compat_skb_note_sender(skb);
		index = dev->netdev_ops->ndo_select_queue ? compat_select_queue(dev, skb) :
							    netdev_pick_tx(dev, skb, NULL);
		index = netdev_cap_txqueue(dev, index);
	}
	skb_set_queue_mapping(skb, index);
	return netdev_get_tx_queue(dev, index);
}

/**
 * gwnat_direct_prepare() - make a packet ready for the driver, if it can go past dev_queue_xmit()
 * @skb: one untagged IP packet, without socket or secpath, with headroom
 * @dev: its device, which gwnat_direct_suits()
 * @neigh: its next hop
 * @simple: @skb is known to be linear, and its checksum whole
 *
 * Context: softirq.
 * Return: false leaves @skb fit for the general tier.
 */
static __always_inline bool gwnat_direct_prepare(struct sk_buff *skb, const struct net_device *dev,
						 const struct neighbour *neigh, bool simple)
{
	if (unlikely(!needs_no_fixup(skb, simple) || wants_route(dev) ||
		     !write_header(skb->data, neigh)))
		return false;
	__skb_push(skb, ETH_HLEN);
	skb_reset_mac_header(skb);
	compat_skb_turn_to_egress(skb);
	return true;
}

/* Under the queue's lock. False if the driver refuses the packet. */
static __always_inline bool hand_over(struct gwnat_burst *burst, struct net_device *dev,
				      struct netdev_queue *queue)
{
	struct sk_buff *skb = burst->unsent, *next = burst->lone ? NULL : skb->next;
	u32 len = skb->len;
	int status;

	if (!burst->lone)
		skb_mark_not_on_list(skb);
	status = netdev_start_xmit(skb, dev, queue, next && compat_queue_has_room(queue, len));
	if (unlikely(!dev_xmit_complete(status))) {
		skb->next = next;
		return false;
	}
	burst->unsent = next;
	burst->packets++;
	burst->bytes += len;
	return true;
}

static __always_inline void to_driver(struct gwnat_burst *burst, struct net_device *dev,
				      struct netdev_queue *queue)
{
	int cpu = smp_processor_id();

	if (unlikely(READ_ONCE(queue->xmit_lock_owner) == cpu ||
		     __this_cpu_read(compat_xmit_depth) > COMPAT_XMIT_DEPTH_LIMIT))
		return;

	HARD_TX_LOCK(dev, queue, cpu);
	__this_cpu_inc(compat_xmit_depth);
	do {
		if (unlikely(netif_xmit_frozen_or_stopped(queue) || !hand_over(burst, dev, queue)))
			break;
	} while (!burst->lone && burst->unsent);
	__this_cpu_dec(compat_xmit_depth);
	HARD_TX_UNLOCK(dev, queue);
}

static __always_inline bool is_deactivated(const struct Qdisc *qdisc)
{
	return test_bit(__QDISC_STATE_DEACTIVATED, &qdisc->state);
}

/* Both bypasses follow __dev_xmit_skb(). Running the qdisc is not open to
 * modules, so packets that were queued meanwhile are left to the softirq.
 */
static __always_inline void bypass_lockless(struct gwnat_burst *burst, struct net_device *dev,
					    struct netdev_queue *queue, struct Qdisc *qdisc)
{
	if (!nolock_qdisc_is_empty(qdisc) || !qdisc_run_begin(qdisc))
		return;
	if (nolock_qdisc_is_empty(qdisc) && !is_deactivated(qdisc))
		to_driver(burst, dev, queue);
	compat_lockless_count(qdisc, burst->bytes, burst->packets);
	if (!nolock_qdisc_is_empty(qdisc))
		__netif_schedule(qdisc);
	compat_qdisc_run_end(qdisc);
}

static __always_inline void bypass_locked(struct gwnat_burst *burst, struct net_device *dev,
					  struct netdev_queue *queue, struct Qdisc *qdisc)
{
	spin_lock(qdisc_lock(qdisc));
	if (unlikely(is_deactivated(qdisc) || compat_qdisc_has_backlog(qdisc) ||
		     !qdisc_run_begin(qdisc))) {
		spin_unlock(qdisc_lock(qdisc));
		return;
	}
	spin_unlock(qdisc_lock(qdisc));

	to_driver(burst, dev, queue);

	spin_lock(qdisc_lock(qdisc));
	_bstats_update(&qdisc->bstats, burst->bytes, burst->packets);
	compat_qdisc_run_end(qdisc);
	if (unlikely(qdisc_qlen(qdisc)))
		__netif_schedule(qdisc);
	spin_unlock(qdisc_lock(qdisc));
}

static __always_inline void transmit(struct gwnat_burst *burst, struct net_device *dev,
				     struct netdev_queue *queue)
{
	struct Qdisc *qdisc;

	if (unlikely(!(dev->flags & IFF_UP)) || unlikely(dev_nit_active(dev)))
		return;
	qdisc = rcu_dereference_bh(queue->qdisc);
	if (!qdisc->enqueue)
		return to_driver(burst, dev, queue);
	if (unlikely(!(qdisc->flags & TCQ_F_CAN_BYPASS) || rcu_access_pointer(qdisc->stab)))
		return;
	if (qdisc->flags & TCQ_F_NOLOCK)
		return bypass_lockless(burst, dev, queue, qdisc);
	bypass_locked(burst, dev, queue, qdisc);
}

/* What is left of the general tier for a packet that has its link header. */
static inline void enqueue(const struct gwnat_gateway *gw, struct sk_buff *skb)
{
	gwnat_count(gw, GWNAT_SENT_GENERAL);
	skb_set_queue_mapping(skb, *saved_rx_queue(skb));
	memset(skb->cb, 0, sizeof(skb->cb));
	dev_queue_xmit(skb);
}

/* Sends a packet that was prepared just now. */
static __always_inline void gwnat_direct_send(const struct gwnat_gateway *gw, struct sk_buff *skb,
					      struct net_device *dev, struct netdev_queue *queue)
{
	struct gwnat_burst burst = { .unsent = skb, .lone = true };

	transmit(&burst, dev, queue);
	if (likely(burst.packets))
		gwnat_count(gw, GWNAT_SENT_DIRECT);
	else
		enqueue(gw, skb);
}

/* Sends packets that were prepared earlier, so the device may have changed since. */
static inline void gwnat_direct_send_list(const struct gwnat_gateway *gw, struct sk_buff *list,
					  struct net_device *dev, struct netdev_queue *queue)
{
	struct gwnat_burst burst = { .unsent = list };

	if (likely(!wants_route(dev) && skb_get_queue_mapping(list) < dev->real_num_tx_queues))
		transmit(&burst, dev, queue);
	this_cpu_add(gw->stats->count[GWNAT_SENT_DIRECT], burst.packets);
	while (burst.unsent) {
		struct sk_buff *skb = burst.unsent;

		burst.unsent = skb->next;
		skb_mark_not_on_list(skb);
		enqueue(gw, skb);
	}
}
#endif /* HAVE_DIRECT */

#endif /* _GWNAT_DIRECT_H */
