/* SPDX-License-Identifier: GPL-2.0 */
/* Panic mode: no packet arrives, and none leaves. */
#ifndef GWNAT_RULESET_PANIC_H
#define GWNAT_RULESET_PANIC_H

#include "ruleset/compiler.h"

#define NOTE_PANIC "panic mode drops every packet"

void compile_panic(struct compiler *c);

#endif
