// SPDX-License-Identifier: GPL-2.0
/* Stands in front of a veth's driver, and warns of whatever dev_queue_xmit()
 * would never hand to a NIC. Writing to the "act" parameter puts the device in
 * a state that is otherwise brief or rare, without an event.
 */
#include <linux/if_vlan.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/nsproxy.h>
#include <linux/rtnetlink.h>
#include <net/arp.h>
#include <net/ip.h>
#include <net/sch_generic.h>
#include <net/tcp.h>
#if __has_include(<net/gso.h>)
#include <net/gso.h>
#endif

#define DEEPEST 12

/* Some drivers keep this much in the control block, from picking a queue until they send. */
#define DRIVER_CB_LEN 32
#define DRIVER_CB_FILL 0x3c

/* The device whose driver we are, and the one whose packets we gather or loop. */
static char *device = "eno1", *input = "eno2";
module_param(device, charp, 0);
module_param(input, charp, 0);

/* Whether to cut merged buffers and finish checksums, as a card does and a veth does not. */
static bool offloading;
module_param(offloading, bool, 0);

/* What ndo_features_check() takes away from every buffer. */
static char withdrawn[16];
module_param_string(withdrawn, withdrawn, sizeof(withdrawn), 0600);

static struct net_device *dev;
static const struct net_device_ops *real_ops;
static struct net_device_ops strict_ops;

/* The packet that comes in again, while its own transmission is under way. */
static struct sk_buff *looping;
static bool pose_as_locked, loop_next;
static int depth;

/* Packets that come in are held, to arrive again in one poll. */
static struct sk_buff_head gathered;
module_param_named(gathered, gathered.qlen, uint, 0400);
static bool gathering;

/* For each packet: "." if more were to follow, "!" for a doorbell, "x" if refused. */
static char doorbells[64];
module_param_string(doorbells, doorbells, sizeof(doorbells), 0400);
static int until_refusal;

/* For each of those packets, its transmit queue: "a" is the first. */
static char queues[sizeof(doorbells)];
module_param_string(queues, queues, sizeof(queues), 0400);

static struct netdev_queue *queue(void)
{
	return netdev_get_tx_queue(dev, 0);
}

static netdev_features_t strict_features_check(struct sk_buff *skb, struct net_device *dev,
					       netdev_features_t features)
{
	if (sysfs_streq(withdrawn, "sg"))
		return features & ~(NETIF_F_SG | NETIF_F_FRAGLIST | NETIF_F_GSO_MASK);
	if (sysfs_streq(withdrawn, "checksum"))
		return features & ~(NETIF_F_CSUM_MASK | NETIF_F_GSO_MASK);
	if (sysfs_streq(withdrawn, "tso"))
		return features & ~NETIF_F_GSO_MASK;
	if (sysfs_streq(withdrawn, "fraglist"))
		return features & ~NETIF_F_FRAGLIST;
	return features;
}

/* Cards believe these fields, while software works them out again. */
static bool describes_its_segments(const struct sk_buff *skb)
{
	const struct skb_shared_info *info = skb_shinfo(skb);
	unsigned int len = skb->len - skb_network_offset(skb);
	unsigned int payload = skb->len - skb_transport_offset(skb) - tcp_hdrlen(skb);

	if (info->gso_segs != DIV_ROUND_UP(payload, info->gso_size) ||
	    skb->ip_summed != CHECKSUM_PARTIAL ||
	    skb_checksum_start(skb) != skb_transport_header(skb))
		return false;
	if (info->gso_type & SKB_GSO_TCPV6)
		return ntohs(ipv6_hdr(skb)->payload_len) == len - sizeof(struct ipv6hdr);
	return ntohs(ip_hdr(skb)->tot_len) == len && !ip_fast_csum(ip_hdr(skb), ip_hdr(skb)->ihl);
}

static bool adds_up(const struct sk_buff *skb)
{
	unsigned int len = skb_pagelen(skb);
	const struct sk_buff *link;

	skb_walk_frags(skb, link)
		len += link->len;
	return len == skb->len;
}

