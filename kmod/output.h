/* SPDX-License-Identifier: GPL-2.0 */
/* Lets slow packets use the direct tier too, after they have met every rule. Most packets of a
 * short connection are slow, and a sixth of their cost lies below the last hook.
 */
#ifndef _GWNAT_OUTPUT_H
#define _GWNAT_OUTPUT_H

#include "ip.h"
#include "transmit.h"

/* Others may have our priority, and conntrack's confirmation does. False if one takes the packet. */
static __always_inline bool pass_later_hooks(struct sk_buff *skb, const struct nf_hook_state *state,
					     const struct nf_hook_entries *hooks, u32 first)
{
	return nf_hook_slow(skb, (struct nf_hook_state *)state, hooks, first) == 1;
}

/* The place of the hook after ours, or 0 if ours is being removed. */
static __always_inline u32 next_hook(const struct gwnat_gateway *gw,
				     const struct nf_hook_entries *hooks)
{
	u32 next = hooks ? hooks->num_hook_entries : 0;

	while (next && hooks->hooks[next - 1].priv != gw)
		next--;
	return next;
}

/* Whether ip_finish_output() would only pass it to the neighbour layer. */
static __always_inline bool needs_no_finish(const struct sk_buff *skb, bool ipv6)
{
	return gwnat_ip(ipv6, is_plain, (void *)skb->data) && !gwnat_ip(ipv6, reassembled, skb) &&
	       skb->len <= gwnat_ip(ipv6, mtu, skb_dst(skb)) &&
	       skb_headroom(skb) >= LL_RESERVED_SPACE(skb->dev);
}

static __always_inline void finish(const struct gwnat_gateway *gw, struct sk_buff *skb,
				   const struct nf_hook_state *state, const struct dst_entry *dst,
				   bool ipv6)
{
	if (likely(skb_dst(skb) == dst && needs_no_finish(skb, ipv6))) {
		const struct neighbour *neigh = gwnat_ip(ipv6, next_hop, skb);

		if (likely(neigh && neigh->dev == skb->dev && gwnat_transmit_slow(gw, skb, neigh)))
			return;
	}
	gwnat_batch_flush(gw);
	state->okfn(state->net, state->sk, skb);
}

/**
 * gwnat_output() - end the learn hook for a forwarded packet
 * @gw: the gateway
 * @skb: the packet
 * @state: the hook's
 * @ordinary: its connection and route could have a lease
 * @ipv6: a constant
 *
 * Return: the hook's verdict.
 */
static __always_inline unsigned int gwnat_output(const struct gwnat_gateway *gw,
						 struct sk_buff *skb,
						 const struct nf_hook_state *state, bool ordinary,
						 bool ipv6)
{
	const struct dst_entry *dst = skb_dst(skb);
	const struct nf_hook_entries *hooks;
	u32 next;

	/* It comes from a queue to userspace, where it has waited longer than any batch. */
	if (unlikely(!in_softirq()))
		return NF_ACCEPT;

	hooks = ipv6 ? rcu_dereference(gw->net->nf.hooks_ipv6[NF_INET_POST_ROUTING]) :
		       rcu_dereference(gw->net->nf.hooks_ipv4[NF_INET_POST_ROUTING]);
	next = next_hook(gw, hooks);
	if (!ordinary || !next || gwnat_tier_of(gw, skb->dev) == GWNAT_TIER_GENERAL ||
	    skb_is_gso(skb) || skb->destructor || skb_has_extensions(skb)) {
		gwnat_batch_flush(gw);
		return NF_ACCEPT;
	}
	if (pass_later_hooks(skb, state, hooks, next))
		finish(gw, skb, state, dst, ipv6);
	return NF_STOLEN;
}

#endif /* _GWNAT_OUTPUT_H */
