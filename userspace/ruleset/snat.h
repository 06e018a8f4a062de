/* SPDX-License-Identifier: GPL-2.0 */
/* Masquerade and SNAT. */
#ifndef GWNAT_RULESET_SNAT_H
#define GWNAT_RULESET_SNAT_H

#include "ruleset/compiler.h"

void compile_source_translation(const struct scope *scope);
/* A chain that leads to @next only what the zone will translate, so that nothing private leaks. */
const struct chain *translated_only(struct compiler *c, const struct object *zone,
				    const struct chain *next);

#endif
