// SPDX-License-Identifier: GPL-2.0
/* Compiled by probe.sh and never linked. Each #line names the probe below it. */
#include "config.h"

#include <linux/netdevice.h>
#include <linux/rhashtable.h>
#include <net/ip6_route.h>
#include <net/route.h>
#include <net/sch_generic.h>

#ifndef HEADERS_ONLY
/* clang-format off */
#define PROBE(name, ...) void probe_##name(__VA_ARGS__); void probe_##name(__VA_ARGS__)

#line 1 "NFT_BASE_SEQ"
PROBE(nft_base_seq, struct net *net) { net->nft.base_seq = 0; }

#line 1 "RHT_PTR_RCU"
PROBE(rht_ptr_rcu, struct bucket_table *table) { rht_ptr_rcu(&table->buckets[0]); }

#line 1 "IPH_TOTLEN"
PROBE(iph_totlen, struct sk_buff *skb) { iph_totlen(skb, ip_hdr(skb)); }

#line 1 "SKB_CLEAR_TSTAMP"
PROBE(skb_clear_tstamp, struct sk_buff *skb) { skb_clear_tstamp(skb); }

#line 1 "SKB_HAS_EXTENSIONS"
PROBE(skb_has_extensions, struct sk_buff *skb) { skb_has_extensions(skb); }

#line 1 "NEIGH_OUTPUT_SKIP_CACHE"
PROBE(neigh_output, struct sk_buff *skb) { neigh_output(NULL, skb, false); }

#line 1 "IP_NEIGH_FOR_GW_IPV6"
PROBE(ip_neigh_for_gw, struct sk_buff *skb, bool *ipv6) { ip_neigh_for_gw(NULL, skb, ipv6); }

#line 1 "TCX_EGRESS"
PROBE(tcx_egress, struct net_device *dev) { dev->tcx_egress = NULL; }

#line 1 "BSTATS_SYNC"
PROBE(bstats, struct Qdisc *qdisc) { _bstats_update(qdisc->cpu_bstats, 1, 1); }

/* clang-format on */
#endif /* HEADERS_ONLY */
