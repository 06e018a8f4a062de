/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_LEARNED_SETS_H
#define GWNAT_RULESET_LEARNED_SETS_H

#include "ruleset/compiler.h"

/* The kernel's set of the addresses that the names of @object have. NULL if it has no names. */
const struct set *learned_set(struct compiler *c, const struct object *object, int family);
/* Lets gwnatd fill those sets. It comes after their users. */
void compile_learning(struct compiler *c);

#endif
