/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GWNAT_GUARD_H
#define _GWNAT_GUARD_H

#include "generation.h"
#include "scope.h"

/**
 * struct gwnat_guard - what stands in for gwnat's table while that is gone
 * @gw: the gateway
 * @proven: the last gwnat_nft_generation() in which the table answered
 * @hooks: for each IP version, around the chains of FORWARD and INPUT
 * @doors: the new connections that may still reach this host
 */
struct gwnat_guard {
	struct gwnat_gateway *gw;
	u32 proven;
	struct nf_hook_ops hooks[6];
	struct gwnat_doors __rcu *doors;
};

bool __gwnat_guard_prove(struct gwnat_guard *guard, struct sk_buff *skb,
			 const struct nf_hook_state *state);

/* Whether a forwarded packet must be dropped. Asked before the table's chains and after them,
 * because a commit may fall in between.
 */
static inline bool gwnat_guard_stops(const struct gwnat_gateway *gw, struct sk_buff *skb,
				     const struct nf_hook_state *state)
{
	struct gwnat_guard *guard = rcu_dereference(gw->guard);

	return guard && unlikely(READ_ONCE(guard->proven) != gwnat_nft_generation(gw)) &&
	       !__gwnat_guard_prove(guard, skb, state);
}

int gwnat_guard_set(struct gwnat_gateway *gw, const struct nlattr *scopes);
void gwnat_guard_remove(struct gwnat_gateway *gw);

#endif /* _GWNAT_GUARD_H */
