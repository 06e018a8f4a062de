/* SPDX-License-Identifier: GPL-2.0 */
/* The way up from a card to its bond and VLAN. The stack gives each of those a whole round of
 * receiving, mostly to find that nobody watches it. We look for watchers ourselves, and do what
 * the device would. Nothing is remembered, so any change holds from the next packet on.
 *
 * @ours is the hook of a device that is no member.
 */
#ifndef _GWNAT_STACKED_RX_H
#define _GWNAT_STACKED_RX_H

#include "port.h"

#ifndef HAVE_STACKED
#define gwnat_stacked_is_plain_member(dev) false
#define gwnat_stacked_leave_parent(parent, skb, ours) NULL
#define gwnat_stacked_leave_member(member, skb, ours) NULL
#else
#include "compat/stacked.h"

/* Whether all that @dev receives goes to a bond that we hook. Needs RTNL. */
static inline bool gwnat_stacked_is_plain_member(struct net_device *dev)
{
	struct net_device *bond = netdev_master_upper_dev_get(dev);

	return netif_is_bond_master(bond) && !netdev_master_upper_dev_get(bond) &&
	       list_is_singular(&dev->adj_list.upper);
}

/* A hook after ours must find the packet on its own device. */
static __always_inline bool may_leave(const struct gwnat_port *port, const struct sk_buff *skb)
{
	const struct nf_hook_entries *hooks = rcu_dereference(skb->dev->nf_hooks_ingress);

	return likely(READ_ONCE(port->gw->settings.direct) && !skb_shared(skb) && hooks &&
		      hooks->hooks[hooks->num_hook_entries - 1].priv == port);
}

/* The port of @dev, if its round of receiving has nothing in it but our hook. */
static __always_inline struct gwnat_port *sole_watcher(struct net_device *dev, nf_hookfn *ours)
{
	const struct nf_hook_entries *hooks = rcu_dereference(dev->nf_hooks_ingress);

	if (unlikely(!hooks || hooks->num_hook_entries != 1 ||
		     READ_ONCE(hooks->hooks[0].hook) != ours))
		return NULL;
	if (unlikely(compat_dev_has_ingress_filter(dev) || rcu_access_pointer(dev->xdp_prog) ||
		     dev_nit_active(dev)))
		return NULL;
	return hooks->hooks[0].priv;
}

/* What vlan_do_receive() does with a frame for this host. */
static __always_inline struct gwnat_port *enter_vlan(struct sk_buff *skb, nf_hookfn *ours)
{
	struct net_device *vlan =
		__vlan_find_dev_deep_rcu(skb->dev, skb->vlan_proto, skb_vlan_tag_get_id(skb));
	const struct vlan_dev_priv *priv;
	struct gwnat_port *port;

	if (unlikely(!vlan))
		return NULL;
	priv = vlan_dev_priv(vlan);
	if (unlikely(priv->real_dev != skb->dev || !(vlan->flags & IFF_UP) ||
		     !(priv->flags & VLAN_FLAG_REORDER_HDR)))
		return NULL;
	port = sole_watcher(vlan, ours);
	if (unlikely(!port))
		return NULL;

	skb->dev = vlan;
	skb->skb_iif = vlan->ifindex;
	skb->priority = priv->ingress_priority_map[skb->vlan_tci >> VLAN_PRIO_SHIFT];
	__vlan_hwaccel_clear_tag(skb);
	compat_vlan_count(priv, rx, 1, skb->len);
	return port;
}

/* Moves a tagged packet for this host up to its VLAN, and returns that port; or else NULL. The
 * stack goes on from skb->dev, so a packet that our hook then accepts stays there.
 */
static __always_inline struct gwnat_port *
gwnat_stacked_leave_parent(const struct gwnat_port *parent, struct sk_buff *skb, nf_hookfn *ours)
{
	struct gwnat_port *vlan = may_leave(parent, skb) ? enter_vlan(skb, ours) : NULL;

	if (likely(vlan))
		gwnat_count(parent->gw, GWNAT_RECEIVED_DIRECT);
	return vlan;
}

/* The same for an IP packet on a bond's member, up to the bond or a VLAN on it. An error means
 * that the packet is gone.
 */
static __always_inline struct gwnat_port *
gwnat_stacked_leave_member(const struct gwnat_port *member, struct sk_buff *skb, nf_hookfn *ours)
{
	struct net_device *dev = skb->dev;
	rx_handler_func_t *handler = rcu_dereference(dev->rx_handler);
	struct gwnat_port *bond;
	struct sk_buff *handled = skb; /* it replaces only a shared one */
	rx_handler_result_t result;

	if (unlikely(!handler || !netif_is_bond_slave(dev) || !may_leave(member, skb)))
		return NULL;
	/* The bond knows which members count, and notes that this one is alive. It is no harm if
	 * the stack then asks again.
	 */
	result = handler(&handled);
	if (unlikely(result != RX_HANDLER_ANOTHER))
		return result == RX_HANDLER_CONSUMED ? ERR_PTR(-ENOMEM) : NULL;
	bond = sole_watcher(skb->dev, ours);
	if (unlikely(!bond)) {
		skb->dev = dev;
		return NULL;
	}
	skb->skb_iif = skb->dev->ifindex;
	gwnat_count(member->gw, GWNAT_RECEIVED_DIRECT);
	return skb_vlan_tag_present(skb) ? enter_vlan(skb, ours) ?: bond : bond;
}
#endif /* HAVE_STACKED */

#endif /* _GWNAT_STACKED_RX_H */
