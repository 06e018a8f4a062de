/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_HOOKS_H
#define GWNAT_RULESET_HOOKS_H

#include "ruleset/compiler.h"

void compile_hook(struct compiler *c, enum hook hook);

#endif
