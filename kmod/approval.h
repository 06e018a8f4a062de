/* SPDX-License-Identifier: GPL-2.0 */
/* A lease skips every table, so it is right only where the rules treat all of a connection's
 * packets alike. The daemon works that out for each ruleset. Until it has, there are no leases.
 */
#ifndef _GWNAT_APPROVAL_H
#define _GWNAT_APPROVAL_H

#include "generation.h"
#include "scope.h"

/**
 * struct gwnat_approval - the daemon's judgement of one ruleset
 * @ruleset: which, as gwnat_ruleset_id() has it
 * @lapses: the rules may change unannounced, so it holds only until @expires
 * @expires: in jiffies
 * @rcu: for freeing
 * @slow: the connections whose every packet must meet the rules
 */
struct gwnat_approval {
	u64 ruleset;
	bool lapses;
	unsigned long expires;
	struct rcu_head rcu;
	struct gwnat_scopes slow;
};

u64 gwnat_ruleset_id(const struct gwnat_gateway *gw);
const struct gwnat_approval *gwnat_approval_in_force(const struct gwnat_gateway *gw);
int gwnat_approve(struct gwnat_gateway *gw, struct gwnat_approval *approval);
void gwnat_approval_free(struct gwnat_gateway *gw);

#endif /* _GWNAT_APPROVAL_H */
