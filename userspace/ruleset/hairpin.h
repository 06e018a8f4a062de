/* SPDX-License-Identifier: GPL-2.0 */
/* A forwarded port that is used from inside. */
#ifndef GWNAT_RULESET_HAIRPIN_H
#define GWNAT_RULESET_HAIRPIN_H

#include "ruleset/compiler.h"

/* Lets @from use the port forwards of the zones that it has a way out through. NULL is this host. */
void compile_hairpins(struct compiler *c, const struct object *from, struct chain *chain);
void compile_hairpin_returns(struct compiler *c, struct chain *base);

#endif
