/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_HA_H
#define GWNAT_RULESET_HA_H

#include "ruleset/compiler.h"

void compile_sync_port(struct compiler *c, struct chain *input);
void compile_heartbeats(struct compiler *c, struct chain *input);
void compile_shares(struct compiler *c, struct chain *snat);
/* Ends @rule with a masquerade, or with what stands for one in a group. */
void compile_masquerade(struct compiler *c, struct rule *rule);
void compile_floating_hairpins(struct compiler *c, struct chain *returns);
void compile_floating_guards(struct compiler *c);

#endif
