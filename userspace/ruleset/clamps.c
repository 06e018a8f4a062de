// SPDX-License-Identifier: GPL-2.0
/* Each end says in its SYN what it can take, so a clamp applies in both directions. */
#include "ruleset/clamps.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "model/zone.h"
#include "ruleset/bindings.h"
#include "ruleset/narrowing.h"
#include "ruleset/policy.h"
#include "ruleset/rich.h"
#include "ruleset/rule.h"

struct clamping {
	struct compiler *compiler;
	struct chain *chain;
	enum hook hook;
	bool as_written, mirrored;
	struct matches from, to;
};

static void mirror(struct rule *rule)
{
	static const enum field pairs[][2] = {
		{ FIELD_IIFNAME, FIELD_OIFNAME },     { FIELD_IIF, FIELD_OIF },
		{ FIELD_IP_SADDR, FIELD_IP_DADDR },   { FIELD_SPORT, FIELD_DPORT },
		{ FIELD_IP6_SADDR, FIELD_IP6_DADDR },
	};

	rule->impossible |= rule_reads(rule, FIELD_ETHER_SADDR);
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		rule_replace_field(rule, pairs[i][0], FIELD_COUNT);
		rule_replace_field(rule, pairs[i][1], pairs[i][0]);
		rule_replace_field(rule, FIELD_COUNT, pairs[i][1]);
	}
}

static void add_clamp(const struct clamping *k, const struct rule *part, uint16_t mss, bool back)
{
	for (size_t i = 0; i < k->from.count * k->to.count; i++) {
		struct rule *r = rule_add_matching(k->chain, 0, part);

		rule_extend(r, &k->from.parts[i / k->to.count]);
		rule_extend(r, &k->to.parts[i % k->to.count]);
		if (back)
			mirror(r);
		then_clamp_mss(r, mss);
	}
}

/* Uses up both matches. */
static void add_clamps(struct clamping *k, const struct object *object)
{
	const struct item *item;

	object_for_each(item, object, ITEM_RULE) {
		const struct rich_rule *rich = item->value.detail;
		struct matches own = { 0 };

		/* A packet for this host has no route to take the size from. */
		if (rich->element != RICH_MSS_CLAMP || (!rich->mss && k->hook == HOOK_INPUT))
			continue;
		matches_add_rich(k->compiler, &own, rich);
		for (size_t i = 0; i < own.count; i++) {
			if (k->as_written)
				add_clamp(k, &own.parts[i], rich->mss, false);
			if (k->mirrored)
				add_clamp(k, &own.parts[i], rich->mss, true);
		}
		matches_free(&own);
	}
	matches_free(&k->from);
	matches_free(&k->to);
}

void compile_clamps(struct compiler *c, enum hook hook, struct chain *base)
{
	enum hook opposite = hook == HOOK_FORWARD ? hook :
			     hook == HOOK_INPUT	  ? HOOK_OUTPUT :
						    HOOK_INPUT;
	struct chain *chain = chain_new(c->ruleset, "%s/clamps", base->name);
	struct rule *r;

	for (size_t i = 0; hook == HOOK_FORWARD && i < c->zone_count; i++) {
		struct clamping k = { c, chain, hook, .as_written = true, .mirrored = true };

		if (!object_has_rule_with(c->zones[i], RICH_MSS_CLAMP))
			continue;
		matches_add_members(c, &k.from, c->zones[i], SIDE_SOURCE, true);
		matches_add(&k.to);
		add_clamps(&k, c->zones[i]);
	}
	for (size_t i = 0; i < c->policy_count; i++) {
		const struct object *policy = c->policies[i];
		struct clamping k = { c, chain, hook, .as_written = policy_applies_at(policy, hook),
				      .mirrored = policy_applies_at(policy, opposite) };

		if (!object_has_rule_with(policy, RICH_MSS_CLAMP))
			continue;
		k.from = policy_end(c, policy, SIDE_SOURCE, true);
		k.to = policy_end(c, policy, SIDE_DESTINATION, true);
		matches_narrow(c, &k.from, policy, SIDE_SOURCE);
		matches_narrow(c, &k.to, policy, SIDE_DESTINATION);
		add_clamps(&k, policy);
	}
	if (!chain_prune(c->ruleset, chain))
		return;
	r = rule_add(base);
	match_tcp_flag(r, TH_SYN);
	then_jump(r, chain);
}
