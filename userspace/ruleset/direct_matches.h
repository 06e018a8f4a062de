/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_DIRECT_MATCHES_H
#define GWNAT_RULESET_DIRECT_MATCHES_H

#include "model/direct.h"
#include "ruleset/compiler.h"

/* Adds the ways in which a packet can match a direct rule. No packet matches two, unless two of its addresses overlap. */
void matches_add_direct(struct compiler *c, struct matches *matches,
			const struct direct_rule *direct);

#endif
