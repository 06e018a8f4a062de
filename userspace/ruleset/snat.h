/* SPDX-License-Identifier: GPL-2.0 */
/* Masquerade and SNAT. */
#ifndef GWNAT_RULESET_SNAT_H
#define GWNAT_RULESET_SNAT_H

#include "ruleset/compiler.h"

void compile_source_translation(const struct scope *scope);
/*
 * Appends to @chain the end of a connection that came in by an uplink and a port forward. Its
 * source is not private, so the server may see it. @last, if not NULL, still has a say.
 */
void spare_forwarded_clients(struct compiler *c, struct chain *chain, const struct chain *last);
/* A chain that leads to @next only what the zone will translate, so that nothing private leaks. */
const struct chain *translated_only(struct compiler *c, const struct object *zone,
				    const struct chain *next);

#endif
