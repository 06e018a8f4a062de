// SPDX-License-Identifier: GPL-2.0
/* When GRO runs out of page slots, after 17 segments, it chains further buffers on a frag_list.
 * Few cards take such a chain, and skb_segment() builds new buffers page by page. But each link
 * still has the room where its headers were, so writing them again makes it a TSO buffer.
 */
#include "frag_list.h"

#include "offload.h"

#include <net/ip.h>
#include <net/ip6_checksum.h>
#include <net/tcp.h>

/* A link whose payload is all in pages can give its whole head. */
static u32 room_for_headers(const struct sk_buff *link)
{
	return skb_headlen(link) ? skb_headroom(link) : skb_end_offset(link);
}

static bool link_can_stand_alone(struct sk_buff *link, u32 mss, u32 headers, u32 headroom)
{
	return !skb_shared(link) && !link->cloned && !link->destructor &&
	       !(link->_nfct | link->_skb_refdst) && !skb_has_extensions(link) &&
	       !skb_has_frag_list(link) && room_for_headers(link) >= headers + headroom &&
	       link->len && link->len + headers <= IP_MAX_MTU &&
	       (!link->next || link->len % mss == 0);
}

/* The payload that is not on the list, or 0 if the buffer must stay whole. */
static u32 own_payload(struct sk_buff *skb, u32 headers, u32 headroom)
{
	u32 mss = skb_shinfo(skb)->gso_size, payload = skb->len - headers;
	struct sk_buff *link;

	skb_walk_frags(skb, link) {
		if (!link_can_stand_alone(link, mss, headers, headroom))
			return 0;
		payload -= link->len;
	}
	return payload % mss == 0 && payload + headers <= IP_MAX_MTU ? payload : 0;
}

/* Gives @link the headers and the state of @skb, for a payload that starts @offset further on. */
static void copy_headers(struct sk_buff *link, const struct sk_buff *skb, u32 headers, u32 offset)
{
	const struct skb_shared_info *shinfo = skb_shinfo(skb);

	/* Undoes __skb_header_release(). */
	link->nohdr = 0;
	atomic_set(&skb_shinfo(link)->dataref, 1);

	memcpy(__skb_push(link, headers), skb->data, headers);
	skb_copy_header(link, skb);
	skb_headers_offset_update(link, skb_headroom(link) - skb_headroom(skb));
	be32_add_cpu(&tcp_hdr(link)->seq, offset);
	if (skb->protocol == htons(ETH_P_IP) && !(shinfo->gso_type & SKB_GSO_TCP_FIXEDID))
		be16_add_cpu(&ip_hdr(link)->id, offset / shinfo->gso_size);
}

static void set_lengths(struct sk_buff *skb, u32 headers)
{
	u32 segments = DIV_ROUND_UP(skb->len - headers, skb_shinfo(skb)->gso_size);
	u32 len = skb->len - skb_transport_offset(skb);
	struct tcphdr *th = tcp_hdr(skb);

	if (skb->protocol == htons(ETH_P_IP)) {
		struct iphdr *ip = ip_hdr(skb);

		ip->tot_len = htons(skb->len);
		ip_send_check(ip);
		th->check = ~tcp_v4_check(len, ip->saddr, ip->daddr, 0);
	} else {
		struct ipv6hdr *ip = ipv6_hdr(skb);

		ip->payload_len = htons(len);
		th->check = ~tcp_v6_check(len, &ip->saddr, &ip->daddr, 0);
	}
	if (skb->next)
		th->psh = 0;
	if (segments > 1)
		skb_shinfo(skb)->gso_segs = segments;
	else
		skb_gso_reset(skb);
}

/**
 * gwnat_frag_list_split() - make each link of a frag_list a buffer of its own, if that helps
 * @skb: a packet with its outgoing device, no link header and no FIN
 * @headroom: what that device needs
 *
 * Return: true if the links now follow @skb by their next pointers; false if nothing changed.
 */
bool gwnat_frag_list_split(struct sk_buff *skb, u32 headroom)
{
	struct sk_buff *link;
	u32 headers, offset;

	if ((skb->dev->features & NETIF_F_FRAGLIST) || !skb_is_gso(skb) ||
	    !gwnat_skb_is_plain_tso(skb) || skb->ip_summed != CHECKSUM_PARTIAL || skb->cloned ||
	    skb_zcopy(skb) || tcp_hdr(skb)->cwr || tcp_hdr(skb)->urg)
		return false;
	headers = gwnat_gso_headers_len(skb);
	offset = own_payload(skb, headers, headroom);
	if (!offset)
		return false;

	skb->next = skb_shinfo(skb)->frag_list;
	skb_frag_list_init(skb);
	for (link = skb->next; link; link = link->next) {
		u32 payload = link->len;

		skb->len -= payload;
		skb->data_len -= payload;
		skb->truesize -= link->truesize;
		if (skb_headroom(link) < headers + headroom)
			skb_reserve(link, headers + headroom - skb_headroom(link));
		copy_headers(link, skb, headers, offset);
		set_lengths(link, headers);
		offset += payload;
	}
	set_lengths(skb, headers);
	return true;
}
