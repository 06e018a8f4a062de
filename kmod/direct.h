/* SPDX-License-Identifier: GPL-2.0 */
/* The direct tier: hands a plain Ethernet packet to the driver when
 * dev_queue_xmit() would have done nothing else with it. No tap or egress hook
 * may be waiting for it, and the qdisc must be empty and allow a bypass.
 * It is a header so that the packet path can inline it.
 */
#ifndef _GWNAT_DIRECT_H
#define _GWNAT_DIRECT_H

#include "compat/compat.h"

#include <net/neighbour.h>

#ifndef HAVE_DIRECT
#define GWNAT_DIRECT_BUILT false
#define gwnat_direct_suits(dev) false
#define gwnat_direct_send(skb, dev, neigh) false
#else
#define GWNAT_DIRECT_BUILT true

#include "compat/direct.h"

#include <linux/if_arp.h>

static inline bool gwnat_direct_suits(const struct net_device *dev)
{
	return dev->type == ARPHRD_ETHER;
}

/* Whether validate_xmit_skb() would leave the buffer as it is. */
static __always_inline bool needs_no_fixup(const struct sk_buff *skb, const struct net_device *dev)
{
	if (unlikely(skb_is_nonlinear(skb) || skb->encapsulation))
		return false;
	return likely(skb->ip_summed != CHECKSUM_PARTIAL) || (dev->features & NETIF_F_HW_CSUM);
}

static __always_inline bool device_is_plain(struct net_device *dev)
{
	return likely(dev->flags & IFF_UP) && likely(dev->priv_flags & IFF_XMIT_DST_RELEASE) &&
	       likely(!compat_dev_has_egress_hook(dev)) && likely(!dev_nit_active(dev));
}

/* The cached header also holds while the address is being confirmed. A stale
 * neighbour takes the general tier, which starts that.
 */
static __always_inline bool write_header(struct sk_buff *skb, const struct neighbour *neigh)
{
	const struct hh_cache *cache = &neigh->hh;
	unsigned int seq;

	if (unlikely(!(READ_ONCE(neigh->nud_state) & (NUD_CONNECTED | NUD_DELAY | NUD_PROBE))))
		return false;
	/* Pairs with eth_header_cache(). */
	if (unlikely(smp_load_acquire(&cache->hh_len) != ETH_HLEN))
		return false;
	do {
		seq = read_seqbegin(&cache->hh_lock);
		memcpy(skb->data - HH_DATA_MOD, cache->hh_data, HH_DATA_MOD);
	} while (read_seqretry(&cache->hh_lock, seq));
	return true;
}

static __always_inline struct netdev_queue *pick_queue(struct sk_buff *skb, struct net_device *dev)
{
	u16 index = 0;

	if (unlikely(dev->real_num_tx_queues != 1)) {
		index = dev->netdev_ops->ndo_select_queue ? compat_select_queue(dev, skb) :
							    netdev_pick_tx(dev, skb, NULL);
		index = netdev_cap_txqueue(dev, index);
	}
	skb_set_queue_mapping(skb, index);
	return netdev_get_tx_queue(dev, index);
}

static __always_inline bool to_driver(struct sk_buff *skb, struct net_device *dev,
				      struct netdev_queue *queue)
{
	int cpu = smp_processor_id();
	int status = NETDEV_TX_BUSY;

	if (unlikely(READ_ONCE(queue->xmit_lock_owner) == cpu ||
		     __this_cpu_read(compat_xmit_depth) > COMPAT_XMIT_DEPTH_LIMIT))
		return false;

	HARD_TX_LOCK(dev, queue, cpu);
	if (likely(!netif_xmit_frozen_or_stopped(queue))) {
		__this_cpu_inc(compat_xmit_depth);
		status = netdev_start_xmit(skb, dev, queue, false);
		__this_cpu_dec(compat_xmit_depth);
	}
	HARD_TX_UNLOCK(dev, queue);
	return dev_xmit_complete(status);
}

