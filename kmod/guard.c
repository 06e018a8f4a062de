// SPDX-License-Identifier: GPL-2.0
/* "nft flush ruleset" takes NAT and the filter away, and leaves forwarding on. This closes the
 * gateway from that instant until the table is back, whether or not the daemon runs.
 *
 * A chain's hook says too little: it is registered before its rules take effect, and stays when
 * they are flushed. So the first packet of each generation is shown to a rule that answers.
 */
#include "guard.h"

#include "commits.h"
#include "ip.h"

#include <linux/icmpv6.h>
#include <linux/slab.h>
#include <net/ipv6.h>
#include <net/ndisc.h>

struct gwnat_doors {
	struct rcu_head rcu;
	struct gwnat_scopes scopes;
};

static bool sentinel_answers(struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct netns_nf *nf = &state->net->nf;
	const struct nf_hook_entries *entries =
		state->pf == NFPROTO_IPV6 ? rcu_dereference(nf->hooks_ipv6[NF_INET_LOCAL_OUT]) :
					    rcu_dereference(nf->hooks_ipv4[NF_INET_LOCAL_OUT]);
	u32 mark = skb->mark;
	bool answered;

	/* While a table is being replaced, there are two. */
	skb->mark = GWNAT_SENTINEL_CALL;
	for (u32 i = 0; entries && i < entries->num_hook_entries; i++) {
		if (READ_ONCE(nf_hook_entries_get_hook_ops(entries)[i])->priority ==
		    GWNAT_SENTINEL_PRIORITY)
			nf_hook_entry_hookfn(&entries->hooks[i], skb,
					     (struct nf_hook_state *)state);
	}
	answered = skb->mark == GWNAT_SENTINEL_ANSWER;
	skb->mark = mark;
	return answered;
}

static bool table_is_in_force(struct gwnat_guard *guard, struct sk_buff *skb,
			      const struct nf_hook_state *state)
{
	u32 generation;
	bool answered, settled;

	/* A commit in mid-question may have asked the old table too late, or the new too early. */
	do {
		generation = gwnat_nft_generation(guard->gw);
		if (generation == READ_ONCE(guard->proven))
			return true;
		settled = !gwnat_commit_is_under_way(guard->gw);
		/* The rules are read between the two looks at the generation. */
		smp_rmb();
		answered = sentinel_answers(skb, state);
		smp_rmb(); /* as above */
	} while (generation != gwnat_nft_generation(guard->gw));
	if (answered && settled)
		WRITE_ONCE(guard->proven, generation);
	return answered;
}

static void note_drop(const struct gwnat_guard *guard)
{
	static DEFINE_RATELIMIT_STATE(once_a_minute, 60 * HZ, 1);

	gwnat_count(guard->gw, GWNAT_GUARD_DROPPED);
	ratelimit_set_flags(&once_a_minute, RATELIMIT_MSG_ON_RELEASE);
	if (net_eq(guard->gw->net, &init_net) && __ratelimit(&once_a_minute))
		pr_notice(
			"gwnat: table inet gwnat is gone, so the gateway is closed; start gwnatd, or run gwnatd --cleanup\n");
}

bool __gwnat_guard_prove(struct gwnat_guard *guard, struct sk_buff *skb,
			 const struct nf_hook_state *state)
{
	if (table_is_in_force(guard, skb, state))
		return true;
	note_drop(guard);
	return false;
}

static unsigned int guard_forward(void *priv, struct sk_buff *skb,
				  const struct nf_hook_state *state)
{
	struct gwnat_guard *guard = priv;

	if (likely(READ_ONCE(guard->proven) == gwnat_nft_generation(guard->gw)) ||
	    !gwnat_is_routed(skb))
		return NF_ACCEPT;
	return __gwnat_guard_prove(guard, skb, state) ? NF_ACCEPT : NF_DROP;
}

