/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_POLICY_H
#define GWNAT_RULESET_POLICY_H

#include "ruleset/compiler.h"

void collect_policies(struct compiler *c);

/* The chains that call a hook's policies; NULL where there are none. */
struct policy_chains {
	/* [0] ignores source bindings, for a packet that none has claimed. */
	struct chain *before[2], *after[2];
	struct chain *cluster_out;
};

struct policy_chains compile_policies(struct compiler *c, enum hook hook);
/* For the sources that @zone bans: only the policies that name it. They are in [1]. */
struct policy_chains compile_ban_policies(struct compiler *c, enum hook hook,
					  const struct object *zone);
/* Appends the forwarding policies that name @zone as their destination. */
void call_policies_to(struct compiler *c, struct chain *chain, const struct object *zone);

#endif
