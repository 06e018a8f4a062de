/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_BLOCKS_H
#define GWNAT_RULESET_BLOCKS_H

#include "ruleset/compiler.h"

/* Appends to a base chain, before anything that accepts an established connection. */
void compile_blocks(struct compiler *c, enum hook hook, struct chain *base);

#endif