static const char *offload_fault_of(struct sk_buff *skb)
{
	/* A guest's buffer keeps its flag after the stack has checked it. */
	netdev_features_t features = netif_skb_features(skb) | NETIF_F_GSO_ROBUST;

	if (netif_needs_gso(skb, features))
		return "a merged buffer that it cannot cut";
	if (skb_needs_linearize(skb, features))
		return "pieces that it cannot gather";
	if (skb->ip_summed == CHECKSUM_PARTIAL &&
	    !can_checksum_protocol(features, vlan_get_protocol(skb)))
		return "a checksum that it cannot finish";
	if (skb_vlan_tag_present(skb) && !vlan_hw_offload_capable(features, skb->vlan_proto))
		return "a tag that it cannot insert";
	if (!adds_up(skb))
		return "a wrong length";
	if (skb_is_gso(skb) && skb_is_gso_tcp(skb) && !(dev->features & NETIF_F_GSO_ROBUST) &&
	    !describes_its_segments(skb))
		return "a merged buffer with wrong headers";
	return NULL;
}

static netdev_tx_t to_wire(struct sk_buff *skb)
{
	struct sk_buff *segments = skb, *next;

	if (!offloading)
		return real_ops->ndo_start_xmit(skb, dev);
	if (offload_fault_of(skb))
		pr_warn("the driver got %s\n", offload_fault_of(skb));
	if (skb_is_gso(skb)) {
		segments = skb_gso_segment(skb, 0);
		consume_skb(skb);
		if (WARN_ON(IS_ERR_OR_NULL(segments)))
			return NETDEV_TX_OK;
	}
	skb_list_walk_safe(segments, skb, next)
	{
		skb_mark_not_on_list(skb);
		WARN_ON(skb->ip_summed == CHECKSUM_PARTIAL && skb_checksum_help(skb));
		real_ops->ndo_start_xmit(skb, dev);
	}
	return NETDEV_TX_OK;
}

static const char *fault_of(const struct sk_buff *skb)
{
	if (!(dev->flags & IFF_UP) || netif_xmit_stopped(queue()))
		return "a packet while it is stopped";
	if (skb->next)
		return "a list";
	if (skb_is_nonlinear(skb) && !(dev->features & NETIF_F_SG))
		return "fragments";
	if (skb->ip_summed == CHECKSUM_COMPLETE)
		return "a receive checksum";
	if (!skb->sk && (skb->destructor || skb->tstamp || skb->redirected))
		return "another layer's state";
	if (skb_transport_header(skb) == skb_network_header(skb))
		return "no transport header";
	if (!(dev->priv_flags & IFF_XMIT_DST_RELEASE) && !skb_dst(skb))
		return "no route";
	if (skb->cb[sizeof(struct inet_skb_parm) - 1] == 0x5a)
		return "a used control block";
	if (!skb_get_nfct(skb) && skb->cb[DRIVER_CB_LEN - 1] == DRIVER_CB_FILL &&
	    memchr_inv(skb->cb, DRIVER_CB_FILL, DRIVER_CB_LEN))
		return "its own control block changed";
	if (depth > (pose_as_locked ? 0 : DEEPEST))
		return "a call within a call";
	return NULL;
}

static void loop(void)
{
	int owner = queue()->xmit_lock_owner;

	depth++;
	if (pose_as_locked)
		queue()->xmit_lock_owner = smp_processor_id();
	netif_receive_skb(skb_copy(looping, GFP_ATOMIC));
	queue()->xmit_lock_owner = owner;
	depth--;
}

static netdev_tx_t strict_xmit(struct sk_buff *skb, struct net_device *dev)
{
	char letter[] = { 'a' + skb_get_queue_mapping(skb), 0 };
	bool refused;

	if (skb->protocol != htons(ETH_P_IP))
		return to_wire(skb);
	refused = until_refusal && !--until_refusal;
	strlcat(doorbells, refused ? "x" : netdev_xmit_more() ? "." : "!", sizeof(doorbells));
	strlcat(queues, letter, sizeof(queues));
	if (refused) {
		memset(skb->cb, 0x7f, DRIVER_CB_LEN);
		return NETDEV_TX_BUSY;
	}

	if (fault_of(skb))
		pr_warn("the driver got %s\n", fault_of(skb));
	else if (looping)
		loop();
	return to_wire(skb);
}

static unsigned int intercept(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (gathering && skb->protocol == htons(ETH_P_IP)) {
		memset(skb->cb, DRIVER_CB_FILL, DRIVER_CB_LEN);
		skb_queue_tail(&gathered, skb);
		return NF_STOLEN;
	}
	if (loop_next && skb->protocol == htons(ETH_P_IP)) {
		loop_next = false;
		looping = skb_copy(skb, GFP_ATOMIC);
	}
	return NF_ACCEPT;
}

