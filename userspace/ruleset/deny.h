/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_DENY_H
#define GWNAT_RULESET_DENY_H

#include "ruleset/compiler.h"

/* Appends, if the settings ask for it, a log of the packets that are about to be denied. */
void log_denied(struct compiler *c, struct chain *chain, int order, const struct rule *part,
		const char *owner, const char *action);

/* The next three end a rule, and count its packets as denied. */
void deny_by_drop(struct compiler *c, struct rule *rule);
void deny_by_reject(struct compiler *c, struct rule *rule);
/* The rule must match only what @type can answer. NULL answers "port unreachable". */
void deny_with(struct compiler *c, struct rule *rule, const struct reject_type *type);
void drop_invalid_input(struct compiler *c, struct chain *base);
/* A chain that drops a packet in transit as invalid. */
const struct chain *compile_invalid_forward(struct compiler *c);
void compile_node_limits(struct compiler *c, struct chain *base);
void compile_killed_nodes(struct compiler *c, struct chain *base);

#endif
