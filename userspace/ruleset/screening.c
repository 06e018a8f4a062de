// SPDX-License-Identifier: GPL-2.0
/*
 * A port forward needs no other allowance, so no target refuses it. But the rich rules that would
 * come before an open port come before it too. Those for traffic to this host see the connection
 * as its client sent it, and those for forwarded traffic see where it goes.
 */
#include "ruleset/screening.h"

#include <linux/netfilter/nf_conntrack_common.h>

#include "model/zone.h"
#include "ruleset/bans.h"
#include "ruleset/dispatch.h"
#include "ruleset/names.h"
#include "ruleset/narrowing.h"
#include "ruleset/policy.h"
#include "ruleset/rich.h"
#include "ruleset/rule.h"
#include "ruleset/steps.h"

static struct chain *screen_by(struct compiler *c, const struct object *object, enum hook hook)
{
	struct scope scope = { c, object, hook, NULL };

	scope.chain = chain_new(c->ruleset, CHAIN_REDIRECTED "/%s/%s",
				object_classes[object->kind].name, object->name);
	scope.chain->origin.object = object;
	compile_rich_screening(&scope);
	for (size_t i = 0; hook == HOOK_INPUT && i < scope.chain->count; i++) {
		rule_replace_field(scope.chain->rules[i], FIELD_IP_DADDR, FIELD_CT_IP_DADDR);
		rule_replace_field(scope.chain->rules[i], FIELD_IP6_DADDR, FIELD_CT_IP6_DADDR);
		rule_replace_field(scope.chain->rules[i], FIELD_DPORT, FIELD_CT_DPORT);
	}
	return chain_prune(c->ruleset, scope.chain);
}

static void screen_by_policies(struct compiler *c, struct chain *chain, enum hook hook)
{
	for (size_t i = 0; i < c->policy_count; i++) {
		const struct object *policy = c->policies[i];
		struct chain *rules =
			policy_applies_at(policy, hook) ? screen_by(c, policy, hook) : NULL;

		rules = hook == HOOK_INPUT ? narrowed_as_sent(c, policy, rules) :
					     narrowed(c, policy, rules);
		if (rules)
			call_policy(chain, rules, policy_end(c, policy, SIDE_SOURCE, true),
				    policy_end(c, policy, SIDE_DESTINATION, true));
	}
}

static bool has_own_port_forwards(const struct compiler *c, const struct object *zone)
{
	for (size_t i = 0; i < c->policy_count; i++)
		if (object_find(c->policies[i], ITEM_FROM, zone->name) &&
		    object_forwards_ports(c->policies[i]))
			return true;
	return object_forwards_ports(zone);
}

/* A direct rule's port forward, or another program's, knows of no ban. */
static struct verdict refuse_banned(struct compiler *c, const struct object *zone)
{
	struct chain *chain = chain_new(c->ruleset, CHAIN_REDIRECTED "/banned/%s", zone->name);

	chain->zone = zone;
	compile_target(c, chain, zone);
	return (struct verdict){ VERDICT_GOTO, chain };
}

static void screen_by_zones(struct compiler *c, struct chain *chain)
{
	struct verdict *by_source = xzalloc(c->zone_count * sizeof(*by_source));
	struct verdict *by_interface = xzalloc(c->zone_count * sizeof(*by_interface));
	bool any = false;

	for (size_t i = 0; i < c->zone_count; i++) {
		const struct object *zone = c->zones[i];
		struct chain *rules = screen_by(c, zone, HOOK_INPUT);

		if (rules)
			rules->zone = zone;
		by_source[i] = by_interface[i] =
			(struct verdict){ rules ? VERDICT_GOTO : VERDICT_RETURN, rules };
		if (zone_bans(zone) && object_has_any(zone, ITEM_SOURCE) &&
		    !has_own_port_forwards(c, zone))
			by_source[i] = refuse_banned(c, zone);
		any |= by_source[i].chain != NULL;
	}
	if (any)
		dispatch_to_zones(c, chain, SIDE_SOURCE, by_source, by_interface);
	free(by_source);
	free(by_interface);
}

/* Both hooks call it. NULL if it has no rules. */
static const struct chain *screen_as_sent(struct compiler *c)
{
	struct chain *chain = chain_find(c->ruleset, CHAIN_REDIRECTED);

	if (chain)
		return chain;
	chain = chain_new(c->ruleset, CHAIN_REDIRECTED);
	screen_by_policies(c, chain, HOOK_INPUT);
	screen_by_zones(c, chain);
	return chain_prune(c->ruleset, chain);
}

void compile_screening(struct compiler *c, enum hook hook, struct chain *base)
{
	struct chain *chain = chain_new(c->ruleset, "%s/redirected", base->name);
	const struct chain *as_sent = screen_as_sent(c), *bans = NULL;
	struct rule *r = rule_add(base), *last = r;

	match_any_bit(r, FIELD_CT_STATUS, IPS_DST_NAT);
	if (as_sent)
		then_jump(rule_add(chain), as_sent);
	if (hook == HOOK_FORWARD) {
		screen_by_policies(c, chain, hook);
		bans = compile_banned_destinations(c, c->zones[c->default_zone]);
	}
	if (bans)
		then_jump(rule_add(chain), bans);
	if (chain_prune(c->ruleset, chain)) {
		then_goto(r, chain);
		last = rule_add(chain);
	}
	last->origin.note = "a port forward sends it on, and no rule denies that";
	then_accept(last);
}
