/* SPDX-License-Identifier: GPL-2.0 */
/* IPv6's side of ip.h. A key holds only a digest of the addresses; they are
 * read from the conntrack entry, so a connection is no larger than IPv4's.
 */
#ifndef _GWNAT_IPV6_H
#define _GWNAT_IPV6_H

#include "conn_table.h"
#include "path.h"

#include <net/addrconf.h>
#include <net/dsfield.h>
#include <net/fib_rules.h>
#include <net/ip6_route.h>
#include <net/ipv6.h>
#include <net/ndisc.h>

static __always_inline u8 gwnat_ipv6_ttl(const struct ipv6hdr *header)
{
	return header->hop_limit;
}

static inline u8 gwnat_ipv6_dsfield(__be32 flow_info)
{
	return ip6_tclass(flow_info);
}

/* The DSCP and the flow label; and the version, which nothing else checks. */
static __always_inline __be32 gwnat_ipv6_flow_info_mask(void)
{
	return htonl(0xffcfffff);
}

/* The version, the ECN bits and the flow label. */
static inline __be32 gwnat_ipv6_fixed_info_mask(void)
{
	return htonl(0xf03fffff);
}

static __always_inline u32 gwnat_ipv6_len(const struct ipv6hdr *header)
{
	return sizeof(*header) + ntohs(header->payload_len);
}

/* TCP or UDP comes next. */
static __always_inline bool gwnat_ipv6_is_plain(const struct ipv6hdr *header)
{
	return gwnat_is_tcp_or_udp(header->nexthdr);
}

static __always_inline struct gwnat_tuple gwnat_ipv6_tuple(const struct ipv6hdr *header,
							   const u32 *ports)
{
	return (struct gwnat_tuple){
		.addrs = gwnat_digest_ipv6(&header->saddr, &header->daddr),
		.ports = get_unaligned(ports),
		.protocol = header->nexthdr ^ GWNAT_TUPLE_IPV6,
	};
}

static inline bool gwnat_ipv6_dissect(const struct sk_buff *skb, struct gwnat_tuple *tuple,
				      enum gwnat_stat *oddity)
{
	struct ipv6hdr header;
	__be16 fragment;
	int offset;
	u32 ports;

	if (skb_copy_bits(skb, 0, &header, sizeof(header)) || header.version != 6)
		return false;
	offset = ipv6_skip_exthdr(skb, sizeof(header), &header.nexthdr, &fragment);
	if (offset < 0 || (fragment & htons(IP6_OFFSET)) || !gwnat_is_tcp_or_udp(header.nexthdr) ||
	    skb_copy_bits(skb, offset, &ports, sizeof(ports)))
		return false;
	*tuple = gwnat_ipv6_tuple(&header, &ports);
	if (fragment)
		*oddity = GWNAT_DECLINE_FRAGMENT;
	else if (offset > sizeof(header))
		*oddity = GWNAT_DECLINE_IP_OPTIONS;
	return true;
}

static __always_inline u64 gwnat_ipv6_words_differ(const void *one, const void *other, int word)
{
	return get_unaligned((const u64 *)one + word) ^ get_unaligned((const u64 *)other + word);
}

/* The digest has vouched for the fourth word, if these three agree. */
static __always_inline bool gwnat_ipv6_matches(const struct ipv6hdr *header,
					       const struct gwnat_key *key)
{
	const struct nf_conntrack_tuple *own = gwnat_key_ct_tuple(key, false);

	return !(gwnat_ipv6_words_differ(&header->saddr, &own->src.u3, 0) |
		 gwnat_ipv6_words_differ(&header->saddr, &own->src.u3, 1) |
		 gwnat_ipv6_words_differ(&header->daddr, &own->dst.u3, 0));
}

static inline bool gwnat_ipv6_is_translation(const struct ipv6hdr *header,
					     const struct gwnat_key *key)
{
	const struct nf_conntrack_tuple *back = gwnat_key_ct_tuple(key, true);

	return header->nexthdr == back->dst.protonum &&
	       ipv6_addr_equal(&header->saddr, &back->dst.u3.in6) &&
	       ipv6_addr_equal(&header->daddr, &back->src.u3.in6);
}

static __always_inline void gwnat_ipv6_rewrite(struct ipv6hdr *header, const struct gwnat_key *key,
					       u8 dscp_flip)
{
	const struct nf_conntrack_tuple *back = gwnat_key_ct_tuple(key, true);

	if (unlikely(dscp_flip))
		ipv6_change_dsfield(header, 0, ipv6_get_dsfield(header) ^ dscp_flip);
	header->hop_limit--;
	header->saddr = back->dst.u3.in6;
	header->daddr = back->src.u3.in6;
}

static __always_inline u16 gwnat_ipv6_addr_delta(const struct gwnat_key *key)
{
	return gwnat_key_ip_delta(key);
}

static __always_inline bool gwnat_ipv6_header_checksum_ok(const struct ipv6hdr *header)
{
	return true;
}

/* A route's own cookie would miss a change in another table, the deletion of a
 * route that shares its next hop, and on older kernels a new rule. The end of
 * forwarding counts too, for it deletes the anycast routes.
 */
static __always_inline u32 gwnat_ipv6_route_generation(const struct net *net)
{
	u32 generation = atomic_read(&net->ipv6.fib6_sernum) +
			 READ_ONCE(net->ipv6.rt6_stats->fib_discarded_routes);

#ifdef CONFIG_IPV6_MULTIPLE_TABLES
	generation += READ_ONCE(net->ipv6.fib6_rules_ops->fib_rules_seq);
#endif
	return generation;
}

/* What changes no generation: expiry, of a route or an exception, and the link's MTU. */
static __always_inline bool gwnat_ipv6_route_alive(const struct gwnat_verdict *verdict)
{
	const struct rt6_info *route = (const struct rt6_info *)verdict->dst;
	const struct fib6_info *from = rcu_dereference(route->from);

	return READ_ONCE(route->dst.obsolete) == DST_OBSOLETE_FORCE_CHK &&
	       !(from && fib6_check_expired(from)) &&
	       READ_ONCE(route->rt6i_idev->cnf.mtu6) >= verdict->mtu;
}

/* ip6_forward() goes by the device's, and ip6_finish_output() by the route's. */
static inline u32 gwnat_ipv6_mtu(const struct dst_entry *dst)
{
	const struct inet6_dev *idev = __in6_dev_get(dst->dev);

	return min_t(u32, dst_mtu(dst), idev ? READ_ONCE(idev->cnf.mtu6) : 0);
}

static inline struct neighbour *gwnat_ipv6_next_hop(struct sk_buff *skb)
{
	struct rt6_info *route = (struct rt6_info *)skb_dst(skb);

	return __ipv6_neigh_lookup_noref(route->dst.dev, rt6_nexthop(route, &ipv6_hdr(skb)->daddr));
}

static inline bool gwnat_ipv6_transformed(const struct sk_buff *skb)
{
	return IP6CB(skb)->flags & IP6SKB_XFRM_TRANSFORMED;
}

static inline bool gwnat_ipv6_reassembled(const struct sk_buff *skb)
{
	return IP6CB(skb)->frag_max_size;
}

static inline bool gwnat_ipv6_unicast(const struct sk_buff *skb)
{
	return !ipv6_addr_is_multicast(&ipv6_hdr(skb)->daddr);
}

static inline bool gwnat_ipv6_redirects(const struct sk_buff *skb)
{
	return IP6CB(skb)->iif == skb_dst(skb)->dev->ifindex;
}

#endif /* _GWNAT_IPV6_H */
