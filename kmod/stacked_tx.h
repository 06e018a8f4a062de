/* SPDX-License-Identifier: GPL-2.0 */
/* The way down from a VLAN and a bond to a card, when dev_queue_xmit() would only call their
 * drivers. It does what those would. Members and watchers are read for each packet, so a failover
 * or a new capture holds from the next one on.
 */
#ifndef _GWNAT_STACKED_TX_H
#define _GWNAT_STACKED_TX_H

#include "enqueue.h"
#include "offload.h"
#include "path.h"

#ifndef HAVE_STACKED
#define gwnat_is_vlan(dev) false
#define gwnat_is_stacked(dev) false
#define gwnat_vlan_write_header(skb, neigh) false
#define gwnat_stacked_ask_bond(skb) ((struct gwnat_bond_choice){})
#define gwnat_stacked_descend(skb, dev, choice, buffer) NULL
#else
#include "compat/stacked.h"

#define gwnat_is_vlan(dev) is_vlan_dev(dev)

static __always_inline bool gwnat_is_stacked(const struct net_device *dev)
{
	return is_vlan_dev(dev) || netif_is_bond_master(dev);
}

/* Writes in front of the packet, for a VLAN's neighbours cache no header. Without the flag, the
 * header would hold the tag.
 */
static __always_inline bool gwnat_vlan_write_header(struct sk_buff *skb,
						    const struct neighbour *neigh)
{
	unsigned int seq = raw_seqcount_begin(&neigh->ha_lock.seqcount);
	const struct net_device *vlan = skb->dev;
	struct ethhdr *eth = (void *)skb->data - ETH_HLEN;

	memcpy(eth->h_dest, neigh->ha, ETH_ALEN);
	memcpy(eth->h_source, vlan->dev_addr, ETH_ALEN);
	eth->h_proto = skb->protocol;
	return (vlan_dev_priv(vlan)->flags & VLAN_FLAG_REORDER_HDR) &&
	       !read_seqretry(&neigh->ha_lock, seq);
}

/* An administrator may have turned an offload off on this device alone. */
static __always_inline bool only_passes_on(struct sk_buff *skb, struct net_device *dev, u32 queue,
					   enum gwnat_buffer buffer)
{
	if (unlikely(!(dev->flags & IFF_UP) || compat_dev_has_egress_hook(dev) ||
		     dev_nit_active(dev) ||
		     rcu_dereference_bh(netdev_get_tx_queue(dev, queue)->qdisc)->enqueue))
		return false;
	return likely(gwnat_device_takes(skb, dev, buffer));
}

/* What vlan_dev_hard_start_xmit() does. */
static __always_inline struct net_device *below_vlan(struct sk_buff *skb, struct net_device *vlan,
						     enum gwnat_buffer buffer)
{
	const struct vlan_dev_priv *priv = vlan_dev_priv(vlan);

	if (unlikely(vlan->real_num_tx_queues != 1 || !only_passes_on(skb, vlan, 0, buffer)))
		return NULL;
	skb_set_queue_mapping(skb, 0);
	__vlan_hwaccel_put_tag(skb, priv->vlan_proto,
			       priv->vlan_id | vlan_dev_get_egress_qos_mask(vlan, skb->priority));
	compat_vlan_count(priv, tx, 1, skb->len);
	gwnat_frame_cb(skb)->vlan_index = vlan->ifindex;
	return priv->real_dev;
}

static __always_inline bool hashes(const struct bonding *bond)
{
	return BOND_MODE(bond) == BOND_MODE_8023AD || BOND_MODE(bond) == BOND_MODE_XOR;
}

/* Then all of a flow's packets have one hash. */
static __always_inline bool hashes_addresses_and_ports(const struct bonding *bond)
{
	return hashes(bond) && READ_ONCE(bond->params.xmit_policy) == BOND_XMIT_POLICY_LAYER34;
}

/* Whether the bond sends each frame, unchanged, to the member that it names when asked. */
static __always_inline bool keeps_to_its_answer(struct bonding *bond)
{
	const struct slave *slave;
	struct list_head *iter;

	if (BOND_MODE(bond) != BOND_MODE_ACTIVEBACKUP)
		return hashes(bond);
	bond_for_each_slave_rcu(bond, slave, iter) {
		if (unlikely(READ_ONCE(slave->queue_id)))
			return false;
	}
	return true;
}

/* For a packet on its way out by a device that gwnat_is_stacked(). Hashing takes 240 instructions. */
static inline struct gwnat_bond_choice gwnat_stacked_ask_bond(struct sk_buff *skb)
{
	struct net_device *dev =
		is_vlan_dev(skb->dev) ? vlan_dev_priv(skb->dev)->real_dev : skb->dev;
	struct bonding *bond = netdev_priv(dev);
	const struct bond_up_slave *usable;
	const struct net_device *member;

	if (!netif_is_bond_master(dev) || !hashes_addresses_and_ports(bond))
		return (struct gwnat_bond_choice){};
	usable = rcu_dereference(bond->usable_slaves);
	member = netdev_get_xmit_slave(dev, skb, false);
	for (u32 i = 0, count = usable ? READ_ONCE(usable->count) : 0; i < count; i++) {
		if (usable->arr[i]->dev == member &&
		    usable == rcu_access_pointer(bond->usable_slaves))
			return (struct gwnat_bond_choice){ .members = count, .index = i };
	}
	return (struct gwnat_bond_choice){};
}

static __always_inline struct net_device *member_for(struct sk_buff *skb, struct net_device *dev,
						     const struct gwnat_bond_choice *choice)
{
	struct bonding *bond = netdev_priv(dev);

	if (choice && choice->members && likely(hashes_addresses_and_ports(bond))) {
		const struct bond_up_slave *usable = rcu_dereference(bond->usable_slaves);

		if (likely(usable && READ_ONCE(usable->count) == choice->members))
			return usable->arr[choice->index]->dev;
	}
	return keeps_to_its_answer(bond) ? netdev_get_xmit_slave(dev, skb, false) : NULL;
}

static __always_inline struct net_device *below_bond(struct sk_buff *skb, struct net_device *bond,
						     const struct gwnat_bond_choice *choice,
						     enum gwnat_buffer buffer)
{
	u32 queue = skb_rx_queue_recorded(skb) ? skb_get_rx_queue(skb) : 0;

	if (unlikely(queue >= bond->real_num_tx_queues))
		queue %= bond->real_num_tx_queues;
	return only_passes_on(skb, bond, queue, buffer) ? member_for(skb, bond, choice) : NULL;
}

/**
 * gwnat_stacked_descend() - move a frame down through a VLAN, a bond, or a VLAN on a bond
 * @skb: untagged, with its link header
 * @dev: its device
 * @choice: the lease's, or NULL
 * @buffer: what is known of @skb
 *
 * Return: skb->dev if that now lies below them all, or NULL if it is one that must see the frame.
 */
static __always_inline struct net_device *
gwnat_stacked_descend(struct sk_buff *skb, struct net_device *dev,
		      const struct gwnat_bond_choice *choice, enum gwnat_buffer buffer)
{
	if (is_vlan_dev(dev)) {
		dev = below_vlan(skb, dev, buffer);
		if (unlikely(!dev))
			return NULL;
		skb->dev = dev;
	}
	if (netif_is_bond_master(dev)) {
		dev = below_bond(skb, dev, choice, buffer);
		if (unlikely(!dev))
			return NULL;
		skb->dev = dev;
	}
	return likely(!gwnat_is_stacked(dev)) ? dev : NULL;
}
#endif /* HAVE_STACKED */

#endif /* _GWNAT_STACKED_TX_H */
