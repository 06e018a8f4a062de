/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_RULESET_COMPILER_H
#define GWNAT_RULESET_COMPILER_H

/* What the files of the compiler share. */

#include "ruleset/compile.h"

/* The places where zones and policies have a say. Each has a row in hooks.c. */
enum hook {
	HOOK_MARK,
	HOOK_DNAT,
	HOOK_INPUT,
	HOOK_FORWARD,
	HOOK_OUTPUT_DNAT,
	HOOK_OUTPUT,
	HOOK_SNAT,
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

struct compiler {
	const struct model *model;
	const struct compile_options *options;
	struct ruleset *ruleset;
	const struct object **zones; /* the active ones, by name */
	size_t zone_count;
	size_t default_zone;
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

/* steps.c: runs every step for the object, once. Returns NULL if none made a rule. */
struct chain *compile_own_rules(struct compiler *c, const struct object *object, enum hook hook);
/* Appends what the object's target stands for. TARGET_DEFAULT rejects. */
void compile_target(struct compiler *c, struct chain *chain, const struct object *object);
/* Appends, if the settings ask for it, a log of the packets that are about to be denied. */
void log_denied(struct compiler *c, struct chain *chain, int order, const struct rule *part,
		const char *owner, const char *fate);

/* deny.c: the first three end a rule, and count its packets as denied. */
void deny_by_drop(struct compiler *c, struct rule *rule);
void deny_by_reject(struct compiler *c, struct rule *rule);
/* The rule must match only what @type can answer. NULL answers "port unreachable". */
void deny_with(struct compiler *c, struct rule *rule, const struct reject_type *type);
/* NULL if the zone has none. */
struct chain *compile_node_limit(struct compiler *c, const struct object *zone);
void compile_killed_nodes(struct compiler *c, struct chain *base);

/* allow.c */

/* A port, protocol or helper of a zone or policy, or of a service that it reaches. */
struct opening {
	const struct object *owner;
	const struct item *item;
	const struct item *through; /* the item of the object that the visit began with */
	const struct prefix *destination; /* NULL for any */
};

typedef void opening_fn(const struct opening *opening, void *context);

void visit_openings(const struct model *model, const struct object *object, opening_fn *visit,
		    void *context);
void match_opening(struct rule *rule, const struct opening *opening);
void compile_helper(const struct scope *scope, const struct rule *part, int order,
		    const struct opening *opening);
void compile_allowed(const struct scope *scope);

/* direct.c */
void compile_direct_rules(struct compiler *c, enum hook hook, struct chain *base);

/* ha.c */
void compile_sync_port(struct compiler *c, struct chain *input);
void compile_heartbeats(struct compiler *c, struct chain *input);
void compile_shares(struct compiler *c, struct chain *snat);
void compile_floating_hairpins(struct compiler *c, struct chain *returns);
void compile_floating_guards(struct compiler *c);

/* rich.c */
void match_address(struct compiler *c, struct rule *part, enum side side,
		   const struct rich_address *address, int family);
void matches_add_rich(struct compiler *c, struct matches *matches, const struct rich_rule *rich);
void compile_rich_rules(const struct scope *scope);

/* nat.c */
void compile_source_translation(const struct scope *scope);
/* A chain that leads to @next only what the zone will translate, so that nothing private leaks. */
const struct chain *translated_only(struct compiler *c, const struct object *zone,
				    const struct chain *next);
void then_forward_port(const struct scope *scope, struct rule *rule,
		       const struct port_forward *forward);
void compile_port_forwards(const struct scope *scope);
/* Lets @from use the port forwards of the zones that it may go out through. */
void compile_hairpins(struct compiler *c, const struct object *from, struct chain *chain);
void compile_hairpin_returns(struct compiler *c, struct chain *base);

/* hooks.c */
const char *hook_name(enum hook hook);
void compile_hook(struct compiler *c, enum hook hook);

/* policy.c */
void collect_policies(struct compiler *c);

/* The chains that call a hook's policies; NULL where there are none. */
struct policy_chains {
	/* [0] ignores source bindings, for a packet that none has claimed. */
	struct chain *before[2], *after[2];
	struct chain *cluster_out;
};

struct policy_chains compile_policies(struct compiler *c, enum hook hook);

/* bindings.c */
extern const int source_families[SOURCE_FAMILY_COUNT];
const char *source_family_name(int family);
const struct set *address_set(struct compiler *c, const struct object *object, int family);
void flatten_sources(struct compiler *c);
void set_add_span(struct set *set, const struct span *span, struct verdict verdict);
/* Adds what matches the zone's own interfaces and, if asked, sources. */
void matches_add_zone(struct compiler *c, struct matches *matches, const struct object *zone,
		      enum side side, bool with_sources);
struct rule *matches_add(struct matches *matches);
void matches_free(struct matches *matches);

/* bulk.c */
void extract_bulks(struct compiler *c, struct sources *sources, int family);

/*
 * dispatch.c: sources first, unless forged; then interfaces; then the default zone. Both
 * arrays have a verdict for each of c->zones.
 */
void dispatch_to_zones(struct compiler *c, struct chain *chain, enum side side,
		       const struct verdict *by_source, const struct verdict *by_interface);
void compile_early_route_check(struct compiler *c);

#endif
