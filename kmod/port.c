// SPDX-License-Identifier: GPL-2.0
/* Follows the namespace's devices. Each is counted, but only one that forwards
 * is hooked, so a storage network or a bond's member pays nothing.
 */
#include "port.h"

#include "generation.h"
#include "reaper.h"
#include "repeat.h"

#include <linux/rtnetlink.h>
#include <linux/slab.h>

void gwnat_port_request_hook(struct gwnat_port *port)
{
	if (likely(READ_ONCE(port->forwards)))
		return;
	WRITE_ONCE(port->forwards, true);
	queue_work(system_highpri_wq, &port->gw->hook_work);
}

static void hook_forwarding_ports(struct work_struct *work)
{
	struct gwnat_gateway *gw = container_of(work, struct gwnat_gateway, hook_work);
	struct gwnat_port *port;
	unsigned long ifindex;

	rtnl_lock();
	xa_for_each(&gw->ports, ifindex, port) {
		if (port->hooked || !READ_ONCE(port->forwards))
			continue;
		/* After a failure, the next packet asks again. */
		if (nf_register_net_hook(gw->net, &port->hook))
			WRITE_ONCE(port->forwards, false);
		else
			port->hooked = true;
	}
	rtnl_unlock();
}

static void port_unhook(struct gwnat_port *port)
{
	ASSERT_RTNL();
	if (port->hooked)
		nf_unregister_net_hook(port->gw->net, &port->hook);
	port->hooked = false;
	WRITE_ONCE(port->forwards, false);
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
	struct gwnat_port *port = kzalloc(sizeof(*port), GFP_KERNEL);

	if (!port)
		return;
	port->gw = gw;
	port->hook = (struct nf_hook_ops){
		.hook = gwnat_repeat,
		.dev = dev,
		.priv = port,
		.pf = NFPROTO_NETDEV,
		.hooknum = NF_NETDEV_INGRESS,
		.priority = INT_MAX,
	};
	port->counters = alloc_percpu(struct gwnat_port_counters);
	if (!port->counters || xa_insert(&gw->ports, dev->ifindex, port, GFP_KERNEL))
		port_free(&port->rcu);
}

/* Paths point to ports without holding them. That is safe because a path is
 * followed only in its own generation, which ends before the grace period does.
 */
static void port_remove(struct gwnat_gateway *gw, struct gwnat_port *port)
{
	xa_erase(&gw->ports, port->hook.dev->ifindex);
	gwnat_generation_bump(gw);
	if (port->hooked)
		gwnat_reaper_hurry(gw);
	port_unhook(port);
	call_rcu(&port->rcu, port_free);
}

static int device_event(struct notifier_block *nb, unsigned long event, void *info)
{
	struct gwnat_gateway *gw = container_of(nb, struct gwnat_gateway, device_notifier);
	struct net_device *dev = netdev_notifier_info_to_dev(info);
	struct gwnat_port *port = gwnat_port_find(gw, dev->ifindex);

	if (event == NETDEV_REGISTER && !port && !(dev->flags & IFF_LOOPBACK))
		port_add(gw, dev);
	/* UNREGISTER is repeated while a device waits, and its index may be in new hands. */
	if (!port || port->hook.dev != dev)
		return NOTIFY_DONE;

	if (event == NETDEV_UNREGISTER) {
		port_remove(gw, port);
	} else if (READ_ONCE(port->forwards)) {
		gwnat_generation_bump(gw);
		/* Its packets now get their turn on the bond or bridge. */
		if (event == NETDEV_CHANGEUPPER && netdev_master_upper_dev_get(dev))
			port_unhook(port);
	}
	return NOTIFY_DONE;
}

/* Registering the notifier reports each present device, and unregistering it removes each. */
int gwnat_ports_init(struct gwnat_gateway *gw)
{
	xa_init(&gw->ports);
	INIT_WORK(&gw->hook_work, hook_forwarding_ports);
	gw->device_notifier.notifier_call = device_event;
	return register_netdevice_notifier_net(gw->net, &gw->device_notifier);
}

void gwnat_ports_uninit(struct gwnat_gateway *gw)
{
	unregister_netdevice_notifier_net(gw->net, &gw->device_notifier);
	xa_destroy(&gw->ports);
}

/* The caller has seen to it that no packet asks for a hook any more. */
void gwnat_ports_unhook(struct gwnat_gateway *gw)
{
	struct gwnat_port *port;
	unsigned long ifindex;

	cancel_work_sync(&gw->hook_work);
	rtnl_lock();
	xa_for_each(&gw->ports, ifindex, port)
		port_unhook(port);
	rtnl_unlock();
}
