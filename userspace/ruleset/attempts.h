/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_ATTEMPTS_H
#define GWNAT_RULESET_ATTEMPTS_H

/* The kernel's record of the connections that nodes were refused, for gwctl denied. */
#include "ruleset/compiler.h"

#define ATTEMPTS_MAX 65536 /* in each set */
#define ATTEMPT_SECONDS 86400

/* Appends to a chain that refuses every packet. */
void note_attempts(struct compiler *c, struct chain *chain);

#endif
