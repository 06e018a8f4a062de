// SPDX-License-Identifier: GPL-2.0
/* What is left of the general tier for a frame that has its link header. */
#include "enqueue.h"

#include <linux/if_vlan.h>

#ifdef HAVE_STACKED
#include "compat/stacked.h"

/* A VLAN counts what is dropped below it as dropped, and not as sent. */
static void recount_as_dropped(const struct gwnat_gateway *gw, int vlan_index, long len)
{
	const struct net_device *vlan = dev_get_by_index_rcu(gw->net, vlan_index);

	if (!vlan || !is_vlan_dev(vlan))
		return;
	compat_vlan_count(vlan_dev_priv(vlan), tx, -1L, -len);
	this_cpu_inc(vlan_dev_priv(vlan)->vlan_pcpu_stats->tx_dropped);
}
#else
#define recount_as_dropped(gw, vlan_index, len) ((void)(vlan_index), (void)(len))
#endif

void gwnat_enqueue(const struct gwnat_gateway *gw, struct sk_buff *skb, bool slow)
{
	u32 tag_len = eth_type_vlan(skb->protocol) ? VLAN_HLEN : 0, len = skb->len - tag_len;
	int vlan_index = tag_len || skb_vlan_tag_present(skb) ? gwnat_frame_cb(skb)->vlan_index : 0;
	int status;

	if (!slow)
		gwnat_count(gw, GWNAT_SENT_GENERAL);
	gwnat_clear_cb(skb);
	status = dev_queue_xmit(skb);
	if (net_xmit_eval(status) && vlan_index)
		recount_as_dropped(gw, vlan_index, len);
}
