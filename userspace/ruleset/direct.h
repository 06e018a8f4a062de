/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_DIRECT_H
#define GWNAT_RULESET_DIRECT_H

#include "ruleset/compiler.h"

/* The chain that the hook must call for the rules of filter or nat. NULL if there are none. */
const struct chain *compile_direct_rules(struct compiler *c, enum hook hook);
/* Those of raw and mangle, which have base chains of their own. */
void compile_direct_tables(struct compiler *c);

#endif
