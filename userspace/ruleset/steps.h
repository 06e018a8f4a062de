/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_STEPS_H
#define GWNAT_RULESET_STEPS_H

#include "ruleset/compiler.h"

/* Runs every step for the object, once. Returns NULL if none made a rule. */
struct chain *compile_own_rules(struct compiler *c, const struct object *object, enum hook hook);
/* Appends what the object's target stands for. TARGET_DEFAULT rejects. */
void compile_target(struct compiler *c, struct chain *chain, const struct object *object);

#endif
