// SPDX-License-Identifier: GPL-2.0
/*
 * Which packets meet which policies. As in firewalld, a policy matches on the interfaces and
 * sources of the zones that it names, whichever zone the packet was given to.
 */
#include "ruleset/policy.h"

#include "model/zone.h"
#include "ruleset/bindings.h"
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

static bool applies_at(const struct object *policy, enum hook hook)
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

static struct matches match_end(struct compiler *c, const struct object *policy, enum side side,
				bool with_sources)
{
	enum item_id end = side == SIDE_SOURCE ? ITEM_FROM : ITEM_TO;
	struct matches matches = { 0 };
	const struct item *item;

	object_for_each(item, policy, end) {
		if (zone_name_is_symbolic(item->text))
			matches_add(&matches);
		else
			matches_add_zone(c, &matches, model_find(c->model, OBJECT_ZONE, item->text),
					 side, with_sources);
	}
	return matches;
}

static void call_policy(struct compiler *c, struct chain *chain, const struct object *policy,
			const struct chain *rules, bool by_source)
{
	struct matches from = match_end(c, policy, SIDE_SOURCE, by_source);
	struct matches to = match_end(c, policy, SIDE_DESTINATION, true);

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
		struct chain *rules;

		rules = applies_at(policy, hook) ? compile_own_rules(c, policy, hook) : NULL;
		if (!rules)
			continue;
		if (object_find(policy, ITEM_TO, ZONE_UPLINK)) {
			chains.cluster_out = rules;
			continue;
		}
		for (int v = 0; v < 2; v++)
			call_policy(c, early ? chains.before[v] : chains.after[v], policy, rules,
				    v);
	}
	for (int v = 0; v < 2; v++) {
		chains.before[v] = chain_prune(c->ruleset, chains.before[v]);
		chains.after[v] = chain_prune(c->ruleset, chains.after[v]);
	}
	return chains;
}
