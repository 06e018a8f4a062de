/* SPDX-License-Identifier: GPL-2.0 */
/* The two IP versions behind one set of names. A @header is linear up to the ports. */
#ifndef _GWNAT_IP_H
#define _GWNAT_IP_H

#include "ipv4.h"
#include "ipv6.h"

#include <net/dst_metadata.h>

/* gwnat_ipv4_@name() or gwnat_ipv6_@name(). On the packet path @ipv6 is a constant. */
#define gwnat_ip(ipv6, name, ...) \
	((ipv6) ? gwnat_ipv6_##name(__VA_ARGS__) : gwnat_ipv4_##name(__VA_ARGS__))

static __always_inline u32 gwnat_ip_hlen(bool ipv6)
{
	return ipv6 ? sizeof(struct ipv6hdr) : sizeof(struct iphdr);
}

/* The first word of either version holds the DSCP and ECN bits. */
static __always_inline __be32 gwnat_ip_flow_info(const void *header)
{
	return *(const __be32 *)header;
}

/* Both addresses, which end the header. */
static __always_inline u32 gwnat_ip_addrs_len(bool ipv6)
{
	return 2 * (ipv6 ? sizeof(struct in6_addr) : sizeof(struct in_addr));
}

/* Verifies the TCP or UDP checksum of a trimmed, linear packet. */
static __always_inline bool gwnat_ip_l4_sum_is_zero(const struct sk_buff *skb, u8 protocol,
						    bool ipv6)
{
	u32 hlen = gwnat_ip_hlen(ipv6), start = hlen - gwnat_ip_addrs_len(ipv6);
	u32 shortest =
		hlen + (protocol == IPPROTO_TCP ? sizeof(struct tcphdr) : sizeof(struct udphdr));
	u16 pseudo = (__force u16)htons(skb->len - hlen + protocol);

	return gwnat_sum_is_zero(
		gwnat_sum_bytes(skb->data + start, skb->len - start, shortest - start, pseudo));
}

/* The same by the card's sum, which begins at a header whose own checksum is right. */
static __always_inline bool gwnat_ip_card_sum_is_zero(const struct sk_buff *skb, u8 protocol,
						      bool ipv6)
{
	u32 hlen = gwnat_ip_hlen(ipv6);
	u64 sum = (u64)(__force u32)skb->csum + (__force u32)htonl(skb->len - hlen + protocol);
	u64 word = get_unaligned((const u64 *)(ipv6 ? skb->data : skb->data + hlen - sizeof(word)));

	/* IPv4's header sums to nothing, so it lacks the addresses. IPv6's has a word too many. */
	return gwnat_sum_is_zero(gwnat_sum_add(sum, ipv6 ? ~word : word));
}

/* br_netfilter shows us bridged frames too, with the bridge's own control block. */
static inline bool gwnat_is_routed(const struct sk_buff *skb)
{
	return skb_valid_dst(skb) && !(skb_dst(skb)->flags & DST_FAKE_RTABLE);
}

#endif /* _GWNAT_IP_H */
