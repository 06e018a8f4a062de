// SPDX-License-Identifier: GPL-2.0
/* Compiled by probe.sh and never linked. Each #line names the probe below it. */
#include "config.h"

#include <linux/if_vlan.h>
#include <linux/netdevice.h>
#include <linux/rhashtable.h>
#include <net/ip6_route.h>
#include <net/netfilter/nf_conntrack_l4proto.h>
#include <net/route.h>
#include <net/sch_generic.h>

#ifndef HEADERS_ONLY
/* clang-format off */
#define PROBE(name, ...) void probe_##name(__VA_ARGS__); void probe_##name(__VA_ARGS__)

#line 1 "LINUX_UNALIGNED_H"
#if !__has_include(<linux/unaligned.h>)
#error missing
#endif

#line 1 "NET_GSO_H"
#if !__has_include(<net/gso.h>)
#error missing
#endif

#line 1 "RHT_PTR_RCU"
PROBE(rht_ptr_rcu, struct bucket_table *table) { rht_ptr_rcu(&table->buckets[0]); }

#line 1 "UDP_STREAM_TS"
PROBE(udp_stream_ts, struct nf_conn *ct) { ct->proto.udp.stream_ts = 0; }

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

#line 1 "NAPI_ADD_WITHOUT_WEIGHT"
PROBE(napi_add, struct napi_struct *napi) { netif_napi_add(napi->dev, napi, napi->poll); }

#line 1 "NAPI_DEL_WITHOUT_WAIT"
PROBE(napi_del, struct napi_struct *napi) { __netif_napi_del(napi); }

#line 1 "TCX_EGRESS"
PROBE(tcx_egress, struct net_device *dev) { dev->tcx_egress = NULL; }

#line 1 "XPS_MAPS"
PROBE(xps_maps, struct net_device *dev) { rcu_access_pointer(dev->xps_maps[XPS_CPUS])->nr_ids = 0; }

#line 1 "NET_HOTDATA_TAPS"
#if __has_include(<net/hotdata.h>)
#include <net/hotdata.h>
#endif
PROBE(hotdata_taps, void) { list_empty(&net_hotdata.ptype_all); }

#line 1 "GSO_IPV4_MAX_SIZE"
PROBE(gso_ipv4_max_size, struct net_device *dev) { dev->gso_ipv4_max_size = 0; }

#line 1 "SKB_FRAGS_READABLE"
PROBE(frags_readable, struct sk_buff *skb) { skb_frags_readable(skb); }

#line 1 "VLAN_U64_STATS"
PROBE(vlan_stats, struct vlan_pcpu_stats *stats) { u64_stats_inc(&stats->rx_packets); }

#line 1 "TCP_ESTABLISHED"
PROBE(tcp_established, struct nf_conn *ct) { nf_conntrack_tcp_established(ct); }

#line 1 "SELECT_QUEUE_FALLBACK"
PROBE(select_queue, struct net_device_ops *ops) { ops->ndo_select_queue(NULL, NULL, NULL, NULL); }

#line 1 "LOCKLESS_BYPASS"
PROBE(lockless, struct Qdisc *q)
{
	_bstats_update(this_cpu_ptr(q->cpu_bstats), 1, nolock_qdisc_is_empty(q));
}

#line 1 "QDISC_DEFER_LIST"
PROBE(defer_list, struct Qdisc *qdisc) { llist_empty(&qdisc->defer_list); }

#line 1 "QDISC_RUN_END_FREES"
PROBE(run_end, struct Qdisc *qdisc) { kfree_skb_list(qdisc_run_end(qdisc)); }

/* clang-format on */
#endif /* HEADERS_ONLY */
