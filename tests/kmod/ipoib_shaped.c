// SPDX-License-Identifier: GPL-2.0
/* Two joined devices, ib0 and ib1, in the namespace that loads the module. To
 * the stack they look like IPoIB: 20-byte addresses, a 24-byte header and no
 * header cache. They have no offloads, and no InfiniBand beneath them.
 */
#include <linux/if_arp.h>
#include <linux/if_infiniband.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/nsproxy.h>
#include <linux/rtnetlink.h>
#include <net/icmp.h>

#include "older.h"

#define DATAGRAM_MTU 2044
#define CONNECTED_MTU 65520
#define GID_OFFSET 4

struct shaped_header {
	u8 destination[INFINIBAND_ALEN];
	__be16 protocol;
	__be16 reserved;
};

static struct net_device *ends[2];

static int shaped_create_header(struct sk_buff *skb, struct net_device *dev, unsigned short type,
				const void *daddr, const void *saddr, unsigned int len)
{
	struct shaped_header *header = skb_push(skb, sizeof(*header));

	memcpy(header->destination, daddr ?: dev->broadcast, INFINIBAND_ALEN);
	header->protocol = htons(type);
	header->reserved = 0;
	return sizeof(*header);
}

static netdev_tx_t shaped_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct net_device *peer = ends[dev == ends[0]];
	const struct shaped_header *header = (void *)skb->data;
	unsigned int mtu = READ_ONCE(peer->mtu);
	bool multicast;

	if (skb_headlen(skb) < sizeof(*header) || !netif_running(peer))
		goto drop;
	multicast = header->destination[GID_OFFSET] == 0xff;
	if (!multicast && memcmp(header->destination, peer->dev_addr, INFINIBAND_ALEN))
		goto drop;
	skb_reset_mac_header(skb);
	skb_pull(skb, sizeof(*header));

	/* In connected mode only the driver knows a peer's MTU. To report it, it needs the route. */
	if (skb->len > mtu) {
		if (header->protocol == htons(ETH_P_IP))
			icmp_ndo_send(skb, ICMP_DEST_UNREACH, ICMP_FRAG_NEEDED, htonl(mtu));
		goto drop;
	}

	skb_orphan(skb);
	skb_scrub_packet(skb, true);
	skb->dev = peer;
	skb->protocol = header->protocol;
	skb->pkt_type = multicast ? PACKET_MULTICAST : PACKET_HOST;
	skb->ip_summed = CHECKSUM_NONE;
	skb->priority = 0;
	netif_rx(skb);
	return NETDEV_TX_OK;

drop:
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static const struct header_ops shaped_header_ops = {
	.create = shaped_create_header,
};

static const struct net_device_ops shaped_ops = {
	.ndo_start_xmit = shaped_xmit,
};

static void shaped_setup(struct net_device *dev)
{
	u8 address[INFINIBAND_ALEN] = { [GID_OFFSET] = 0xfe, 0x80 };

	dev->netdev_ops = &shaped_ops;
	dev->header_ops = &shaped_header_ops;
	dev->type = ARPHRD_INFINIBAND;
	dev->flags = IFF_BROADCAST | IFF_MULTICAST;
	dev->hard_header_len = sizeof(struct shaped_header);
	dev->addr_len = INFINIBAND_ALEN;
	dev->mtu = DATAGRAM_MTU;
	dev->max_mtu = CONNECTED_MTU;
	dev->tx_queue_len = 256;
	netif_keep_dst(dev);

	memset(dev->broadcast, 0xff, INFINIBAND_ALEN);
	get_random_bytes(address + INFINIBAND_ALEN - 8, 8);
	dev_addr_set(dev, address);
}

/* Both ends stop before either is freed, for each sends to the other. */
static void remove_ends(void)
{
	LIST_HEAD(leaving);

	rtnl_lock();
	for (int i = 0; i < ARRAY_SIZE(ends); i++) {
		if (ends[i] && ends[i]->reg_state == NETREG_REGISTERED)
			unregister_netdevice_queue(ends[i], &leaving);
	}
	unregister_netdevice_many(&leaving);
	rtnl_unlock();
	for (int i = 0; i < ARRAY_SIZE(ends); i++) {
		if (ends[i])
			free_netdev(ends[i]);
	}
}

static int __init ipoib_shaped_init(void)
{
	int err = 0;

	for (int i = 0; i < ARRAY_SIZE(ends); i++) {
		ends[i] = alloc_netdev(0, "ib%d", NET_NAME_ENUM, shaped_setup);
		if (ends[i])
			dev_net_set(ends[i], current->nsproxy->net_ns);
		else
			err = -ENOMEM;
	}
	err = err ?: register_netdev(ends[0]);
	err = err ?: register_netdev(ends[1]);
	if (err)
		remove_ends();
	return err;
}

static void __exit ipoib_shaped_exit(void)
{
	remove_ends();
}

module_init(ipoib_shaped_init);
module_exit(ipoib_shaped_exit);
MODULE_DESCRIPTION("A pair of IPoIB-shaped devices for gwnat's tests");
MODULE_LICENSE("GPL");
