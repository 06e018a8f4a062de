// SPDX-License-Identifier: GPL-2.0
/* Makes the buffers that only real hardware or memory pressure would. It hooks
 * one device of the namespace that loads it, ahead of gwnat, and does to the
 * next packet what the "oddity" parameter names.
 */
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/nsproxy.h>
#include <net/dst_metadata.h>
#include <net/ip6_checksum.h>

static char *device = "eno2";
module_param(device, charp, 0);

static char oddity[16];
module_param_string(oddity, oddity, sizeof(oddity), 0600);

/* For "paged": the bytes that stay in the head. */
static unsigned int linear;
module_param(linear, uint, 0600);

/* Whether every packet gets the oddity, and not only the next. */
static bool lasting;
module_param(lasting, bool, 0600);

static struct net *net;
static struct sk_buff *held;
static unsigned int held_headlen;

static void share(struct sk_buff *skb)
{
	held_headlen = skb_headlen(skb);
	consume_skb(xchg(&held, skb_get(skb)));
}

static void from_reserve(struct sk_buff *skb)
{
	skb->pfmemalloc = true;
}

static void forwarded_by_switch(struct sk_buff *skb)
{
#ifdef CONFIG_NET_SWITCHDEV
	skb->offload_l3_fwd_mark = true;
#endif
}

static void with_extension(struct sk_buff *skb)
{
#ifdef HAVE_SKB_EXT_BRIDGE_NF
	void *bridge_info = skb_ext_add(skb, SKB_EXT_BRIDGE_NF);

	if (!WARN_ON(!bridge_info))
		memset(bridge_info, 0, sizeof(struct nf_bridge_info));
#else
	skb->nf_bridge = kzalloc(sizeof(*skb->nf_bridge), GFP_ATOMIC);
	if (!WARN_ON(!skb->nf_bridge))
		refcount_set(&skb->nf_bridge->use, 1);
#endif
}

static void with_metadata(struct sk_buff *skb)
{
	skb_dst_set(skb, &metadata_dst_alloc(0, METADATA_IP_TUNNEL, GFP_ATOMIC)->dst);
}

static void summed_by_nic(struct sk_buff *skb)
{
	skb->csum = skb_checksum(skb, 0, skb->len, 0);
	skb->ip_summed = CHECKSUM_COMPLETE;
}

/* The stack finds out, and would log a fault of the card if it thought the sum a card's. */
static void summed_wrongly(struct sk_buff *skb)
{
	summed_by_nic(skb);
	skb->csum = csum_add(skb->csum, (__force __wsum)1);
	skb->csum_complete_sw = true;
}

/* As a card with more queues than any of the tests' devices. */
static void steered(struct sk_buff *skb)
{
	skb_record_rx_queue(skb, skb_get_hash(skb) % 23);
}

static void from_third_queue(struct sk_buff *skb)
{
	skb_record_rx_queue(skb, 2);
}

static void from_tunnel(struct sk_buff *skb)
{
	skb_reset_inner_headers(skb);
	skb->encapsulation = true;
}

static void forget(struct sk_buff *skb)
{
}

/* What earlier layers may leave behind, and a driver must not get. */
static void used(struct sk_buff *skb)
{
	skb_orphan(skb);
	skb->destructor = forget;
	skb->redirected = true;
	skb_reset_transport_header(skb);
	skb->tstamp = ktime_get_real();
	memset(skb->cb, 0x5a, sizeof(skb->cb));
}

/* Whoever reads past the head finds rubbish. */
static void paged(struct sk_buff *skb)
{
	unsigned int moved = skb->len - linear;
	struct page *page = dev_alloc_page();

	skb_orphan(skb);
	if (WARN_ON(!page || skb_is_nonlinear(skb) || skb_unclone(skb, GFP_ATOMIC)))
		return;
	memcpy(page_address(page), skb->data + linear, moved);
	memset(skb->data + linear, 0, moved);
	skb_trim(skb, linear);
	skb_add_rx_frag(skb, 0, page, 0, moved, PAGE_SIZE);
}

static void shared_and_paged(struct sk_buff *skb)
{
	paged(skb);
	share(skb);
}

static void summed_and_paged(struct sk_buff *skb)
{
	paged(skb);
	summed_by_nic(skb);
}