static struct nf_hook_ops hook = {
	.hook = intercept,
	.pf = NFPROTO_NETDEV,
	.hooknum = NF_NETDEV_INGRESS,
};

static void forget_header(struct neighbour *neigh, void *unused)
{
	if (neigh->dev != dev)
		return;
	WRITE_ONCE(neigh->hh.hh_len, 0);
	memset(neigh->hh.hh_data, 0, sizeof(neigh->hh.hh_data));
}

static void flip_dead(struct neighbour *neigh, void *unused)
{
	if (neigh->dev == dev)
		WRITE_ONCE(neigh->dead, !neigh->dead);
}

static void release(void)
{
	struct sk_buff *skb;

	gathering = false;
	doorbells[0] = queues[0] = 0;
	local_bh_disable();
	while ((skb = skb_dequeue(&gathered)))
		netif_rx(skb);
	local_bh_enable();
}

static void sum_only_ipv4(void)
{
	dev->features &= ~(NETIF_F_HW_CSUM | NETIF_F_TSO6);
	dev->features |= NETIF_F_IP_CSUM;
	dev->vlan_features |= NETIF_F_IP_CSUM;
}

static void trust_guests(void)
{
	dev->features |= NETIF_F_GSO_ROBUST;
	dev->vlan_features |= NETIF_F_GSO_ROBUST;
}

static int act(const char *what, const struct kernel_param *param)
{
	rtnl_lock();
	if (sysfs_streq(what, "stop"))
		netif_tx_stop_queue(queue());
	else if (sysfs_streq(what, "start_quietly"))
		netif_tx_start_queue(queue());
	else if (sysfs_streq(what, "flip_up"))
		dev->flags ^= IFF_UP;
	else if (sysfs_streq(what, "flip_deactivated"))
		change_bit(__QDISC_STATE_DEACTIVATED, &rtnl_dereference(queue()->qdisc)->state);
	else if (sysfs_streq(what, "keep_route"))
		netif_keep_dst(dev);
	else if (sysfs_streq(what, "flip_dead"))
		neigh_for_each(&arp_tbl, flip_dead, NULL);
	else if (sysfs_streq(what, "forget_headers"))
		neigh_for_each(&arp_tbl, forget_header, NULL);
	else if (sysfs_streq(what, "gather"))
		gathering = true;
	else if (sysfs_streq(what, "release"))
		release();
	else if (sysfs_streq(what, "encapsulate_last"))
		skb_peek_tail(&gathered)->encapsulation = true;
	else if (sysfs_streq(what, "refuse_third"))
		until_refusal = 3;
#ifdef CONFIG_BQL
	else if (sysfs_streq(what, "reach_byte_limit"))
		queue()->dql.num_queued = 1;
#endif
	else if (sysfs_streq(what, "sum_only_ipv4"))
		sum_only_ipv4();
	else if (sysfs_streq(what, "trust_guests"))
		trust_guests();
	pose_as_locked = sysfs_streq(what, "loop_locked");
	loop_next = pose_as_locked || sysfs_streq(what, "loop");
	rtnl_unlock();
	return 0;
}

module_param_call(act, act, NULL, NULL, 0200);

static int __init strict_driver_init(void)
{
	struct net *net = current->nsproxy->net_ns;

	dev = __dev_get_by_name(net, device);
	hook.dev = __dev_get_by_name(net, input);
	if (!dev || !hook.dev)
		return -ENODEV;
	skb_queue_head_init(&gathered);
	if (nf_register_net_hook(net, &hook))
		return -ENOMEM;

	real_ops = dev->netdev_ops;
	strict_ops = *real_ops;
	strict_ops.ndo_start_xmit = strict_xmit;
	strict_ops.ndo_features_check = strict_features_check;
	WRITE_ONCE(dev->netdev_ops, &strict_ops);
	return 0;
}

/* The test unloads us before its devices go. */
static void __exit strict_driver_exit(void)
{
	nf_unregister_net_hook(dev_net(dev), &hook);
	WRITE_ONCE(dev->netdev_ops, real_ops);
	synchronize_net();
	consume_skb(looping);
	skb_queue_purge(&gathered);
}

module_init(strict_driver_init);
module_exit(strict_driver_exit);
MODULE_DESCRIPTION("A driver that checks its packets, for gwnat's tests");
MODULE_LICENSE("GPL");
