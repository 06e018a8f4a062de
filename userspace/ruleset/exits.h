/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_EXITS_H
#define GWNAT_RULESET_EXITS_H

#include "ruleset/compiler.h"

/*
 * Appends to @chain what forward-to and cluster-out let @zone reach. They pick the outgoing zone
 * whose translation comes first, so what they let into a masquerading zone is sure to get it.
 */
void compile_exits(struct compiler *c, const struct object *zone, struct chain *chain,
		   const struct chain *cluster_out);

#endif