/* As a virtual machine's. It suits TCP and UDP after a plain IP header. */
static void unfinished(struct sk_buff *skb)
{
	bool ipv6 = skb->protocol == htons(ETH_P_IPV6);
	unsigned int start = ipv6 ? sizeof(struct ipv6hdr) : sizeof(struct iphdr);
	u8 protocol = ipv6 ? ipv6_hdr(skb)->nexthdr : ip_hdr(skb)->protocol;
	unsigned int offset = protocol == IPPROTO_TCP ? offsetof(struct tcphdr, check) :
							offsetof(struct udphdr, check);
	unsigned int len = skb->len - start;

	*(__sum16 *)(skb->data + start + offset) =
		ipv6 ? ~csum_ipv6_magic(&ipv6_hdr(skb)->saddr, &ipv6_hdr(skb)->daddr, len, protocol,
					0) :
		       ~csum_tcpudp_magic(ip_hdr(skb)->saddr, ip_hdr(skb)->daddr, len, protocol, 0);
	WARN_ON(!skb_partial_csum_set(skb, start, offset));
}

static void merged_by_guest(struct sk_buff *skb)
{
	if (!skb_is_gso(skb))
		return;
	skb_shinfo(skb)->gso_type |= SKB_GSO_DODGY;
	skb_shinfo(skb)->gso_segs = 0;
}

static void merged_by_lro(struct sk_buff *skb)
{
	paged(skb);
	skb_shinfo(skb)->gso_size = 8;
}

/* Only in name: the test drops it before it is segmented. */
static void listed(struct sk_buff *skb)
{
	skb_shinfo(skb)->gso_size = 8;
	skb_shinfo(skb)->gso_type = SKB_GSO_UDP_L4 | SKB_GSO_FRAGLIST;
}

static void without_headroom(struct sk_buff *skb)
{
	int shift = skb_mac_header(skb) - skb->head;

	if (WARN_ON(skb_cloned(skb)))
		return;
	memmove(skb->head, skb_mac_header(skb), skb_tail_pointer(skb) - skb_mac_header(skb));
	skb_reserve(skb, -shift);
	skb_headers_offset_update(skb, -shift);
}

static const struct {
	const char *name;
	void (*apply)(struct sk_buff *skb);
} oddities[] = {
	{ "shared", share },
	{ "pfmemalloc", from_reserve },
	{ "switched", forwarded_by_switch },
	{ "lro", merged_by_lro },
	{ "extension", with_extension },
	{ "metadata", with_metadata },
	{ "summed", summed_by_nic },
	{ "missummed", summed_wrongly },
	{ "summed_paged", summed_and_paged },
	{ "unfinished", unfinished },
	{ "steered", steered },
	{ "third_queue", from_third_queue },
	{ "guest", merged_by_guest },
	{ "tunnelled", from_tunnel },
	{ "used", used },
	{ "shared_paged", shared_and_paged },
	{ "listed", listed },
	{ "paged", paged },
	{ "no_headroom", without_headroom },
};

static unsigned int make_odd(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (skb->pkt_type != PACKET_HOST || skb->protocol == htons(ETH_P_ARP))
		return NF_ACCEPT;
	for (int i = 0; i < ARRAY_SIZE(oddities); i++) {
		if (sysfs_streq(oddity, oddities[i].name))
			oddities[i].apply(skb);
	}
	if (!lasting)
		oddity[0] = '\0';
	return NF_ACCEPT;
}

static struct nf_hook_ops hook = {
	.hook = make_odd,
	.pf = NFPROTO_NETDEV,
	.hooknum = NF_NETDEV_INGRESS,
};

static int __init odd_buffers_init(void)
{
	int err;

	net = current->nsproxy->net_ns;
	hook.dev = dev_get_by_name(net, device);
	if (!hook.dev)
		return -ENODEV;
	err = nf_register_net_hook(net, &hook);
	if (err)
		dev_put(hook.dev);
	return err;
}

static void __exit odd_buffers_exit(void)
{
	nf_unregister_net_hook(net, &hook);
	synchronize_net();
	if (held && skb_headlen(held) != held_headlen)
		pr_warn("a shared buffer was changed\n");
	consume_skb(held);
	dev_put(hook.dev);
}

module_init(odd_buffers_init);
module_exit(odd_buffers_exit);
MODULE_DESCRIPTION("Unusual buffers for gwnat's tests");
MODULE_LICENSE("GPL");
