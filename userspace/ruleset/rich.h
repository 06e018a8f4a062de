/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_RICH_H
#define GWNAT_RULESET_RICH_H

#include "ruleset/compiler.h"

void match_address(struct compiler *c, struct rule *part, enum side side,
		   const struct rich_address *address, int family);
void matches_add_rich(struct compiler *c, struct matches *matches, const struct rich_rule *rich);
void compile_rich_rules(const struct scope *scope);
/* For a forwarded port: the rules that log or deny it. One that accepts it before those returns. */
void compile_rich_screening(const struct scope *scope);

#endif
