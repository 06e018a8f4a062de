/* SPDX-License-Identifier: GPL-2.0 */
/* A device and its counters. devices.c adds and removes them. */
#ifndef _GWNAT_PORT_H
#define _GWNAT_PORT_H

#include "gateway.h"

#include <linux/rtnetlink.h>

struct gwnat_volume {
	u64 packets;
	u64 bytes;
};

struct gwnat_traffic {
	struct gwnat_volume rx;
	struct gwnat_volume tx;
};

struct gwnat_port_counters {
	struct gwnat_traffic fast;
	struct gwnat_traffic slow;
} ____cacheline_aligned;

/**
 * struct gwnat_port - a network device as the gateway sees it
 * @gw: its gateway
 * @counters: the forwarded traffic
 * @forwards: it has carried a connection that could be fast, so its events void leases
 * @hook: names the device; has a function while it is registered, which RTNL guards
 * @rcu: for freeing
 */
struct gwnat_port {
	struct gwnat_gateway *gw;
	struct gwnat_port_counters __percpu *counters;
	bool forwards;
	struct nf_hook_ops hook;
	struct rcu_head rcu;
};

static inline struct gwnat_port __rcu **gwnat_port_slot(struct gwnat_gateway *gw, u32 ifindex)
{
	return &gw->nearby_ports[ifindex % ARRAY_SIZE(gw->nearby_ports)];
}

/* Under RCU or RTNL. Every slow packet asks twice, and xa_load() takes 90 instructions. */
static inline struct gwnat_port *gwnat_port_find(struct gwnat_gateway *gw, int ifindex)
{
	struct gwnat_port *port = rcu_dereference_rtnl(*gwnat_port_slot(gw, ifindex));

	if (likely(port && port->hook.dev->ifindex == ifindex))
		return port;
	return xa_load(&gw->ports, ifindex);
}

/* The packets that a buffer stands for on the wire. */
static inline u32 gwnat_skb_segments(const struct sk_buff *skb)
{
	return skb_is_gso(skb) ? skb_shinfo(skb)->gso_segs ?: 1 : 1;
}

static inline void gwnat_volume_add(struct gwnat_volume __percpu *volume, u32 packets, u32 bytes)
{
	this_cpu_add(volume->packets, packets);
	this_cpu_add(volume->bytes, bytes);
}

static inline void gwnat_port_note_forwarding(struct gwnat_port *port)
{
	if (unlikely(!READ_ONCE(port->forwards)))
		WRITE_ONCE(port->forwards, true);
}

#endif /* _GWNAT_PORT_H */
