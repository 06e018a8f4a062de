// SPDX-License-Identifier: GPL-2.0
/* Follows the namespace's devices. Each is counted, and hooked while leases are
 * granted: an answer may come in by any of them, and conntrack must be brought
 * up to date before it judges one.
 */
#include "devices.h"

#include "generation.h"
#include "port.h"
#include "reaper.h"
#include "repeat.h"
#include "stacked_rx.h"

#include <linux/slab.h>

static void port_set_hook(struct gwnat_port *port, nf_hookfn *wanted)
{
	ASSERT_RTNL();
	if (wanted == port->hook.hook)
		return;
	if (port->hook.hook)
		nf_unregister_net_hook(port->gw->net, &port->hook);
	port->hook.hook = wanted;
	/* After a failure, the device's next event tries again. */
	if (wanted && nf_register_net_hook(port->gw->net, &port->hook))
		port->hook.hook = NULL;
}

/* A member's packets get their turn on the bond or bridge. */
static void port_update(struct gwnat_port *port)
{
	struct net_device *dev = port->hook.dev;

	if (!port->gw->ports_hooked)
		port_set_hook(port, NULL);
	else if (!netdev_master_upper_dev_get(dev))
		port_set_hook(port, gwnat_repeat);
	else
		port_set_hook(port,
			      gwnat_stacked_is_plain_member(dev) ? gwnat_repeat_member : NULL);
}

static void update_members(struct gwnat_gateway *gw, struct net_device *bond)
{
	struct net_device *member;
	struct list_head *iter;

	netdev_for_each_lower_dev(bond, member, iter) {
		struct gwnat_port *port = gwnat_port_find(gw, member->ifindex);

		if (port)
			port_update(port);
	}
}

static void port_free(struct rcu_head *rcu)
{
	struct gwnat_port *port = container_of(rcu, struct gwnat_port, rcu);

	free_percpu(port->counters);
	kfree(port);
}

/* Without memory the device works as ever, on the slow path and uncounted. */
static void port_add(struct gwnat_gateway *gw, struct net_device *dev)
{
	struct gwnat_port __rcu **slot = gwnat_port_slot(gw, dev->ifindex);
	struct gwnat_port *port = kzalloc(sizeof(*port), GFP_KERNEL);

	if (!port)
		return;
	port->gw = gw;
	port->hook = (struct nf_hook_ops){
		.dev = dev,
		.priv = port,
		.pf = NFPROTO_NETDEV,
		.hooknum = NF_NETDEV_INGRESS,
		.priority = INT_MAX,
	};
	port->counters = alloc_percpu(struct gwnat_port_counters);
	if (!port->counters || xa_insert(&gw->ports, dev->ifindex, port, GFP_KERNEL))
		port_free(&port->rcu);
	else if (!rcu_access_pointer(*slot))
		rcu_assign_pointer(*slot, port);
}

/* Paths point to ports' counters without holding them. That is safe because a path is
 * followed only in its own generation, which ends before the grace period does.
 */
static void port_remove(struct gwnat_gateway *gw, struct gwnat_port *port)
{
	struct gwnat_port __rcu **slot = gwnat_port_slot(gw, port->hook.dev->ifindex);

	if (rcu_access_pointer(*slot) == port)
		RCU_INIT_POINTER(*slot, NULL);
	xa_erase(&gw->ports, port->hook.dev->ifindex);
	gwnat_generation_bump(gw);
	if (READ_ONCE(port->forwards))
		gwnat_reaper_hurry(gw);
	port_set_hook(port, NULL);
	call_rcu(&port->rcu, port_free);
}

static int device_event(struct notifier_block *nb, unsigned long event, void *info)
{
	struct gwnat_gateway *gw = container_of(nb, struct gwnat_gateway, device_notifier);
	struct net_device *dev = netdev_notifier_info_to_dev(info);
	struct gwnat_port *port;

	if (event == NETDEV_REGISTER && !(dev->flags & IFF_LOOPBACK))
		port_add(gw, dev);
	port = gwnat_port_find(gw, dev->ifindex);
	/* UNREGISTER is repeated while a device waits, and its index may be in new hands. */
	if (!port || port->hook.dev != dev)
		return NOTIFY_DONE;

	if (event == NETDEV_UNREGISTER) {
		port_remove(gw, port);
		return NOTIFY_DONE;
	}
	if (READ_ONCE(port->forwards))
		gwnat_generation_bump(gw);
	port_update(port);
	if (event == NETDEV_CHANGEUPPER && netif_is_bond_master(dev))
		update_members(gw, dev);
	return NOTIFY_DONE;
}

/* Registering the notifier reports each present device, and unregistering it removes each. */
int gwnat_devices_init(struct gwnat_gateway *gw)
{
	xa_init(&gw->ports);
	gw->device_notifier.notifier_call = device_event;
	return register_netdevice_notifier_net(gw->net, &gw->device_notifier);
}

void gwnat_devices_uninit(struct gwnat_gateway *gw)
{
	unregister_netdevice_notifier_net(gw->net, &gw->device_notifier);
	xa_destroy(&gw->ports);
}

void gwnat_devices_set_hooked(struct gwnat_gateway *gw, bool hooked)
{
	struct gwnat_port *port;
	unsigned long ifindex;

	rtnl_lock();
	gw->ports_hooked = hooked;
	xa_for_each(&gw->ports, ifindex, port)
		port_update(port);
	rtnl_unlock();
}