static bool is_neighbour_discovery(const struct sk_buff *skb)
{
	const struct icmp6hdr *icmp;
	struct icmp6hdr buffer;

	if (skb->protocol != htons(ETH_P_IPV6) || ipv6_hdr(skb)->nexthdr != IPPROTO_ICMPV6)
		return false;
	icmp = skb_header_pointer(skb, sizeof(struct ipv6hdr), sizeof(buffer), &buffer);
	return icmp && icmp->icmp6_type >= NDISC_ROUTER_SOLICITATION &&
	       icmp->icmp6_type <= NDISC_NEIGHBOUR_ADVERTISEMENT;
}

/* The administrator must be able to stay logged in, and to log in. */
static bool is_spared(const struct gwnat_guard *guard, const struct sk_buff *skb,
		      const struct nf_hook_state *state)
{
	enum ip_conntrack_info info;
	const struct nf_conn *ct = nf_ct_get(skb, &info);

	if ((state->in->flags & IFF_LOOPBACK) || is_neighbour_discovery(skb))
		return true;
	if (!ct)
		return false;
	return info != IP_CT_NEW || gwnat_scopes_cover(&rcu_dereference(guard->doors)->scopes, ct,
						       IP_CT_DIR_ORIGINAL, state->in, NULL, false);
}

static unsigned int guard_input(void *guard, struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (likely(table_is_in_force(guard, skb, state)) || is_spared(guard, skb, state))
		return NF_ACCEPT;
	note_drop(guard);
	return NF_DROP;
}

static void describe_hooks(struct gwnat_guard *guard, struct nf_hook_ops *hooks, u8 pf)
{
	hooks[0] = (struct nf_hook_ops){ .hook = guard_forward,
					 .priv = guard,
					 .pf = pf,
					 .hooknum = NF_INET_FORWARD,
					 .priority = INT_MIN };
	hooks[1] = hooks[0];
	hooks[1].hook = guard_input;
	hooks[1].hooknum = NF_INET_LOCAL_IN;
	hooks[2] = hooks[1];
	/* Before conntrack confirms a new entry. */
	hooks[2].priority = INT_MAX - 1;
}

static int install(struct gwnat_gateway *gw, struct gwnat_doors *doors)
{
	struct gwnat_guard *guard = kzalloc(sizeof(*guard), GFP_KERNEL);
	int err;

	if (!guard)
		return -ENOMEM;
	guard->gw = gw;
	guard->proven = gwnat_nft_generation(gw) - 2;
	RCU_INIT_POINTER(guard->doors, doors);
	describe_hooks(guard, guard->hooks, NFPROTO_IPV4);
	describe_hooks(guard, guard->hooks + 3, NFPROTO_IPV6);

	/* Conntrack would stop with the last rule that needs it. */
	err = nf_ct_netns_get(gw->net, NFPROTO_INET);
	if (err)
		goto free;
	err = nf_register_net_hooks(gw->net, guard->hooks, ARRAY_SIZE(guard->hooks));
	if (err)
		goto release_conntrack;
	rcu_assign_pointer(gw->guard, guard);
	return 0;

release_conntrack:
	nf_ct_netns_put(gw->net, NFPROTO_INET);
	synchronize_net();
free:
	kfree(guard);
	return err;
}

/* Under the generic netlink mutex. */
int gwnat_guard_set(struct gwnat_gateway *gw, const struct nlattr *scopes)
{
	struct gwnat_guard *guard = rcu_dereference_protected(gw->guard, true);
	struct gwnat_doors *doors = kmalloc(sizeof(*doors), GFP_KERNEL);
	int err;

	if (!doors)
		return -ENOMEM;
	gwnat_scopes_read(&doors->scopes, scopes);
	if (guard) {
		doors = rcu_replace_pointer(guard->doors, doors, true);
		kfree_rcu(doors, rcu);
		return 0;
	}
	err = install(gw, doors);
	if (err)
		kfree(doors);
	return err;
}

void gwnat_guard_remove(struct gwnat_gateway *gw)
{
	struct gwnat_guard *guard = rcu_replace_pointer(gw->guard, NULL, true);

	if (!guard)
		return;
	nf_unregister_net_hooks(gw->net, guard->hooks, ARRAY_SIZE(guard->hooks));
	nf_ct_netns_put(gw->net, NFPROTO_INET);
	synchronize_net();
	kfree(rcu_dereference_protected(guard->doors, true));
	kfree(guard);
}
