/* SPDX-License-Identifier: GPL-2.0 */
/* The internals of dev_queue_xmit() that the direct tier repeats. Whatever is
 * not recognised here must fail to compile: the tier is then left out.
 */
#ifndef _GWNAT_COMPAT_DIRECT_H
#define _GWNAT_COMPAT_DIRECT_H

#include "compat.h"

#include <linux/netdevice.h>
#include <net/pkt_sched.h>
#include <net/sch_generic.h>

#ifdef CONFIG_PREEMPT_RT
#error "the direct tier relies on softirqs not being preempted"
#endif

#ifdef HAVE_NET_HOTDATA_TAPS
#include <net/hotdata.h>

/* Spares the call. */
#define dev_nit_active(dev) (!list_empty(&net_hotdata.ptype_all) || !list_empty(&(dev)->ptype_all))
#endif

static inline bool compat_dev_has_egress_hook(const struct net_device *dev)
{
#if defined(HAVE_TCX_EGRESS)
	if (rcu_access_pointer(dev->tcx_egress))
		return true;
#elif defined(CONFIG_NET_CLS_ACT)
	if (rcu_access_pointer(dev->miniq_egress))
		return true;
#endif
#ifdef CONFIG_NETFILTER_EGRESS
	if (rcu_access_pointer(dev->nf_hooks_egress))
		return true;
#endif
	return false;
}

/* What dev_queue_xmit() resets in a buffer that was received. */
static inline void compat_skb_turn_to_egress(struct sk_buff *skb)
{
#if defined(HAVE_TCX_EGRESS) || defined(CONFIG_NET_CLS_ACT)
	skb->tc_at_ingress = 0;
#endif
}

/* Whether the device may have a map from CPUs to transmit queues. */
static inline bool compat_dev_has_xps(const struct net_device *dev)
{
#if defined(HAVE_XPS_MAPS)
	return rcu_access_pointer(dev->xps_maps[XPS_CPUS]);
#elif defined(CONFIG_XPS)
	return rcu_access_pointer(dev->xps_cpus_map);
#else
	return false;
#endif
}

/* The CPU by which XPS picks a queue, from 0. */
static inline u32 compat_skb_sender(const struct sk_buff *skb)
{
#ifdef CONFIG_XPS
	if (skb->sender_cpu - 1 < (u32)NR_CPUS)
		return skb->sender_cpu - 1;
#endif
	return raw_smp_processor_id();
}

/* The queue that XPS gives a buffer without a socket, if there is just one; or else U32_MAX. */
static inline u32 compat_xps_sole_queue(const struct net_device *dev, const struct sk_buff *skb)
{
#ifdef HAVE_XPS_MAPS
	const struct xps_dev_maps *maps = rcu_dereference(dev->xps_maps[XPS_CPUS]);
	u32 cpu = compat_skb_sender(skb);
	const struct xps_map *map;

	if (unlikely(!maps || dev->num_tc > 1 || maps->num_tc != 1 || cpu >= maps->nr_ids))
		return U32_MAX;
	map = rcu_dereference(maps->attr_map[cpu]);
	if (map && map->len == 1)
		return map->queues[0];
#endif
	return U32_MAX;
}

/* A driver applies its byte queue limit only when it rings the doorbell. */
static inline bool compat_queue_has_room(const struct netdev_queue *queue, int len)
{
#ifdef CONFIG_BQL
	return dql_avail(&queue->dql) >= len || !READ_ONCE(queue->dql.num_queued);
#else
	return true;
#endif
}

/* The helpers for this counter are private to net/core in newer kernels. */
#define compat_xmit_depth softnet_data.xmit.recursion
#define COMPAT_XMIT_DEPTH_LIMIT 8

static inline u16 compat_select_queue(struct net_device *dev, struct sk_buff *skb)
{
#ifdef CONFIG_XPS
	skb->sender_cpu = compat_skb_sender(skb) + 1;
#endif
	if (!dev->netdev_ops->ndo_select_queue)
		return netdev_pick_tx(dev, skb, NULL);
#ifdef HAVE_SELECT_QUEUE_FALLBACK
	return dev->netdev_ops->ndo_select_queue(dev, skb, NULL, netdev_pick_tx);
#else
	return dev->netdev_ops->ndo_select_queue(dev, skb, NULL);
#endif
}

/* Under the qdisc's lock. Newer kernels also park packets in front of that lock. */
static inline bool compat_qdisc_has_backlog(const struct Qdisc *qdisc)
{
#ifdef HAVE_QDISC_DEFER_LIST
	if (!llist_empty(&qdisc->defer_list))
		return true;
#endif
	return qdisc_qlen(qdisc);
}

static inline void compat_qdisc_run_end(struct Qdisc *qdisc)
{
#ifdef HAVE_QDISC_RUN_END_FREES
	struct sk_buff *dropped = qdisc_run_end(qdisc);

	if (unlikely(dropped))
		kfree_skb_list(dropped);
#else
	qdisc_run_end(qdisc);
#endif
}

#ifdef HAVE_LOCKLESS_BYPASS
static inline void compat_lockless_count(struct Qdisc *qdisc, u32 bytes, u32 packets)
{
	_bstats_update(this_cpu_ptr(qdisc->cpu_bstats), bytes, packets);
}
#else
/* Here only a dequeue marks a lockless qdisc empty again, so none is bypassed. */
#define nolock_qdisc_is_empty(qdisc) false
#define compat_lockless_count(qdisc, bytes, packets) ((void)0)
#endif

#endif /* _GWNAT_COMPAT_DIRECT_H */
