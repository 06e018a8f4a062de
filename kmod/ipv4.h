/* SPDX-License-Identifier: GPL-2.0 */
/* IPv4's side of ip.h. */
#ifndef _GWNAT_IPV4_H
#define _GWNAT_IPV4_H

#include "checksum.h"
#include "conn.h"
#include "path.h"

#include <net/ip.h>
#include <net/route.h>

static __always_inline u8 gwnat_ipv4_ttl(const struct iphdr *header)
{
	return header->ttl;
}

static inline u8 gwnat_ipv4_dsfield(__be32 flow_info)
{
	return ntohl(flow_info) >> 16;
}

/* Of gwnat_ip_flow_info(), what may choose a rule or a route: the DSCP. */
static __always_inline __be32 gwnat_ipv4_flow_info_mask(void)
{
	return htonl(0x00fc0000);
}

/* What a lease must leave as it is: the ECN bits. */
static inline __be32 gwnat_ipv4_fixed_info_mask(void)
{
	return htonl(0x00030000);
}

static __always_inline u64 *gwnat_ipv4_addrs(const struct iphdr *header)
{
	return (void *)header + offsetof(struct iphdr, saddr);
}

/* The length that the header gives. */
static __always_inline u32 gwnat_ipv4_len(const struct iphdr *header)
{
	return ntohs(header->tot_len);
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

/* Reads the tuple of any TCP or UDP packet that shows its ports, and says why it is not plain. */
static inline bool gwnat_ipv4_dissect(const struct sk_buff *skb, struct gwnat_tuple *tuple,
				      enum gwnat_stat *oddity)
{
	struct iphdr header;
	u32 ports;

	if (skb_copy_bits(skb, 0, &header, sizeof(header)) || header.version != 4 ||
	    header.ihl < 5 || (header.frag_off & htons(IP_OFFSET)) ||
	    !gwnat_is_tcp_or_udp(header.protocol) ||
	    skb_copy_bits(skb, header.ihl * 4, &ports, sizeof(ports)))
		return false;
	*tuple = gwnat_ipv4_tuple(&header, &ports);
	if (ip_is_fragment(&header))
		*oddity = GWNAT_DECLINE_FRAGMENT;
	else if (header.ihl > 5)
		*oddity = GWNAT_DECLINE_IP_OPTIONS;
	return true;
}

/* Whether a packet that found @key has its addresses. The key holds them whole. */
static __always_inline bool gwnat_ipv4_matches(const struct iphdr *header,
					       const struct gwnat_key *key)
{
	return true;
}

/* Whether @header has the addresses that gwnat_ipv4_rewrite() gives it. */
static inline bool gwnat_ipv4_is_translation(const struct iphdr *header,
					     const struct gwnat_key *key)
{
	return header->protocol == key->tuple.protocol &&
	       get_unaligned(gwnat_ipv4_addrs(header)) ==
		       rol64(gwnat_key_back(key)->tuple.addrs, 32);
}

static __always_inline void gwnat_ipv4_rewrite(struct iphdr *header, const struct gwnat_key *key,
					       u8 dscp_flip)
{
	u16 delta = gwnat_key_ip_delta(key);

	if (unlikely(dscp_flip)) {
		delta = gwnat_sum16_add(delta, ~(__force u16)htons(header->tos));
		header->tos ^= dscp_flip;
		delta = gwnat_sum16_add(delta, (__force u16)htons(header->tos));
	}
	header->ttl--;
	header->check = gwnat_check_adjust(header->check, delta);
	put_unaligned(rol64(gwnat_key_back(key)->tuple.addrs, 32), gwnat_ipv4_addrs(header));
}

/* What translation adds to the sum of the pseudo-header. */
static __always_inline u16 gwnat_ipv4_addr_delta(const struct gwnat_key *key)
{
	return gwnat_sum16_add(gwnat_key_ip_delta(key), GWNAT_TTL_DELTA ^ U16_MAX);
}

static __always_inline bool gwnat_ipv4_header_checksum_ok(const struct iphdr *header)
{
	const u64 *words = (const u64 *)header;
	u64 sum = gwnat_sum_add(get_unaligned(words), get_unaligned(words + 1));

	return gwnat_sum_is_zero(gwnat_sum_add(sum, get_unaligned((const u32 *)(words + 2))));
}

/* Changes with the namespace's routes, rules, addresses and IPsec policies. */
static __always_inline u32 gwnat_ipv4_route_generation(const struct net *net)
{
	return rt_genid_ipv4(net);
}

/* The rest of ipv4_dst_check(), without the indirect call. */
static __always_inline bool gwnat_ipv4_route_alive(const struct gwnat_verdict *verdict)
{
	return READ_ONCE(verdict->dst->obsolete) == DST_OBSOLETE_FORCE_CHK;
}

static inline u32 gwnat_ipv4_mtu(const struct dst_entry *dst)
{
	return ip_dst_mtu_maybe_forward(dst, true);
}

static inline struct neighbour *gwnat_ipv4_next_hop(struct sk_buff *skb)
{
	bool ipv6_next_hop = false;
	struct neighbour *neigh = ip_neigh_for_gw(skb_rtable(skb), skb, &ipv6_next_hop);

	/* An IPv6 neighbour caches a header with the wrong protocol for us. */
	return IS_ERR(neigh) || ipv6_next_hop ? NULL : neigh;
}

static inline bool gwnat_ipv4_transformed(const struct sk_buff *skb)
{
	return IPCB(skb)->flags & IPSKB_XFRM_TRANSFORMED;
}

static inline bool gwnat_ipv4_reassembled(const struct sk_buff *skb)
{
	return IPCB(skb)->frag_max_size;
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
