// SPDX-License-Identifier: GPL-2.0
/* Compiled once for each section and never linked; see Kbuild.include. */
#include "config.h"

#include <linux/types.h>

#define PROBE(...)               \
	void probe(__VA_ARGS__); \
	void probe(__VA_ARGS__)

#ifdef PROBE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#endif

#ifdef PROBE_NET_GSO_H
#include <net/gso.h>
#endif

#ifdef PROBE_NFT_BASE_SEQ
#include <net/net_namespace.h>
PROBE(struct net *net)
{
	net->nft.base_seq = 0;
}
#endif

#ifdef PROBE_IPH_TOTLEN
#include <linux/ip.h>
PROBE(struct sk_buff *skb)
{
	iph_totlen(skb, ip_hdr(skb));
}
#endif

#ifdef PROBE_SKB_CLEAR_TSTAMP
#include <linux/skbuff.h>
PROBE(struct sk_buff *skb)
{
	skb_clear_tstamp(skb);
}
#endif

#ifdef PROBE_TCX_EGRESS
#include <linux/netdevice.h>
PROBE(struct net_device *dev)
{
	dev->tcx_egress = NULL;
}
#endif

#ifdef PROBE_RHT_PTR_RCU
#include <linux/rhashtable.h>
PROBE(struct bucket_table *table)
{
	rht_ptr_rcu(&table->buckets[0]);
}
#endif
