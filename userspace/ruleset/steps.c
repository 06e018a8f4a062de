// SPDX-License-Identifier: GPL-2.0
/* From the items of a zone or a policy to its own rules. */
#include "ruleset/compiler.h"

static void compile_forward_within(const struct scope *scope)
{
	struct matches members = { 0 };

	if (scope->hook != HOOK_FORWARD || !object_flag(scope->object, ITEM_FORWARD))
		return;
	matches_add_zone(scope->compiler, &members, scope->object, SIDE_DESTINATION, true);
	for (size_t i = 0; i < members.count; i++) {
		struct rule *r = rule_add_ordered(scope->chain, STAGE_ALLOW);

		rule_extend(r, &members.parts[i]);
		then_accept(r);
	}
	matches_free(&members);
}

static void compile_masquerade(const struct scope *scope)
{
	struct rule *r;

	if (scope->hook != HOOK_SNAT || !object_flag(scope->object, ITEM_MASQUERADE))
		return;
	r = rule_add_ordered(scope->chain, STAGE_ALLOW);
	match_family(r, AF_INET);
	match_interface(r, SIDE_DESTINATION, "lo")->negated = true;
	then_masquerade(r);
}

/* Each runs for every active zone and policy at every hook, and picks its own place. */
static void (*const steps[])(const struct scope *scope) = {
	compile_allowed,
	compile_forward_within,
	compile_masquerade,
};

void compile_target(struct compiler *c, struct chain *chain, enum target target)
{
	struct rule *r = rule_add(chain);

	if (target == TARGET_ACCEPT)
		then_accept(r);
	else if (target == TARGET_DROP)
		then_drop(r);
	else
		then_reject(r);
}

struct chain *compile_own_rules(struct compiler *c, const struct object *object, enum hook hook)
{
	struct scope scope = { c, object, hook, NULL };
	enum target target = object_number(object, ITEM_TARGET);

	scope.chain = chain_new(c->ruleset, "%s/%s/%s/rules", hook_name(hook),
				object_classes[object->kind].name, object->name);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		steps[i](&scope);
	/* A zone's target waits for the policies that follow it; a policy's default is to go on. */
	if (object->kind == OBJECT_POLICY && scope_filters(&scope) && target != TARGET_DEFAULT)
		compile_target(c, scope.chain, target);
	return chain_prune(c->ruleset, scope.chain);
}
