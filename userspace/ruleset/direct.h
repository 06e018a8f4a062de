/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_DIRECT_H
#define GWNAT_RULESET_DIRECT_H

#include "ruleset/compiler.h"

void compile_direct_rules(struct compiler *c, enum hook hook, struct chain *base);

#endif
