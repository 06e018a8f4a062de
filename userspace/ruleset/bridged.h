/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_BRIDGED_H
#define GWNAT_RULESET_BRIDGED_H

#include "ruleset/compiler.h"

/* Each accepts the frames that a bridge only passes on. It must come first in @base. */
void pass_bridged_arrivals(struct compiler *c, struct chain *base);
void pass_bridged_departures(struct compiler *c, struct chain *base);
/* At the forward hook. The frames meet @rules first, which may be NULL. */
void pass_bridged(struct compiler *c, struct chain *base, const struct chain *rules);

/* Adds what matches such frames, or all other packets. */
void matches_add_bridged(struct compiler *c, struct matches *matches, bool negated);

#endif
