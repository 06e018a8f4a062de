// SPDX-License-Identifier: GPL-2.0
/*
 * Which packets meet which policies. As in firewalld, a policy matches on the interfaces and
 * sources of the zones that it names, whichever zone the packet was given to.
 */
#include "ruleset/policy.h"

#include "model/zone.h"
#include "ruleset/bindings.h"
#include "ruleset/narrowing.h"
#include "ruleset/rule.h"
#include "ruleset/steps.h"

static int compare_policies(const void *a, const void *b)
{
	const struct object *x = *(const struct object *const *)a;
	const struct object *y = *(const struct object *const *)b;
	int order = object_number(x, ITEM_PRIORITY) - object_number(y, ITEM_PRIORITY);

	return order ? order : strcmp(x->name, y->name);
}

void collect_policies(struct compiler *c)
{
	const struct object *policy;

	model_for_each(policy, c->model, OBJECT_POLICY)
		if (object_find(policy, ITEM_TO, ZONE_UPLINK) || policy_is_active(c->model, policy))
			*array_push(c->policies, c->policy_count) = policy;
	if (c->policy_count)
		qsort(c->policies, c->policy_count, sizeof(struct object *), compare_policies);
}

bool policy_applies_at(const struct object *policy, enum hook hook)
{
	if (object_find(policy, ITEM_FROM, ZONE_HOST))
		return hook == HOOK_OUTPUT || hook == HOOK_OUTPUT_DNAT;
	if (object_find(policy, ITEM_TO, ZONE_UPLINK))
		return hook == HOOK_FORWARD;
	if (hook == HOOK_MARK || hook == HOOK_DNAT)
		return true;
	if (object_find(policy, ITEM_TO, ZONE_HOST))
		return hook == HOOK_INPUT;
	return hook == HOOK_FORWARD || hook == HOOK_SNAT;
}

/* NULL if it has none there. */
static struct chain *rules_at(struct compiler *c, const struct object *policy, enum hook hook)
{
	return policy_applies_at(policy, hook) ?
		       narrowed(c, policy, compile_own_rules(c, policy, hook)) :
		       NULL;
}

struct matches policy_end(struct compiler *c, const struct object *policy, enum side side,
			  bool with_sources)
{
	enum item_id end = side == SIDE_SOURCE ? ITEM_FROM : ITEM_TO;
	struct matches matches = { 0 };
	const struct item *item;

	object_for_each(item, policy, end) {
		if (streq(item->text, ZONE_UPLINK))
			for (size_t i = 0; i < c->uplinks.count; i++)
				matches_add_members(c, &matches, c->zones[c->uplinks.positions[i]],
						    side, with_sources);
		else if (zone_name_is_symbolic(item->text))
			matches_add(&matches);
		else
			matches_add_members(c, &matches,
					    model_find(c->model, OBJECT_ZONE, item->text), side,
					    with_sources);
	}
	return matches;
}

static struct matches match_all(void)
{
	struct matches matches = { 0 };

	matches_add(&matches);
	return matches;
}

void call_policy(struct chain *chain, const struct chain *rules, struct matches from,
		 struct matches to)
{
	for (size_t i = 0; i < from.count; i++) {
		for (size_t j = 0; j < to.count; j++) {
			struct rule *r = rule_add(chain);

			rule_extend(r, &from.parts[i]);
			rule_extend(r, &to.parts[j]);
			then_jump(r, rules);
		}
	}
	matches_free(&from);
	matches_free(&to);
}

struct policy_chains compile_policies(struct compiler *c, enum hook hook)
{
	static const char *const variants[] = { "", "/by-source" };
	struct policy_chains chains = { 0 };

	for (int v = 0; v < 2; v++) {
		chains.before[v] =
			chain_new(c->ruleset, "%s/before%s", hook_name(hook), variants[v]);
		chains.after[v] = chain_new(c->ruleset, "%s/after%s", hook_name(hook), variants[v]);
	}
	for (size_t i = 0; i < c->policy_count; i++) {
		const struct object *policy = c->policies[i];
		bool early = object_number(policy, ITEM_PRIORITY) < 0;
		struct chain *rules = rules_at(c, policy, hook);

		if (!rules)
			continue;
		if (object_find(policy, ITEM_TO, ZONE_UPLINK)) {
			chains.cluster_out = rules;
			continue;
		}
		for (int v = 0; v < 2; v++)
			call_policy(early ? chains.before[v] : chains.after[v], rules,
				    policy_end(c, policy, SIDE_SOURCE, v),
				    policy_end(c, policy, SIDE_DESTINATION, true));
	}
	for (int v = 0; v < 2; v++) {
		chains.before[v] = chain_prune(c->ruleset, chains.before[v]);
		chains.after[v] = chain_prune(c->ruleset, chains.after[v]);
	}
	return chains;
}

/* Without neighbour discovery, not even a refusal could reach the source. */
static bool serves_banned(const struct object *policy, const struct object *zone)
{
	return object_find(policy, ITEM_FROM, zone->name) ||
	       (streq(policy->name, POLICY_HOST_IPV6) && object_find(policy, ITEM_FROM, ZONE_ANY));
}

struct policy_chains compile_ban_policies(struct compiler *c, enum hook hook,
					  const struct object *zone)
{
	struct chain *before = chain_new(c->ruleset, "%s/before/%s", hook_name(hook), zone->name);
	struct chain *after = chain_new(c->ruleset, "%s/after/%s", hook_name(hook), zone->name);
	struct policy_chains chains = { 0 };

	for (size_t i = 0; i < c->policy_count; i++) {
		const struct object *policy = c->policies[i];
		struct chain *rules =
			serves_banned(policy, zone) ? rules_at(c, policy, hook) : NULL;

		if (rules && object_find(policy, ITEM_TO, ZONE_UPLINK))
			chains.cluster_out = rules;
		else if (rules)
			call_policy(object_number(policy, ITEM_PRIORITY) < 0 ? before : after,
				    rules, match_all(),
				    policy_end(c, policy, SIDE_DESTINATION, true));
	}
	chains.before[true] = chain_prune(c->ruleset, before);
	chains.after[true] = chain_prune(c->ruleset, after);
	return chains;
}

void call_policies_to(struct compiler *c, struct chain *chain, const struct object *zone)
{
	for (size_t i = 0; i < c->policy_count; i++) {
		const struct object *policy = c->policies[i];
		const struct chain *rules = object_find(policy, ITEM_TO, zone->name) ?
						    rules_at(c, policy, HOOK_FORWARD) :
						    NULL;

		if (rules)
			call_policy(chain, rules, policy_end(c, policy, SIDE_SOURCE, true),
				    match_all());
	}
}
