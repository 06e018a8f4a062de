/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_DISPATCH_H
#define GWNAT_RULESET_DISPATCH_H

#include "ruleset/compiler.h"

/*
 * Sources first, unless forged or outranked; then interfaces; then the default zone. Both
 * arrays have a verdict for each of c->zones.
 */
void dispatch_to_zones(struct compiler *c, struct chain *chain, enum side side,
		       const struct verdict *by_source, const struct verdict *by_interface);
/* The first part alone. The sources of a zone whose verdict is VERDICT_NONE go on. */
void dispatch_by_source(struct compiler *c, struct chain *chain, enum side side,
			const struct verdict *verdicts);
/* Ends @chain, by whether the interface that @field names is in a zone that masquerades. */
void dispatch_by_uplink(struct compiler *c, struct chain *chain, enum field field,
			struct verdict uplink, struct verdict other);
/* The same, but an interface that a default route leaves by is outside too. */
void dispatch_by_side(struct compiler *c, struct chain *chain, enum field field,
		      struct verdict outside, struct verdict inside);
/* That addition alone. Other interfaces go on. */
void dispatch_by_default_route(struct compiler *c, struct chain *chain, enum field field,
			       struct verdict verdict);
/* Ends @chain. Every interface but the uplinks goes to @nodes, even if its zone masquerades. */
void dispatch_to_nodes(struct compiler *c, struct chain *chain, enum field field,
		       const struct chain *nodes);

/* The base chain for kernels that can look up the route back only before routing. */
struct chain *early_check_chain(struct compiler *c);
void compile_early_route_check(struct compiler *c);

#endif
