/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_LEAKS_H
#define GWNAT_RULESET_LEAKS_H

#include "ruleset/compiler.h"

/*
 * Drops the forwarded packets that NAT will skip, though the rules would translate them, and the
 * invalid ones that come from outside or go there. It must come before all that accepts them.
 */
void compile_leak_checks(struct compiler *c, struct chain *forward);

#endif
