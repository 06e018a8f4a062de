// SPDX-License-Identifier: GPL-2.0
/* The way out for any buffer on any device. A frame goes down from its routed device as far as
 * nothing would happen to it, and where something would, dev_queue_xmit() takes over.
 */
#include "transmit.h"

#include "frag_list.h"

/* The general tier suits every kind of device. It needs the route: IPoIB, for
 * one, reports a peer's smaller MTU through it.
 */
noinline unsigned int gwnat_transmit_general(const struct gwnat_gateway *gw, struct sk_buff *skb,
					     const struct gwnat_verdict *verdict)
{
	skb->dev = verdict->neigh->dev;
	gwnat_batch_flush(gw);
	gwnat_count(gw, GWNAT_SENT_GENERAL);
	gwnat_clear_cb(skb);
	skb_dst_set_noref(skb, verdict->dst);
	neigh_output(verdict->neigh, skb, false);
	return NF_STOLEN;
}

/* For a frame that has its link header. @dst may be NULL if it has a route, or needs none. */
noinline void gwnat_leave_to_device(const struct gwnat_gateway *gw, struct sk_buff *skb,
				    struct dst_entry *dst, bool slow)
{
	gwnat_batch_flush(gw);
	if (dst)
		skb_dst_set_noref(skb, dst);
	gwnat_enqueue(gw, skb, slow);
}

static __always_inline struct gwnat_load load_of(const struct sk_buff *skb,
						 enum gwnat_buffer buffer, bool slow)
{
	struct gwnat_load load = { .bytes = skb->len, .packets = 1, .slow = slow };

	if (buffer == GWNAT_BUFFER_TSO || (buffer == GWNAT_BUFFER_ANY && skb_is_gso(skb))) {
		load.packets = skb_shinfo(skb)->gso_segs ?: 1;
		load.bytes += (load.packets - 1) * gwnat_gso_headers_len(skb);
	}
	return load;
}

/* For a card that does not insert tags. A qdisc that classifies wants the tag where it is. */
static noinline void send_with_tag_inside(const struct gwnat_gateway *gw, struct sk_buff *skb,
					  struct netdev_queue *queue, struct gwnat_load load)
{
	if (rcu_dereference_bh(queue->qdisc)->enqueue && !gwnat_batch_suits(queue)) {
		gwnat_batch_flush(gw);
		return gwnat_enqueue_picked(gw, skb, load.slow);
	}
	skb = __vlan_hwaccel_push_inside(skb);
	if (likely(skb))
		gwnat_batch_send(gw, skb, skb->dev, queue, load);
	else
		gwnat_count(gw, GWNAT_DECLINE_NO_MEMORY);
}

/* For a frame on a device with nothing below it. False if that must see to it. */
static __always_inline bool send_to_card(const struct gwnat_gateway *gw, struct sk_buff *skb,
					 struct net_device *dev, enum gwnat_buffer buffer,
					 bool slow)
{
	netdev_features_t features = 0;
	struct netdev_queue *queue;
	struct gwnat_load load;

	if (gwnat_direct_wants_route(dev))
		return false;
	if (skb_vlan_tag_present(skb) || !gwnat_needs_no_offload(skb, buffer)) {
		features = gwnat_features(skb, dev, buffer);
		if (unlikely(!gwnat_features_suffice(skb, features, buffer)))
			return false;
	}
	if (slow)
		skb_dst_drop(skb);

	load = load_of(skb, buffer, slow);
	queue = gwnat_direct_pick_queue(skb, dev);
	if (skb_vlan_tag_present(skb) &&
	    unlikely(!vlan_hw_offload_capable(features, skb->vlan_proto)))
		send_with_tag_inside(gw, skb, queue, load);
	else
		gwnat_batch_send(gw, skb, dev, queue, load);
	return true;
}

/* False, with nothing changed, if the neighbour layer must see the packet. A slow packet has its
 * own route, and no @verdict.
 */
static __always_inline bool send_frame(const struct gwnat_gateway *gw, struct sk_buff *skb,
				       const struct neighbour *neigh,
				       const struct gwnat_verdict *verdict,
				       enum gwnat_buffer buffer, bool slow)
{
	struct net_device *dev = skb->dev;

	if (unlikely(skb->encapsulation))
		return false;
	if (gwnat_is_vlan(dev) ? unlikely(!gwnat_neigh_is_usable(neigh) ||
					  !gwnat_vlan_write_header(skb, neigh)) :
				 unlikely(!gwnat_write_cached_header(skb->data, neigh)))
		return false;
	gwnat_push_header(skb);

	if (gwnat_is_stacked(dev))
		dev = gwnat_stacked_descend(skb, dev, slow ? NULL : &verdict->bond, buffer);
	if (unlikely(!dev || !send_to_card(gw, skb, dev, buffer, slow)))
		gwnat_leave_to_device(gw, skb, slow ? NULL : verdict->dst, slow);
	return true;
}

static noinline void send_links(const struct gwnat_gateway *gw, struct sk_buff *skb,
				const struct gwnat_verdict *verdict)
{
	while (skb) {
		struct sk_buff *next = skb->next;

		skb_mark_not_on_list(skb);
		if (skb_is_gso(skb))
			gwnat_transmit_tso(gw, skb, verdict);
		else
			gwnat_transmit(gw, skb, verdict);
		skb = next;
	}
}

static __always_inline unsigned int send_fast(const struct gwnat_gateway *gw, struct sk_buff *skb,
					      const struct gwnat_verdict *verdict,
					      enum gwnat_buffer buffer)
{
	if (unlikely(verdict->tier == GWNAT_TIER_GENERAL))
		return gwnat_transmit_general(gw, skb, verdict);
	skb->dev = verdict->neigh->dev;
	if (buffer != GWNAT_BUFFER_PACKET && skb_has_frag_list(skb) &&
	    gwnat_frag_list_split(skb, verdict->headroom))
		send_links(gw, skb, verdict);
	else if (unlikely(!send_frame(gw, skb, verdict->neigh, verdict, buffer, false)))
		return gwnat_transmit_general(gw, skb, verdict);
	return NF_STOLEN;
}

unsigned int gwnat_transmit(const struct gwnat_gateway *gw, struct sk_buff *skb,
			    const struct gwnat_verdict *verdict)
{
	return send_fast(gw, skb, verdict, GWNAT_BUFFER_ANY);
}

unsigned int gwnat_transmit_tso(const struct gwnat_gateway *gw, struct sk_buff *skb,
				const struct gwnat_verdict *verdict)
{
	return send_fast(gw, skb, verdict, GWNAT_BUFFER_TSO);
}

unsigned int __gwnat_transmit_packet(const struct gwnat_gateway *gw, struct sk_buff *skb,
				     const struct gwnat_verdict *verdict)
{
	return send_fast(gw, skb, verdict, GWNAT_BUFFER_PACKET);
}

/* For a packet that the stack has routed. False leaves it as it was. */
bool gwnat_transmit_slow(const struct gwnat_gateway *gw, struct sk_buff *skb,
			 const struct neighbour *neigh)
{
	return send_frame(gw, skb, neigh, NULL, GWNAT_BUFFER_ANY, true);
}
