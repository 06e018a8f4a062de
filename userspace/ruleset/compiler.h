/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_COMPILER_H
#define GWNAT_RULESET_COMPILER_H

/* What the files of the compiler share. */

#include "model/model.h"
#include "ruleset/options.h"
#include "ruleset/ruleset.h"

/* The places where zones and policies have a say. Each has a row in hooks.c. */
enum hook {
	HOOK_MARK,
	HOOK_DNAT,
	HOOK_INPUT,
	HOOK_OUTPUT_DNAT,
	HOOK_OUTPUT,
	HOOK_SNAT,
	HOOK_FORWARD, /* last, as it checks packets against a copy of HOOK_SNAT's rules */
	HOOK_COUNT
};

/*
 * The order of rules within a zone or a policy, for rule_add_ordered(). A rule with a negative
 * priority takes that as its order; one with a positive priority adds it to STAGE_ALLOW.
 */
enum stage {
	STAGE_LOG,
	STAGE_DENY,
	STAGE_SNAT, /* and one more for each length of a prefix */
	STAGE_ALLOW = 256,
	STAGE_TARGET = 65536,
};

#define SOURCE_FAMILY_COUNT 3

/* Addresses that belong to one zone. */
struct span {
	uint8_t first[KEY_SIZE], last[KEY_SIZE];
	size_t zone;
};

struct spans {
	struct span *spans;
	size_t count;
};

/* Each costs every new connection a lookup. */
#define BULKS_MAX 4

/* The bound sources of one family, each in the zone that wins it. All are disjoint. */
struct sources {
	bool any;
	struct spans spans;
	struct bulk {
		const struct set *set;
		size_t zone;
	} bulks[BULKS_MAX];
	size_t bulk_count;
};

/* Alternatives: a packet matches if any one of these partial rules does. */
struct matches {
	struct rule *parts;
	size_t count;
};

/* Some of the active zones, as positions in compiler.zones. */
struct zone_list {
	size_t *positions;
	size_t count;
};

/* The ports that helpers serve, for the port forwards of the zone or policy last asked about. */
struct helped_ports {
	const struct object *owner;
	struct helped_port {
		const struct helper *helper;
		struct port_range ports;
	} * all;
	size_t count;
};

struct compiler {
	const struct model *model;
	const struct compile_options *options;
	struct ruleset *ruleset;
	const struct object **zones; /* the active ones, by name */
	size_t zone_count;
	size_t default_zone;
	struct zone_list uplinks, port_forwarders;
	struct zone_list bans; /* those that ban their sources, and have some */
	bool has_priorities[2]; /* by side: some zone has one */
	struct helped_ports helped;
	bool forwards_ports; /* a zone, a policy or a direct rule does */
	struct dict interfaces; /* from zones_by_interface() */
	struct dict exits; /* struct chain, by the exits that it lets packets take */
	const struct object **policies; /* the active ones, by priority */
	size_t policy_count;
	struct sources sources[SOURCE_FAMILY_COUNT]; /* as in source_families */
	unsigned int port_lists; /* numbers the sets of direct rules */
	unsigned int shifts; /* numbers the chains of shifted port ranges */
};

/* A zone or a policy at one hook, and the chain that takes its own rules there. */
struct scope {
	struct compiler *compiler;
	const struct object *object;
	enum hook hook;
	struct chain *chain;
};

/* Whether the scope is where the object's ports and services apply. */
static inline bool scope_filters(const struct scope *scope)
{
	if (scope->object->kind == OBJECT_ZONE)
		return scope->hook == HOOK_INPUT;
	return scope->hook == HOOK_INPUT || scope->hook == HOOK_FORWARD ||
	       scope->hook == HOOK_OUTPUT;
}

static inline bool scope_redirects(const struct scope *scope)
{
	return scope->hook == HOOK_DNAT || scope->hook == HOOK_OUTPUT_DNAT;
}

/* The item that ranks the zones at that end of a packet. */
static inline enum item_id priority_at(enum side side)
{
	return side == SIDE_SOURCE ? ITEM_INGRESS_PRIORITY : ITEM_EGRESS_PRIORITY;
}

/* The name of the hook's base chain, with which those of its other chains begin. */
const char *hook_name(enum hook hook);

extern const int source_families[SOURCE_FAMILY_COUNT];
const char *source_family_name(int family);
void set_add_span(struct set *set, const struct span *span, struct verdict verdict);
struct rule *matches_add(struct matches *matches);
void matches_free(struct matches *matches);

#endif
