// SPDX-License-Identifier: GPL-2.0
#include "ruleset/narrowing.h"

#include "model/address_syntax.h"
#include "ruleset/bindings.h"
#include "ruleset/learned_sets.h"
#include "ruleset/rule.h"

static enum item_id end_item(enum side side)
{
	return side == SIDE_SOURCE ? ITEM_POLICY_SOURCE : ITEM_POLICY_DESTINATION;
}

static const struct set *own_prefixes(struct compiler *c, const struct object *policy,
				      enum side side, int family)
{
	const char *end = item_kinds[end_item(side)].name, *suffix = source_family_name(family);
	struct set *set = set_find(c->ruleset, "policy/%s/%s/%s", policy->name, end, suffix);
	const struct item *item;

	if (set)
		return set;
	object_for_each(item, policy, end_item(side)) {
		struct element element;

		if (item->value.prefix.family != family)
			continue;
		if (!set)
			set = set_new(c->ruleset, address_field(side, family), SET_INTERVALS,
				      "policy/%s/%s/%s", policy->name, end, suffix);
		element = prefix_element(&item->value.prefix);
		set_add(set, &element);
	}
	if (set)
		set_normalise(set);
	return set;
}

static void add_lookup(struct matches *matches, enum field field, const struct set *set)
{
	if (set && (set->count || set->named))
		match_set(matches_add(matches), field, set);
}

static void add_family(struct compiler *c, struct matches *matches, const struct object *policy,
		       enum side side, int family)
{
	enum field field = address_field(side, family);
	const struct item *item;

	add_lookup(matches, field, own_prefixes(c, policy, side, family));
	object_for_each(item, policy, end_item(side)) {
		const struct object *set;

		if (item->value.prefix.family)
			continue;
		set = model_find(c->model, OBJECT_SET, source_set_name(item->text));
		matches_add_entries(c, matches, set, side, family);
		add_lookup(matches, field, learned_set(c, set, family));
	}
}

struct matches policy_addresses(struct compiler *c, const struct object *policy, enum side side)
{
	struct matches matches = { 0 };

	if (!object_has_any(policy, end_item(side)))
		matches_add(&matches);
	add_family(c, &matches, policy, side, AF_INET);
	add_family(c, &matches, policy, side, AF_INET6);
	return matches;
}

static struct chain *gate(struct compiler *c, const struct object *policy, enum side side,
			  struct chain *rules)
{
	const char *end = item_kinds[end_item(side)].name;
	struct matches matches;
	struct chain *chain;

	if (!rules || !object_has_any(policy, end_item(side)))
		return rules;
	chain = chain_find(c->ruleset, "%s/%s", rules->name, end);
	if (chain)
		return chain;
	chain = chain_new(c->ruleset, "%s/%s", rules->name, end);
	matches = policy_addresses(c, policy, side);
	for (size_t i = 0; i < matches.count; i++)
		then_goto(rule_add_matching(chain, 0, &matches.parts[i]), rules);
	matches_free(&matches);
	return chain;
}

struct chain *narrowed(struct compiler *c, const struct object *policy, struct chain *rules)
{
	return gate(c, policy, SIDE_SOURCE, gate(c, policy, SIDE_DESTINATION, rules));
}

struct chain *narrowed_as_sent(struct compiler *c, const struct object *policy, struct chain *rules)
{
	struct chain *chain = gate(c, policy, SIDE_DESTINATION, rules);

	for (size_t i = 0; chain != rules && i < chain->count; i++) {
		rule_replace_field(chain->rules[i], FIELD_IP_DADDR, FIELD_CT_IP_DADDR);
		rule_replace_field(chain->rules[i], FIELD_IP6_DADDR, FIELD_CT_IP6_DADDR);
	}
	return gate(c, policy, SIDE_SOURCE, chain);
}

void matches_narrow(struct compiler *c, struct matches *matches, const struct object *policy,
		    enum side side)
{
	struct matches own = policy_addresses(c, policy, side), both = { 0 };

	for (size_t i = 0; i < matches->count * own.count; i++) {
		struct rule *part = matches_add(&both);

		rule_extend(part, &matches->parts[i / own.count]);
		rule_extend(part, &own.parts[i % own.count]);
	}
	matches_free(&own);
	matches_free(matches);
	*matches = both;
}
