/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_BINDINGS_H
#define GWNAT_RULESET_BINDINGS_H

#include "ruleset/compiler.h"

const struct set *address_set(struct compiler *c, const struct object *object, int family);
/* Adds what matches the same addresses, for a caller that can take alternatives. */
void matches_add_entries(struct compiler *c, struct matches *matches, const struct object *object,
			 enum side side, int family);
void flatten_sources(struct compiler *c);
/* Adds what matches the zone's own interfaces and, if asked, sources. */
void matches_add_zone(struct compiler *c, struct matches *matches, const struct object *zone,
		      enum side side, bool with_sources);
/* The same, but the default zone also has what no zone binds. */
void matches_add_members(struct compiler *c, struct matches *matches, const struct object *zone,
			 enum side side, bool with_sources);

#endif
