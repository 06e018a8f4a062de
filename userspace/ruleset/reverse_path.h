/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_REVERSE_PATH_H
#define GWNAT_RULESET_REVERSE_PATH_H

#include "ruleset/compiler.h"

/* Drops IPv6 from outside unless the route back leads outside too. It must come first in @base. */
void compile_reverse_path(struct compiler *c, enum hook hook, struct chain *base);

#endif
