// SPDX-License-Identifier: GPL-2.0
/* Gives frames to GRO in one poll, laid out as a NIC's driver would. It hooks one
 * device of the namespace that loads it. Writing "gather" to the "act" parameter
 * holds the frames that come in, and writing a layout's name lets them arrive.
 */
#include <linux/if_vlan.h>
#include <linux/module.h>
#include <linux/netfilter.h>
#include <linux/nsproxy.h>
#include <net/gro_cells.h>

static char *device = "eno1";
module_param(device, charp, 0);

static struct gro_cells cells;
static struct sk_buff_head gathered;
static bool gathering;

/* GRO chains buffers in a frag_list once one has no room for more pages, or at
 * once if the data is in none.
 */
static const struct layout {
	const char *name;
	unsigned int pages;
	unsigned int headroom;
} layouts[] = {
	{ "linear", 0, 128 },	{ "one_page", 1, 128 },	  { "three_pages", 3, 128 },
	{ "tight_page", 1, 2 }, { "tight_linear", 0, 0 },
};

static unsigned int gather(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (!gathering)
		return NF_ACCEPT;
	skb_queue_tail(&gathered, skb);
	return NF_STOLEN;
}

static struct nf_hook_ops hook = {
	.hook = gather,
	.pf = NFPROTO_NETDEV,
	.hooknum = NF_NETDEV_INGRESS,
};

static struct sk_buff *lay_out(const struct sk_buff *frame, const struct layout *layout)
{
	unsigned int pages = layout->pages, done = pages ? 0 : frame->len;
	struct sk_buff *skb =
		alloc_skb(layout->headroom + MAX_HEADER + done, GFP_KERNEL | __GFP_NOFAIL);

	skb_reserve(skb, layout->headroom);
	skb_put_data(skb, skb_mac_header(frame), ETH_HLEN);
	skb_copy_bits(frame, 0, skb_put(skb, done), done);
	for (unsigned int i = 0; i < pages; i++) {
		unsigned int size = (frame->len - done) / (pages - i);
		struct page *page = alloc_page(GFP_KERNEL | __GFP_NOFAIL);

		skb_copy_bits(frame, done, page_address(page), size);
		skb_add_rx_frag(skb, i, page, 0, size, PAGE_SIZE);
		done += size;
	}
	skb->protocol = eth_type_trans(skb, hook.dev);
	skb->ip_summed = CHECKSUM_UNNECESSARY;
	__vlan_hwaccel_copy_tag(skb, frame);
	return skb;
}

static void deliver(const struct layout *layout)
{
	struct sk_buff_head ready;
	struct sk_buff *skb;

	gathering = false;
	__skb_queue_head_init(&ready);
	while ((skb = skb_dequeue(&gathered))) {
		__skb_queue_tail(&ready, lay_out(skb, layout));
		consume_skb(skb);
	}
	local_bh_disable();
	while ((skb = __skb_dequeue(&ready)))
		gro_cells_receive(&cells, skb);
	local_bh_enable();
}

static int act(const char *what, const struct kernel_param *param)
{
	if (sysfs_streq(what, "gather")) {
		gathering = true;
		return 0;
	}
	for (int i = 0; i < ARRAY_SIZE(layouts); i++) {
		if (sysfs_streq(what, layouts[i].name)) {
			deliver(&layouts[i]);
			return 0;
		}
	}
	return -EINVAL;
}

module_param_call(act, act, NULL, NULL, 0200);

static int __init merging_card_init(void)
{
	struct net *net = current->nsproxy->net_ns;
	int err;

	hook.dev = __dev_get_by_name(net, device);
	if (!hook.dev)
		return -ENODEV;
	skb_queue_head_init(&gathered);
	err = gro_cells_init(&cells, hook.dev);
	if (err)
		return err;
	err = nf_register_net_hook(net, &hook);
	if (err)
		gro_cells_destroy(&cells);
	return err;
}

/* The test unloads us before its devices go. */
static void __exit merging_card_exit(void)
{
	nf_unregister_net_hook(dev_net(hook.dev), &hook);
	synchronize_net();
	gro_cells_destroy(&cells);
	skb_queue_purge(&gathered);
}

module_init(merging_card_init);
module_exit(merging_card_exit);
MODULE_DESCRIPTION("A card that merges by GRO, for gwnat's tests");
MODULE_LICENSE("GPL");
