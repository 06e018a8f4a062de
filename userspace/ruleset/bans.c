// SPDX-License-Identifier: GPL-2.0
/* A policy matches the outgoing interface, so it would reach a banned address behind it. */
#include "ruleset/bans.h"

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
		matches_add_zone(c, &members, c->zones[i], SIDE_SOURCE, true);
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
