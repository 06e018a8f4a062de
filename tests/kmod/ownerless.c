// SPDX-License-Identifier: GPL-2.0
/* A NIC's buffers belong to no socket, while a veth's or a tap's still belong to
 * their sender, and gwnat has other code for those. This takes the owner away on
 * every device that could be a NIC, ahead of every other hook.
 */
#include <linux/if_vlan.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/xarray.h>

/* If set, one buffer in so many keeps its owner. */
static unsigned int spared;
module_param(spared, uint, 0600);

struct watch {
	struct nf_hook_ops hook;
	struct rcu_head rcu;
};

static DEFINE_XARRAY(watches);

static unsigned int orphan(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	unsigned int period = READ_ONCE(spared);

	if (!skb_shared(skb) && (!period || get_random_u32() % period))
		skb_orphan(skb);
	return NF_ACCEPT;
}

static void watch_device(struct net_device *dev)
{
	struct watch *watch = kzalloc(sizeof(*watch), GFP_KERNEL);

	/* The torture test makes allocations fail. */
	if (!watch)
		return;
	watch->hook = (struct nf_hook_ops){ .hook = orphan,
					    .dev = dev,
					    .pf = NFPROTO_NETDEV,
					    .hooknum = NF_NETDEV_INGRESS,
					    .priority = INT_MIN };
	if (!xa_insert(&watches, (unsigned long)dev, watch, GFP_KERNEL) &&
	    !nf_register_net_hook(dev_net(dev), &watch->hook))
		return;
	xa_erase(&watches, (unsigned long)dev);
	kfree(watch);
}

/* gwnat would not pass by a bond or a VLAN that had our hook. */
static bool could_be_nic(const struct net_device *dev)
{
	return !(dev->flags & IFF_LOOPBACK) && !netif_is_bond_master(dev) && !is_vlan_dev(dev);
}

static int on_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *dev = netdev_notifier_info_to_dev(info);
	struct watch *watch;

	if (event == NETDEV_REGISTER && could_be_nic(dev))
		watch_device(dev);
	watch = event == NETDEV_UNREGISTER ? xa_erase(&watches, (unsigned long)dev) : NULL;
	if (watch) {
		nf_unregister_net_hook(dev_net(dev), &watch->hook);
		kfree_rcu(watch, rcu);
	}
	return NOTIFY_DONE;
}

static struct notifier_block notifier = { .notifier_call = on_event };

static int __init ownerless_init(void)
{
	return register_netdevice_notifier(&notifier);
}

module_init(ownerless_init);
MODULE_DESCRIPTION("Buffers without an owner for gwnat's tests");
MODULE_LICENSE("GPL");
