/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_CLAMPS_H
#define GWNAT_RULESET_CLAMPS_H

#include "ruleset/compiler.h"

/* Clamps the MSS in both SYNs of a connection. It must come before all that accepts. */
void compile_clamps(struct compiler *c, enum hook hook, struct chain *base);

#endif
