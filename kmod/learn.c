// SPDX-License-Identifier: GPL-2.0
/* The POSTROUTING hook at the last priority. It counts what the stack forwards, and
 * turns what the stack did to a packet into a lease. output.h may then send the packet.
 */
#include "learn.h"

#include "approval.h"
#include "conn_table.h"
#include "guard.h"
#include "lease.h"
#include "note.h"
#include "output.h"
#include "path.h"
#include "transmit.h"

#include <linux/ipv6.h>
#include <linux/netfilter_ipv4.h>
#include <linux/netfilter_ipv6.h>
#include <net/netfilter/nf_conntrack_helper.h>
#include <net/netfilter/nf_conntrack_l4proto.h>
#include <net/netfilter/nf_conntrack_zones.h>
#include <net/xfrm.h>

/* A forwarded packet that every table has accepted. */
struct passage {
	struct gwnat_gateway *gw;
	struct sk_buff *skb;
	struct gwnat_port *in;
	struct gwnat_port *out;
	struct nf_conn *ct;
	enum ip_conntrack_dir dir;
	u32 generation;
	bool ipv6;
};

static bool is_tcp_or_udp(const struct nf_conn *ct, enum ip_conntrack_info info)
{
	/* An ICMP error borrows the entry of the connection that it is about. */
	if (info == IP_CT_RELATED || info == IP_CT_RELATED_REPLY)
		return false;
	return gwnat_is_tcp_or_udp(nf_ct_protonum(ct));
}

static bool is_closing(const struct nf_conn *ct)
{
	return nf_ct_protonum(ct) == IPPROTO_TCP &&
	       READ_ONCE(ct->proto.tcp.state) > TCP_CONNTRACK_ESTABLISHED;
}

/* A load balancer rewrites an entry's reply tuple, and keeps state of its own. */
static bool is_translated_by_others(const struct nf_conn *ct, unsigned long status)
{
	const struct nf_conntrack_tuple *out = &ct->tuplehash[IP_CT_DIR_ORIGINAL].tuple;
	const struct nf_conntrack_tuple *back = &ct->tuplehash[IP_CT_DIR_REPLY].tuple;

	return !(status & IPS_NAT_MASK) && !(nf_inet_addr_cmp(&out->src.u3, &back->dst.u3) &&
					     out->src.u.all == back->dst.u.all &&
					     nf_inet_addr_cmp(&out->dst.u3, &back->src.u3) &&
					     out->dst.u.all == back->src.u.all);
}

static enum gwnat_stat check_conntrack(const struct gwnat_gateway *gw, const struct nf_conn *ct)
{
	unsigned long status = READ_ONCE(ct->status);

	if (status & IPS_DYING)
		return GWNAT_DECLINE_CONNTRACK_GONE;
	if ((status & (IPS_HELPER | IPS_SEQ_ADJUST)) || nfct_help(ct))
		return GWNAT_DECLINE_HELPER;
	if ((status & (IPS_FIXED_TIMEOUT | IPS_OFFLOAD)) || is_translated_by_others(ct, status) ||
	    nf_ct_zone(ct)->id != NF_CT_DEFAULT_ZONE_ID)
		return GWNAT_DECLINE_SPECIAL_CONNTRACK;
	if (READ_ONCE(ct->mark) & READ_ONCE(gw->settings.opt_out_mark))
		return GWNAT_DECLINE_OPTED_OUT;
	return GWNAT_PASS;
}

static bool in_vrf(const struct gwnat_port *port)
{
	return netif_is_l3_master(port->hook.dev) || netif_is_l3_slave(port->hook.dev);
}

static enum gwnat_stat check_route(const struct passage *p)
{
	const struct dst_entry *dst = skb_dst(p->skb);

	if (secpath_exists(p->skb) || dst_xfrm(dst) || gwnat_ip(p->ipv6, transformed, p->skb))
		return GWNAT_DECLINE_IPSEC;
	if (compat_skb_from_ipvs(p->skb))
		return GWNAT_DECLINE_SPECIAL_CONNTRACK;
	if (dst->lwtstate || in_vrf(p->in) || in_vrf(p->out) || !gwnat_ip(p->ipv6, unicast, p->skb))
		return GWNAT_DECLINE_SPECIAL_ROUTE;
	/* A redirect is of no use to a translated connection. */
	if (gwnat_ip(p->ipv6, redirects, p->skb) && !(p->ct->status & IPS_NAT_MASK))
		return GWNAT_DECLINE_SPECIAL_ROUTE;
	return GWNAT_PASS;
}