static __always_inline bool is_deactivated(const struct Qdisc *qdisc)
{
	return test_bit(__QDISC_STATE_DEACTIVATED, &qdisc->state);
}

/* Both bypasses follow __dev_xmit_skb(). Running the qdisc is not open to
 * modules, so packets that were queued meanwhile are left to the softirq.
 */
static __always_inline bool bypass_lockless(struct sk_buff *skb, struct net_device *dev,
					    struct netdev_queue *queue, struct Qdisc *qdisc)
{
	unsigned int len = skb->len;
	bool sent;

	if (!nolock_qdisc_is_empty(qdisc) || !qdisc_run_begin(qdisc))
		return false;
	sent = nolock_qdisc_is_empty(qdisc) && !is_deactivated(qdisc) && to_driver(skb, dev, queue);
	if (sent)
		compat_lockless_count(qdisc, len);
	if (!nolock_qdisc_is_empty(qdisc))
		__netif_schedule(qdisc);
	compat_qdisc_run_end(qdisc);
	return sent;
}

static __always_inline bool bypass_locked(struct sk_buff *skb, struct net_device *dev,
					  struct netdev_queue *queue, struct Qdisc *qdisc)
{
	unsigned int len = skb->len;
	bool sent;

	spin_lock(qdisc_lock(qdisc));
	if (unlikely(is_deactivated(qdisc) || compat_qdisc_has_backlog(qdisc) ||
		     !qdisc_run_begin(qdisc))) {
		spin_unlock(qdisc_lock(qdisc));
		return false;
	}
	spin_unlock(qdisc_lock(qdisc));

	sent = to_driver(skb, dev, queue);

	spin_lock(qdisc_lock(qdisc));
	if (likely(sent))
		_bstats_update(&qdisc->bstats, len, 1);
	compat_qdisc_run_end(qdisc);
	if (unlikely(qdisc_qlen(qdisc)))
		__netif_schedule(qdisc);
	spin_unlock(qdisc_lock(qdisc));
	return sent;
}

static __always_inline bool transmit(struct sk_buff *skb, struct net_device *dev)
{
	struct netdev_queue *queue = pick_queue(skb, dev);
	struct Qdisc *qdisc = rcu_dereference_bh(queue->qdisc);

	if (!qdisc->enqueue)
		return to_driver(skb, dev, queue);
	if (unlikely(!(qdisc->flags & TCQ_F_CAN_BYPASS) || rcu_access_pointer(qdisc->stab)))
		return false;
	if (qdisc->flags & TCQ_F_NOLOCK)
		return bypass_lockless(skb, dev, queue, qdisc);
	return bypass_locked(skb, dev, queue, qdisc);
}

/**
 * gwnat_direct_send() - try to send a packet past dev_queue_xmit()
 * @skb: one untagged IP packet, without socket or secpath, with headroom
 * @dev: its device, which gwnat_direct_suits()
 * @neigh: its next hop
 *
 * Context: softirq.
 * Return: true if @skb is gone; false leaves it fit for the general tier.
 */
static __always_inline bool gwnat_direct_send(struct sk_buff *skb, struct net_device *dev,
					      const struct neighbour *neigh)
{
	u16 rx_queue;

	if (unlikely(!needs_no_fixup(skb, dev) || !device_is_plain(dev) ||
		     !write_header(skb, neigh)))
		return false;

	rx_queue = skb_get_queue_mapping(skb);
	__skb_push(skb, ETH_HLEN);
	skb_reset_mac_header(skb);
	compat_skb_turn_to_egress(skb);
	if (likely(transmit(skb, dev)))
		return true;

	/* The receive queue picks the transmit queue. Another would reorder the flow. */
	skb_set_queue_mapping(skb, rx_queue);
	__skb_pull(skb, ETH_HLEN);
	return false;
}
#endif /* HAVE_DIRECT */

#endif /* _GWNAT_DIRECT_H */
