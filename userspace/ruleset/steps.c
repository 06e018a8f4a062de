// SPDX-License-Identifier: GPL-2.0
/* From the items of a zone or a policy to its own rules. */
#include "ruleset/steps.h"

#include "ruleset/allow.h"
#include "ruleset/bindings.h"
#include "ruleset/deny.h"
#include "ruleset/dnat.h"
#include "ruleset/rich.h"
#include "ruleset/rule.h"
#include "ruleset/snat.h"

static void block_icmp(const struct scope *scope, const struct icmp_type *icmp, int family)
{
	struct rule part = { 0 };

	match_icmp(&part, family, icmp);
	if (object_flag(scope->object, ITEM_ICMP_BLOCK_INVERSION)) {
		then_accept(rule_add_matching(scope->chain, STAGE_ALLOW, &part));
	} else {
		log_denied(scope->compiler, scope->chain, STAGE_DENY, &part, scope->object->title,
			   "icmp-block");
		deny_by_reject(scope->compiler, rule_add_matching(scope->chain, STAGE_DENY, &part));
	}
	free(part.steps);
}

static void compile_icmp_blocks(const struct scope *scope)
{
	const struct item *item;

	if (!scope_filters(scope))
		return;
	object_for_each(item, scope->object, ITEM_ICMP_BLOCK) {
		scope->chain->origin.item = item;
		block_icmp(scope, item->value.icmp, AF_INET);
		block_icmp(scope, item->value.icmp, AF_INET6);
	}
}

static void compile_forward_within(const struct scope *scope)
{
	struct matches members = { 0 };

	if (scope->hook != HOOK_FORWARD || !object_flag(scope->object, ITEM_FORWARD))
		return;
	scope->chain->origin.item = object_find(scope->object, ITEM_FORWARD, NULL);
	matches_add_zone(scope->compiler, &members, scope->object, SIDE_DESTINATION, true);
	for (size_t i = 0; i < members.count; i++)
		then_accept(rule_add_matching(scope->chain, STAGE_ALLOW, &members.parts[i]));
	matches_free(&members);
}

/* Each runs for every active zone and policy at every hook, and picks its own place. */
static void (*const steps[])(const struct scope *scope) = {
	compile_allowed,	compile_icmp_blocks,
	compile_forward_within, compile_source_translation,
	compile_port_forwards,	compile_rich_rules,
};

void compile_target(struct compiler *c, struct chain *chain, const struct object *object)
{
	enum target target = object_number(object, ITEM_TARGET);

	chain->origin = (struct origin){ .object = object, .note = NOTE_TARGET };
	if (target != TARGET_ACCEPT)
		log_denied(c, chain, STAGE_TARGET, &(struct rule){ 0 }, object->title,
			   target == TARGET_DROP ? "drop" : "reject");
	if (target == TARGET_ACCEPT)
		then_accept(rule_add_ordered(chain, STAGE_TARGET));
	else if (target == TARGET_DROP)
		deny_by_drop(c, rule_add_ordered(chain, STAGE_TARGET));
	else
		deny_by_reject(c, rule_add_ordered(chain, STAGE_TARGET));
}

#define OWN_RULES "%s/%s/%s/rules"

struct chain *compile_own_rules(struct compiler *c, const struct object *object, enum hook hook)
{
	const char *kind = object_classes[object->kind].name;
	struct scope scope = { c, object, hook, NULL };

	scope.chain = chain_find(c->ruleset, OWN_RULES, hook_name(hook), kind, object->name);
	if (scope.chain)
		return scope.chain;
	scope.chain = chain_new(c->ruleset, OWN_RULES, hook_name(hook), kind, object->name);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		scope.chain->origin = (struct origin){ .object = object };
		steps[i](&scope);
	}
	/* A zone's target waits for the policies that follow it; a policy's default is to go on. */
	if (object->kind == OBJECT_POLICY && scope_filters(&scope) &&
	    object_number(object, ITEM_TARGET) != TARGET_DEFAULT)
		compile_target(c, scope.chain, object);
	return chain_prune(c->ruleset, scope.chain);
}