static enum gwnat_stat check_rules(const struct passage *p, const struct gwnat_approval *approval)
{
	if (!approval)
		return GWNAT_DECLINE_UNJUDGED;
	if (approval->slow.count && gwnat_scopes_cover(&approval->slow, p->ct, p->dir,
						       p->in->hook.dev, p->out->hook.dev, true))
		return GWNAT_DECLINE_PER_PACKET_RULE;
	return GWNAT_PASS;
}

/* Whether the stack did nothing to the headers but what a lease would do. */
static bool is_repeatable(const struct passage *p, const struct gwnat_key *key,
			  const struct gwnat_note *note)
{
	const void *header = skb_network_header(p->skb);
	const u32 *ports = header + gwnat_ip_hlen(p->ipv6);

	return skb_headlen(p->skb) >= gwnat_ip_hlen(p->ipv6) + sizeof(*ports) &&
	       gwnat_ip(p->ipv6, is_plain, header) &&
	       gwnat_ip(p->ipv6, is_translation, header, key) &&
	       get_unaligned(ports) == rol32(gwnat_key_back(key)->tuple.ports, 16) &&
	       gwnat_ip(p->ipv6, ttl, header) == note->ttl - 1 &&
	       !((gwnat_ip_flow_info(header) ^ note->flow_info) &
		 gwnat_ip(p->ipv6, fixed_info_mask));
}

static void fill_verdict(struct gwnat_verdict *verdict, const struct passage *p,
			 const struct gwnat_note *note)
{
	const struct net_device *dev = p->out->hook.dev;
	__be32 change = gwnat_ip_flow_info(skb_network_header(p->skb)) ^ note->flow_info;

	verdict->out = p->out->counters;
	verdict->dst = skb_dst(p->skb);
	verdict->neigh = gwnat_ip(p->ipv6, next_hop, p->skb);
	verdict->iif = p->skb->skb_iif;
	verdict->mark_in = note->mark;
	verdict->priority_in = note->priority;
	verdict->mark = p->skb->mark;
	verdict->priority = p->skb->priority;
	verdict->mtu = min_t(u32, gwnat_ip(p->ipv6, mtu, verdict->dst), U16_MAX);
	verdict->headroom = LL_RESERVED_SPACE(dev);
	verdict->dscp_flip = gwnat_ip(p->ipv6, dsfield, change);
	verdict->tier = gwnat_tier_of(p->gw, dev);
	verdict->bond = (struct gwnat_bond_choice){};
	if (verdict->tier == GWNAT_TIER_STACKED)
		verdict->bond = gwnat_stacked_ask_bond(p->skb);
}

static enum gwnat_stat grant(const struct passage *p, struct gwnat_conn *conn, bool extensible)
{
	struct gwnat_verdict verdict;
	struct gwnat_note note;

	/* No note fits if anything changed behind the packet, or a port is on its way out. */
	gwnat_sample_state(&verdict, p->gw, conn, p->generation);
	if ((verdict.ct_status & IPS_DYING) ||
	    !gwnat_lease_take_note(conn, p->dir, gwnat_note_tag(p->skb, &verdict), &note))
		return GWNAT_PASS;
	if (!is_repeatable(p, &conn->keys[p->dir], &note))
		return GWNAT_DECLINE_MANGLED;

	/* The neighbour table of older kernels asks for this flavour. */
	rcu_read_lock_bh();
	fill_verdict(&verdict, p, &note);
	if (verdict.neigh && verdict.neigh->dev == p->out->hook.dev)
		gwnat_lease_grant(p->gw, conn, p->dir, &note, &verdict, extensible);
	rcu_read_unlock_bh();
	return GWNAT_PASS;
}

static enum gwnat_stat learn(const struct passage *p)
{
	const struct gwnat_approval *approval = gwnat_approval_in_force(p->gw);
	struct gwnat_conn *conn = gwnat_conn_find(p->gw, p->ct, p->dir);
	enum gwnat_stat refusal = check_conntrack(p->gw, p->ct);

