/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_POLICY_H
#define GWNAT_RULESET_POLICY_H

#include "ruleset/compiler.h"

void collect_policies(struct compiler *c);
bool policy_applies_at(const struct object *policy, enum hook hook);
/* What matches its "from" or its "to". */
struct matches policy_end(struct compiler *c, const struct object *policy, enum side side,
			  bool with_sources);
/* Appends a jump to @rules for each pair of matches, and uses both up. */
void call_policy(struct chain *chain, const struct chain *rules, struct matches from,
		 struct matches to);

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
