// SPDX-License-Identifier: GPL-2.0
/* Keeps the daemon's approval, and tells whether it is of the present ruleset. */
#include "approval.h"

#include <linux/slab.h>

static u32 count_hooks(struct nf_hook_entries __rcu *const *hooks, int hook)
{
	const struct nf_hook_entries *entries = rcu_dereference(hooks[hook]);

	return entries ? entries->num_hook_entries : 0;
}

/* Under RCU. A table of legacy iptables announces nothing, but it comes with hooks. Each has one
 * in FORWARD or PREROUTING.
 */
u64 gwnat_ruleset_id(const struct gwnat_gateway *gw)
{
	const struct netns_nf *nf = &gw->net->nf;
	u32 hooks = count_hooks(nf->hooks_ipv4, NF_INET_PRE_ROUTING) +
		    count_hooks(nf->hooks_ipv4, NF_INET_FORWARD) +
		    count_hooks(nf->hooks_ipv6, NF_INET_PRE_ROUTING) +
		    count_hooks(nf->hooks_ipv6, NF_INET_FORWARD);

	return (u64)hooks << 32 | gwnat_nft_generation(gw);
}

/* Under RCU. NULL if there is none. */
const struct gwnat_approval *gwnat_approval_in_force(const struct gwnat_gateway *gw)
{
	const struct gwnat_approval *approval = rcu_dereference(gw->approval);

	if (!approval || approval->ruleset != gwnat_ruleset_id(gw) ||
	    (approval->lapses && time_after(jiffies, approval->expires)))
		return NULL;
	return approval;
}

static bool says_the_same(const struct gwnat_approval *a, const struct gwnat_approval *b)
{
	return a->ruleset == b->ruleset && a->lapses == b->lapses &&
	       !memcmp(&a->slow, &b->slow, sizeof(a->slow));
}

/* Under the generic netlink mutex. Takes over @approval, unless it fails. */
int gwnat_approve(struct gwnat_gateway *gw, struct gwnat_approval *approval)
{
	struct gwnat_approval *old;
	bool stale;

	rcu_read_lock();
	stale = approval->ruleset != gwnat_ruleset_id(gw);
	rcu_read_unlock();
	if (stale)
		return -ESTALE;
	old = rcu_replace_pointer(gw->approval, approval, true);
	if (!old || !says_the_same(old, approval))
		gwnat_generation_bump(gw);
	if (old)
		kfree_rcu(old, rcu);
	return 0;
}

/* No hook is left to read it. */
void gwnat_approval_free(struct gwnat_gateway *gw)
{
	kfree(rcu_dereference_protected(gw->approval, true));
}