	if (refusal || is_closing(p->ct)) {
		if (conn && conn->ct == p->ct)
			gwnat_conn_remove(p->gw, conn);
		return refusal ?: check_route(p);
	}
	refusal = check_route(p) ?: check_rules(p, approval);
	if (refusal)
		return refusal;

	if (!conn || conn->ct != p->ct) {
		if (conn)
			gwnat_conn_remove(p->gw, conn);
		/* The tuples are final even before conntrack confirms a first packet's entry. */
		gwnat_conn_add(p->gw, p->ct);
		return GWNAT_PASS;
	}
	return nf_ct_is_confirmed(p->ct) ? grant(p, conn, !approval->lapses) : GWNAT_PASS;
}

static void count_slow(const struct passage *p)
{
	u32 packets = gwnat_skb_segments(p->skb);

	if (p->in)
		gwnat_volume_add(&p->in->counters->slow.rx, packets, p->skb->len);
	if (p->out)
		gwnat_volume_add(&p->out->counters->slow.tx, packets, p->skb->len);
}

/* Returns whether the packet is of a kind that could be fast. */
static bool observe(struct gwnat_gateway *gw, struct sk_buff *skb,
		    const struct nf_hook_state *state)
{
	enum ip_conntrack_info info;
	enum gwnat_stat refusal;
	struct passage p = {
		.gw = gw,
		.skb = skb,
		.in = gwnat_port_find(gw, skb->skb_iif),
		.out = gwnat_port_find(gw, state->out->ifindex),
		.ct = nf_ct_get(skb, &info),
		.ipv6 = state->pf == NFPROTO_IPV6,
	};

	count_slow(&p);
	if (!READ_ONCE(gw->settings.enabled) || !p.in || !p.out || !p.ct ||
	    !is_tcp_or_udp(p.ct, info))
		return false;
	gwnat_port_note_forwarding(p.in);
	gwnat_port_note_forwarding(p.out);

	p.dir = CTINFO2DIR(info);
	/* Before the approval is read, so that a newer one voids what the older allowed. */
	p.generation = gwnat_generation_sample(gw);
	refusal = learn(&p);
	if (refusal)
		gwnat_count(gw, refusal);
	return !refusal;
}

static unsigned int learn_ipv4(void *gw, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (!(IPCB(skb)->flags & IPSKB_FORWARDED) || !gwnat_is_routed(skb))
		return NF_ACCEPT;
	if (gwnat_guard_stops(gw, skb, state))
		return NF_DROP;
	return gwnat_output(gw, skb, state, observe(gw, skb, state), false);
}

static unsigned int learn_ipv6(void *gw, struct sk_buff *skb, const struct nf_hook_state *state)
{
	/* IP6SKB_FORWARDED is for multicast alone. Only ip6_forward() and IPVS
	 * leave a received buffer without a socket on its way out.
	 */
	if (state->sk || !skb->skb_iif || !IP6CB(skb)->iif || !gwnat_is_routed(skb))
		return NF_ACCEPT;
	if (gwnat_guard_stops(gw, skb, state))
		return NF_DROP;
	return gwnat_output(gw, skb, state, observe(gw, skb, state), true);
}

int gwnat_learn_register(struct gwnat_gateway *gw)
{
	gw->learn_hooks[0] = (struct nf_hook_ops){
		.hook = learn_ipv4,
		.priv = gw,
		.pf = NFPROTO_IPV4,
		.hooknum = NF_INET_POST_ROUTING,
		.priority = NF_IP_PRI_LAST,
	};
	gw->learn_hooks[1] = gw->learn_hooks[0];
	gw->learn_hooks[1].hook = learn_ipv6;
	gw->learn_hooks[1].pf = NFPROTO_IPV6;
	return nf_register_net_hooks(gw->net, gw->learn_hooks, ARRAY_SIZE(gw->learn_hooks));
}

void gwnat_learn_unregister(struct gwnat_gateway *gw)
{
	nf_unregister_net_hooks(gw->net, gw->learn_hooks, ARRAY_SIZE(gw->learn_hooks));
}
