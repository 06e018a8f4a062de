/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_BANS_H
#define GWNAT_RULESET_BANS_H

#include "ruleset/compiler.h"

/*
 * A chain that refuses what @from would forward to a banned address, unless a policy or a
 * forward-to names the zone that bans it. NULL if nothing is banned.
 */
const struct chain *compile_banned_destinations(struct compiler *c, const struct object *from);
/* A chain that accepts a packet, but returns if it opens a connection of a banned address. */
const struct chain *accept_unless_banned(struct compiler *c, bool is_forwarded);

#endif
