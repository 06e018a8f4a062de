// SPDX-License-Identifier: GPL-2.0
/* Makes the buffers that only real hardware or memory pressure would. It hooks
 * one device of the namespace that loads it, ahead of gwnat, and does to a
 * packet what the "oddity" parameter names, once.
 */
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/netfilter.h>
#include <linux/nsproxy.h>

static char *device = "eno2";
module_param(device, charp, 0);

static char oddity[16];
module_param_string(oddity, oddity, sizeof(oddity), 0600);

static struct net *net;
static struct sk_buff *held;

static void share(struct sk_buff *skb)
{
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

static void merged_by_lro(struct sk_buff *skb)
{
	skb_shinfo(skb)->gso_size = 8;
}

static const struct {
	const char *name;
	void (*apply)(struct sk_buff *skb);
} oddities[] = {
	{ "shared", share },
	{ "pfmemalloc", from_reserve },
	{ "switched", forwarded_by_switch },
	{ "lro", merged_by_lro },
};

static unsigned int make_odd(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (skb->pkt_type != PACKET_HOST || skb->protocol == htons(ETH_P_ARP))
		return NF_ACCEPT;
	for (int i = 0; i < ARRAY_SIZE(oddities); i++) {
		if (sysfs_streq(oddity, oddities[i].name))
			oddities[i].apply(skb);
	}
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
	consume_skb(held);
	dev_put(hook.dev);
}

module_init(odd_buffers_init);
module_exit(odd_buffers_exit);
MODULE_DESCRIPTION("Unusual buffers for gwnat's tests");
MODULE_LICENSE("GPL");
