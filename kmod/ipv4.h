/* SPDX-License-Identifier: GPL-2.0 */
/* What the fast path needs to know of IPv4. A @header is linear up to the ports. */
#ifndef _GWNAT_IPV4_H
#define _GWNAT_IPV4_H

#include "checksum.h"
#include "conn.h"
#include "path.h"

#include <linux/netfilter_ipv4.h>
#include <net/ip.h>
#include <net/route.h>

#define GWNAT_IPV4_HLEN ((u32)sizeof(struct iphdr))

static __always_inline u8 gwnat_ipv4_ttl(const struct iphdr *header)
{
	return header->ttl;
}

static __always_inline u8 gwnat_ipv4_dsfield(const struct iphdr *header)
{
	return header->tos;
}

static __always_inline u64 *gwnat_ipv4_addrs(const struct iphdr *header)
{
	return (void *)header + offsetof(struct iphdr, saddr);
}

/* Version 4, no options, and not a fragment. */
static __always_inline bool gwnat_ipv4_is_plain(const struct iphdr *header)
{
	return *(const u8 *)header == 0x45 && !ip_is_fragment(header);
}

static __always_inline struct gwnat_tuple gwnat_ipv4_tuple(const struct iphdr *header,
							   const u32 *ports)
{
	return (struct gwnat_tuple){
		.addrs = get_unaligned(gwnat_ipv4_addrs(header)),
		.ports = get_unaligned(ports),
		.protocol = header->protocol,
	};
}

/* Whether @header is what gwnat_ipv4_rewrite() makes from the other direction's tuple. */
static inline bool gwnat_ipv4_is_translation(const struct iphdr *header,
					     const struct gwnat_tuple *back)
{
	struct gwnat_tuple tuple = gwnat_ipv4_tuple(header, (const u32 *)(header + 1));

	return gwnat_ipv4_is_plain(header) && tuple.addrs == rol64(back->addrs, 32) &&
	       tuple.ports == rol32(back->ports, 16) && tuple.protocol == back->protocol;
}

static __always_inline void gwnat_ipv4_rewrite(struct iphdr *header, const struct gwnat_tuple *back,
					       u32 addr_delta, u8 dscp_flip)
{
	u32 sum = (u16) ~(__force u16)header->check + addr_delta + (__force u16)htons(0xfeff);

	if (unlikely(dscp_flip)) {
		sum += (u16) ~(__force u16)htons(header->tos);
		header->tos ^= dscp_flip;
		sum += (__force u16)htons(header->tos);
	}
	header->ttl--;
	header->check = csum_fold((__force __wsum)sum);
	put_unaligned(rol64(back->addrs, 32), gwnat_ipv4_addrs(header));
}

static __always_inline bool gwnat_ipv4_header_checksum_ok(const struct iphdr *header)
{
	const u32 *words = (const u32 *)header;

	return gwnat_sum_is_zero((u64)words[0] + words[1] + words[2] + words[3] + words[4]);
}

/* Verifies the TCP or UDP checksum of a trimmed packet, as conntrack would. */
static __always_inline bool gwnat_ipv4_l4_checksum_ok(struct sk_buff *skb,
						      const struct iphdr *header, u8 protocol)
{
	u32 len = skb->len - GWNAT_IPV4_HLEN;

	if (unlikely(!gwnat_sum_suits(skb)))
		return !nf_ip_checksum(skb, NF_INET_PRE_ROUTING, GWNAT_IPV4_HLEN, protocol);
	return gwnat_sum_is_zero(gwnat_sum_add(gwnat_sum_bytes(header + 1, len, protocol),
					       get_unaligned(gwnat_ipv4_addrs(header))));
}

/* ipv4_dst_check() without the indirect call. */
static __always_inline bool gwnat_ipv4_route_current(const struct gwnat_verdict *verdict,
						     const struct net *net)
{
	return READ_ONCE(verdict->dst->obsolete) == DST_OBSOLETE_FORCE_CHK &&
	       verdict->route_cookie == rt_genid_ipv4(net);
}

static inline bool gwnat_ipv4_fill_route(struct gwnat_verdict *verdict, struct sk_buff *skb)
{
	struct rtable *route = skb_rtable(skb);
	bool ipv6_next_hop = false;

	verdict->route_cookie = route->rt_genid;
	verdict->mtu = ip_dst_mtu_maybe_forward(&route->dst, true);
	verdict->neigh = ip_neigh_for_gw(route, skb, &ipv6_next_hop);
	/* An IPv6 neighbour caches a header with the wrong protocol for us. */
	return !IS_ERR(verdict->neigh) && !ipv6_next_hop;
}

static inline bool gwnat_ipv4_transformed(const struct sk_buff *skb)
{
	return IPCB(skb)->flags & IPSKB_XFRM_TRANSFORMED;
}

static inline bool gwnat_ipv4_unicast(const struct sk_buff *skb)
{
	return skb_rtable(skb)->rt_type == RTN_UNICAST;
}

static inline bool gwnat_ipv4_redirects(const struct sk_buff *skb)
{
	return IPCB(skb)->flags & IPSKB_DOREDIRECT;
}

#endif /* _GWNAT_IPV4_H */
