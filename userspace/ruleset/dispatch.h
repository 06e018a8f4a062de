/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_DISPATCH_H
#define GWNAT_RULESET_DISPATCH_H

#include "ruleset/compiler.h"

/*
 * Sources first, unless forged; then interfaces; then the default zone. Both
 * arrays have a verdict for each of c->zones.
 */
void dispatch_to_zones(struct compiler *c, struct chain *chain, enum side side,
		       const struct verdict *by_source, const struct verdict *by_interface);
void compile_early_route_check(struct compiler *c);

#endif
