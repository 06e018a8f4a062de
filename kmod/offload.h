/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a device takes a frame's pages, segments and checksum as they are, so that
 * validate_xmit_skb() would have nothing to do.
 */
#ifndef _GWNAT_OFFLOAD_H
#define _GWNAT_OFFLOAD_H

#include "compat/compat.h"

#include <linux/if_vlan.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/ip.h>

/* What is known of a buffer: a constant in each copy of the inlined code. */
enum gwnat_buffer {
	GWNAT_BUFFER_ANY,
	GWNAT_BUFFER_PACKET, /* one packet, whose checksum is whole */
	GWNAT_BUFFER_TSO, /* gwnat_skb_is_plain_tso(), with a partial checksum */
};

/* Merged TCP whose sizes the kernel vouches for, and whose segments are cut from one payload. */
static __always_inline bool gwnat_skb_is_plain_tso(const struct sk_buff *skb)
{
	u32 type = skb_shinfo(skb)->gso_type & ~(SKB_GSO_TCP_ECN | SKB_GSO_TCP_FIXEDID);

	return (type == SKB_GSO_TCPV4 || type == SKB_GSO_TCPV6) && !skb->encapsulation;
}

/* What each segment repeats, from skb->data on. */
static __always_inline u32 gwnat_gso_headers_len(const struct sk_buff *skb)
{
	return skb_transport_offset(skb) +
	       (skb_is_gso_tcp(skb) ? tcp_hdrlen(skb) : sizeof(struct udphdr));
}

/* The part of netif_skb_features() that bears on every frame. */
static __always_inline netdev_features_t gwnat_narrow_features(struct sk_buff *skb,
							       struct net_device *dev,
							       netdev_features_t features)
{
	const netdev_features_t tagging = NETIF_F_HW_VLAN_CTAG_TX | NETIF_F_HW_VLAN_STAG_TX;

	if (IS_ENABLED(CONFIG_HIGHMEM))
		return netif_skb_features(skb);
	if (skb_vlan_tag_present(skb))
		features = netdev_intersect_features(features, dev->vlan_features | tagging);
	if (dev->netdev_ops->ndo_features_check)
		features &= dev->netdev_ops->ndo_features_check(skb, dev, features);
	return features;
}

/* Whether the rest of netif_skb_features() would take nothing but the partial offloads away. */
static __always_inline bool gwnat_tso_is_usual(const struct sk_buff *skb,
					       const struct net_device *dev)
{
	return skb_shinfo(skb)->gso_segs <= READ_ONCE(dev->gso_max_segs) &&
	       skb->len < compat_dev_gso_max_size(dev) &&
	       (skb->protocol != htons(ETH_P_IP) || (ip_hdr(skb)->frag_off & htons(IP_DF)));
}

static __always_inline bool gwnat_is_whole_packet(const struct sk_buff *skb,
						  enum gwnat_buffer buffer)
{
	if (buffer != GWNAT_BUFFER_ANY)
		return buffer == GWNAT_BUFFER_PACKET;
	return skb->ip_summed != CHECKSUM_PARTIAL && !skb_is_gso(skb);
}

static __always_inline netdev_features_t gwnat_features(struct sk_buff *skb, struct net_device *dev,
							enum gwnat_buffer buffer)
{
	if (gwnat_is_whole_packet(skb, buffer))
		return gwnat_narrow_features(skb, dev, dev->features);
	if (buffer == GWNAT_BUFFER_TSO && likely(gwnat_tso_is_usual(skb, dev)))
		return gwnat_narrow_features(skb, dev, dev->features & ~dev->gso_partial_features);
	return netif_skb_features(skb);
}

static __always_inline bool gwnat_checksum_is_offloaded(const struct sk_buff *skb,
							netdev_features_t features)
{
	if (unlikely(skb->csum_start != skb->transport_header))
		return false;
	return (features & NETIF_F_HW_CSUM) ||
	       (can_checksum_protocol(features, skb->protocol) &&
		(skb->csum_offset == offsetof(struct tcphdr, check) ||
		 skb->csum_offset == offsetof(struct udphdr, check)));
}

/* Only the stack can vouch for the sizes that a guest has claimed. */
static __always_inline bool gwnat_segmentation_is_offloaded(struct sk_buff *skb,
							    netdev_features_t features)
{
	return skb->ip_summed == CHECKSUM_PARTIAL && !(skb_shinfo(skb)->gso_type & SKB_GSO_DODGY) &&
	       skb_gso_ok(skb, features);
}

/* Whether a device that offers a frame these @features takes it as it is. */
static __always_inline bool gwnat_features_suffice(struct sk_buff *skb, netdev_features_t features,
						   enum gwnat_buffer buffer)
{
	if (buffer == GWNAT_BUFFER_TSO) {
		if (unlikely(!gwnat_checksum_is_offloaded(skb, features) ||
			     !skb_gso_ok(skb, features)))
			return false;
	} else if (buffer == GWNAT_BUFFER_ANY) {
		if (skb->ip_summed == CHECKSUM_PARTIAL &&
		    !gwnat_checksum_is_offloaded(skb, features))
			return false;
		if (skb_is_gso(skb) && !gwnat_segmentation_is_offloaded(skb, features))
			return false;
	}
	return likely(skb_frags_readable(skb) && !skb_needs_linearize(skb, features));
}

/* Any device takes such a frame, whatever its features. */
static __always_inline bool gwnat_needs_no_offload(const struct sk_buff *skb,
						   enum gwnat_buffer buffer)
{
	return gwnat_is_whole_packet(skb, buffer) && !skb_is_nonlinear(skb);
}

/* @dev is the frame's own. */
static __always_inline bool gwnat_device_takes(struct sk_buff *skb, struct net_device *dev,
					       enum gwnat_buffer buffer)
{
	return gwnat_needs_no_offload(skb, buffer) ||
	       gwnat_features_suffice(skb, gwnat_features(skb, dev, buffer), buffer);
}

#endif /* _GWNAT_OFFLOAD_H */
