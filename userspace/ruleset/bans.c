// SPDX-License-Identifier: GPL-2.0
/* A policy matches the outgoing interface, so it would reach a banned address behind it. */
#include "ruleset/bans.h"

#include <linux/netfilter/nf_conntrack_common.h>

#include "ruleset/bindings.h"
#include "ruleset/deny.h"
#include "ruleset/dispatch.h"
#include "ruleset/policy.h"
#include "ruleset/rule.h"

static void accept_forwards_to(struct compiler *c, struct chain *chain, const struct object *ban)
{
	for (size_t i = 0; i < c->zone_count; i++) {
		const struct item *item = object_find(c->zones[i], ITEM_FORWARD_TO, ban->name);
		struct matches members = { 0 };

		if (!item)
			continue;
		chain->origin = (struct origin){ c->zones[i], item, NULL };
		matches_add_members(c, &members, c->zones[i], SIDE_SOURCE, true);
		for (size_t m = 0; m < members.count; m++)
			then_accept(rule_add_matching(chain, 0, &members.parts[m]));
		matches_free(&members);
	}
}

static const struct chain *compile_refusal(struct compiler *c, const struct chain *caller,
					   const struct object *ban, bool silent)
{
	struct chain *chain = chain_new(c->ruleset, "%s/%s", caller->name, ban->name);

	call_policies_to(c, chain, ban);
	accept_forwards_to(c, chain, ban);
	chain->origin = (struct origin){
		.note = "its destination is banned, as a source of zone block or drop"
	};
	log_denied(c, chain, 0, &(struct rule){ 0 }, ban->title, silent ? "drop" : "reject");
	if (silent)
		deny_by_drop(c, rule_add(chain));
	else
		deny_by_reject(c, rule_add(chain));
	return chain;
}

const struct chain *compile_banned_destinations(struct compiler *c, const struct object *from)
{
	bool silent = object_number(from, ITEM_TARGET) == TARGET_DROP;
	const char *name = silent ? "forward/banned/silently" : "forward/banned";
	struct chain *chain = chain_find(c->ruleset, "%s", name);
	struct verdict *verdicts;

	if (chain || !c->bans.count)
		return chain;
	chain = chain_new(c->ruleset, "%s", name);
	verdicts = xzalloc(c->zone_count * sizeof(*verdicts));
	for (size_t i = 0; i < c->bans.count; i++) {
		size_t ban = c->bans.positions[i];

		verdicts[ban].code = VERDICT_GOTO;
		verdicts[ban].chain = compile_refusal(c, chain, c->zones[ban], silent);
	}
	dispatch_by_source(c, chain, SIDE_DESTINATION, verdicts);
	free(verdicts);
	return chain;
}

const struct chain *accept_unless_banned(struct compiler *c, bool is_forwarded)
{
	const char *name = is_forwarded ? "unless-banned/forward" : "unless-banned/input";
	struct chain *chain = chain_find(c->ruleset, "%s", name), *to = NULL;
	struct verdict *returns;
	struct rule *r;

	if (chain)
		return chain;
	chain = chain_new(c->ruleset, "%s", name);
	returns = xzalloc(c->zone_count * sizeof(*returns));
	for (size_t i = 0; i < c->bans.count; i++)
		returns[c->bans.positions[i]].code = VERDICT_RETURN;
	r = rule_add(chain);
	match_any_bit(r, FIELD_CT_STATE, NF_CT_STATE_BIT(IP_CT_NEW))->negated = false;
	then_accept(r);
	dispatch_by_source(c, chain, SIDE_SOURCE, returns);
	if (is_forwarded) {
		to = chain_new(c->ruleset, "%s/to", name);
		then_goto(rule_add(chain), to);
		dispatch_by_source(c, to, SIDE_DESTINATION, returns);
	}
	then_accept(rule_add(to ? to : chain));
	free(returns);
	return chain;
}
