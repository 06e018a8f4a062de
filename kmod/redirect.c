// SPDX-License-Identifier: GPL-2.0
/* A download shaper redirects what arrives to an ifb device. On its way back, the packet skips
 * every ingress hook. It gets its turn here, before conntrack, which could not otherwise know of
 * the fast packets that it answers.
 */
#include "redirect.h"

#include <linux/if_vlan.h>

#include "port.h"
#include "repeat.h"

static unsigned int repeat_redirected(void *gw, struct sk_buff *skb,
				      const struct nf_hook_state *state)
{
	struct gwnat_port *port;

	if (likely(!compat_skb_was_redirected_at_ingress(skb)))
		return NF_ACCEPT;
	/* br_netfilter calls PREROUTING for a frame that is still on the bridge's port. */
	if (skb->dev != state->in || skb_vlan_tag_present(skb))
		return NF_ACCEPT;
	port = gwnat_port_find(gw, skb->dev->ifindex);
	/* Only a device that is hooked has packets that may be fast. */
	return port && READ_ONCE(port->hook.hook) == gwnat_repeat && in_softirq() ?
		       gwnat_repeat(port, skb, NULL) :
		       NF_ACCEPT;
}

int gwnat_redirect_register(struct gwnat_gateway *gw)
{
	gw->redirect_hooks[0] = (struct nf_hook_ops){
		.hook = repeat_redirected,
		.priv = gw,
		.pf = NFPROTO_IPV4,
		.hooknum = NF_INET_PRE_ROUTING,
		.priority = INT_MIN,
	};
	gw->redirect_hooks[1] = gw->redirect_hooks[0];
	gw->redirect_hooks[1].pf = NFPROTO_IPV6;
	return nf_register_net_hooks(gw->net, gw->redirect_hooks, ARRAY_SIZE(gw->redirect_hooks));
}

void gwnat_redirect_unregister(struct gwnat_gateway *gw)
{
	nf_unregister_net_hooks(gw->net, gw->redirect_hooks, ARRAY_SIZE(gw->redirect_hooks));
}
