/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_SCREENING_H
#define GWNAT_RULESET_SCREENING_H

#include "ruleset/compiler.h"

/* Ends @base for what a port forward sends on: it is accepted, unless a rule or a ban denies it. */
void compile_screening(struct compiler *c, enum hook hook, struct chain *base);

#endif
