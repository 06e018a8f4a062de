/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_NARROWING_H
#define GWNAT_RULESET_NARROWING_H

/* A policy's sources and destinations. */
#include "ruleset/compiler.h"

/* What matches those at one end; everything, if it has none. */
struct matches policy_addresses(struct compiler *c, const struct object *policy, enum side side);
/* The chain that lets only such packets reach @rules. Both may be NULL. */
struct chain *narrowed(struct compiler *c, const struct object *policy, struct chain *rules);
/* The same, by the destination from before a port forward. */
struct chain *narrowed_as_sent(struct compiler *c, const struct object *policy,
			       struct chain *rules);
/* Leaves in @matches what is also among those at one end. */
void matches_narrow(struct compiler *c, struct matches *matches, const struct object *policy,
		    enum side side);

#endif
