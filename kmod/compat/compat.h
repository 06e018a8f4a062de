/* SPDX-License-Identifier: GPL-2.0 */
/* Gives every supported kernel the interface of the newest. */
#ifndef _GWNAT_COMPAT_H
#define _GWNAT_COMPAT_H

#include "config.h"
#include "probed.h"

#include <linux/ip.h>
#include <linux/rhashtable.h>
#include <linux/skbuff.h>
#include <net/net_namespace.h>
#include <net/netfilter/nf_conntrack_l4proto.h>
#include <net/route.h>

#ifdef HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifdef HAVE_NET_GSO_H
#include <net/gso.h>
#endif

/* An ifb leaves this bit set when it gives the packet back. */
static inline bool compat_skb_was_redirected_at_ingress(const struct sk_buff *skb)
{
#ifdef CONFIG_NET_REDIRECT
	return skb->from_ingress;
#else
	return false;
#endif
}

/* Whether a UDP flow is old enough for conntrack's long timeout. */
static inline bool compat_ct_udp_is_stream(const struct nf_conn *ct)
{
#ifdef HAVE_UDP_STREAM_TS
	return time_after(jiffies, ct->proto.udp.stream_ts);
#else
	return true;
#endif
}

/* The head of a chain in a table that is not nested. */
static inline struct rhash_head *compat_rht_first(const struct bucket_table *table, u32 bucket)
{
#ifdef HAVE_RHT_PTR_RCU
	return rht_ptr_rcu(&table->buckets[bucket]);
#else
	return rcu_dereference(table->buckets[bucket]);
#endif
}

#ifndef HAVE_IPH_TOTLEN
static inline unsigned int iph_totlen(const struct sk_buff *skb, const struct iphdr *iph)
{
	return ntohs(iph->tot_len);
}
#endif

#ifndef HAVE_SKB_CLEAR_TSTAMP
static inline void skb_clear_tstamp(struct sk_buff *skb)
{
	skb->tstamp = 0;
}
#endif

#ifndef HAVE_SKB_HAS_EXTENSIONS
static inline bool skb_has_extensions(struct sk_buff *skb)
{
#ifdef CONFIG_SKB_EXTENSIONS
	if (skb->active_extensions)
		return true;
#endif
#if IS_ENABLED(CONFIG_BRIDGE_NETFILTER)
	if (skb->nf_bridge)
		return true;
#endif
	return skb_sec_path(skb);
}
#endif

#ifndef HAVE_SKB_FRAGS_READABLE
#define skb_frags_readable(skb) true
#endif

#ifndef HAVE_TCP_ESTABLISHED
static inline bool nf_conntrack_tcp_established(const struct nf_conn *ct)
{
	return ct->proto.tcp.state == TCP_CONNTRACK_ESTABLISHED &&
	       test_bit(IPS_ASSURED_BIT, &ct->status);
}
#endif

#ifndef HAVE_NEIGH_OUTPUT_SKIP_CACHE
#define neigh_output(neigh, skb, skip_cache) neigh_output(neigh, skb)
#endif

#ifndef HAVE_IP_NEIGH_FOR_GW_IPV6
#define ip_neigh_for_gw(route, skb, ipv6) ((void)(ipv6), ip_neigh_for_gw(route, skb))
#endif

#ifndef HAVE_NAPI_ADD_WITHOUT_WEIGHT
#define netif_napi_add(dev, napi, poll) netif_napi_add(dev, napi, poll, NAPI_POLL_WEIGHT)
#endif

#ifndef HAVE_NAPI_DEL_WITHOUT_WAIT
#define __netif_napi_del netif_napi_del
#endif

/* A GSO buffer below this size suits the device in either IP version. */
static inline u32 compat_dev_gso_max_size(const struct net_device *dev)
{
#ifdef HAVE_GSO_IPV4_MAX_SIZE
	return min(READ_ONCE(dev->gso_max_size), READ_ONCE(dev->gso_ipv4_max_size));
#else
	return READ_ONCE(dev->gso_max_size);
#endif
}

/* A switch chip has forwarded this packet already, and sent us a copy. */
static inline bool compat_skb_forwarded_by_switch(const struct sk_buff *skb)
{
#ifdef CONFIG_NET_SWITCHDEV
	return skb->offload_l3_fwd_mark;
#else
	return false;
#endif
}

static inline bool compat_skb_from_ipvs(const struct sk_buff *skb)
{
#if IS_ENABLED(CONFIG_IP_VS)
	return skb->ipvs_property;
#else
	return false;
#endif
}

#endif /* _GWNAT_COMPAT_H */
