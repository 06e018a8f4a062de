/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_SHAPING_H
#define GWNAT_RULESET_SHAPING_H

#include "ruleset/compiler.h"

/* Gives each packet that crosses a shaped uplink the class of its node's queue. */
void compile_shaping(struct compiler *c);

#endif
