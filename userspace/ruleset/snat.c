// SPDX-License-Identifier: GPL-2.0
#include "ruleset/snat.h"

#include <linux/netfilter/nf_conntrack_common.h>

#include "model/zone.h"
#include "ruleset/dispatch.h"
#include "ruleset/names.h"
#include "ruleset/rich.h"
#include "ruleset/rule.h"

#define PREFIX_LENGTH_MAX 128

static void match_snat(struct rule *rule, const struct snat *snat)
{
	match_family(rule, snat->first.family);
	if (snat->source.family)
		match_prefix(rule, SIDE_SOURCE, &snat->source);
	else /* this host may not hold the address, and must still be answered */
		match_forwarded(rule);
}

void compile_source_translation(const struct scope *scope)
{
	const struct item *item;
	struct rule *r;

	if (scope->hook != HOOK_SNAT)
		return;
	/* The longest prefix comes first, and all come before a masquerade. */
	object_for_each(item, scope->object, ITEM_SNAT) {
		const struct snat *snat = item->value.detail;

		scope->chain->origin.item = item;
		r = rule_add_ordered(scope->chain,
				     STAGE_SNAT + PREFIX_LENGTH_MAX -
					     (snat->source.family ? snat->source.length : -1));
		match_snat(r, snat);
		then_translate(r, &(struct translation){ .side = SIDE_SOURCE,
							 .first = snat->first,
							 .last = snat->last });
	}
	if (object_flag(scope->object, ITEM_MASQUERADE)) {
		scope->chain->origin.item = object_find(scope->object, ITEM_MASQUERADE, NULL);
		r = rule_add_ordered(scope->chain, STAGE_ALLOW);
		match_family(r, AF_INET);
		then_masquerade(r);
	}
}

/* An inside interface may masquerade too, so the default routes say which way is out. */
static const struct chain *unless_outbound(struct compiler *c, const struct chain *next)
{
	struct chain *chain = chain_new(c->ruleset, CHAIN_SNAT "/forwarded/uplink");

	dispatch_by_default_route(c, chain, FIELD_IIFNAME, (struct verdict){ VERDICT_GOTO, next });
	dispatch_by_default_route(c, chain, FIELD_OIFNAME,
				  (struct verdict){ VERDICT_RETURN, NULL });
	then_goto(rule_add(chain), next);
	return chain;
}

void spare_forwarded_clients(struct compiler *c, struct chain *chain, const struct chain *last)
{
	struct chain *forwarded = chain_find(c->ruleset, CHAIN_SNAT "/forwarded");
	struct rule *r = rule_add(chain);

	if (!forwarded) {
		struct chain *inbound = chain_new(c->ruleset, CHAIN_SNAT "/inbound");

		if (last)
			then_jump(rule_add(inbound), last);
		then_accept(rule_add(inbound));
		forwarded = chain_new(c->ruleset, CHAIN_SNAT "/forwarded");
		dispatch_by_uplink(c, forwarded, FIELD_IIFNAME,
				   (struct verdict){ VERDICT_GOTO, unless_outbound(c, inbound) },
				   (struct verdict){ VERDICT_RETURN, NULL });
	}
	match_any_bit(r, FIELD_CT_STATUS, IPS_DST_NAT);
	match_forwarded(r);
	then_jump(r, forwarded);
}

const struct chain *translated_only(struct compiler *c, const struct object *zone,
				    const struct chain *next)
{
	struct chain *gate = chain_find(c->ruleset, "forward/zone/%s/translated", zone->name);
	struct matches covered = { 0 };
	const struct item *item;
	bool ipv6 = false;

	if (gate || object_flag(zone, ITEM_MASQUERADE))
		return gate ? gate : next;
	object_for_each(item, zone, ITEM_SNAT)
		match_snat(matches_add(&covered), item->value.detail);
	object_for_each(item, zone, ITEM_RULE)
		if (item_masquerades(item))
			matches_add_rich(c, &covered, item->value.detail);
	/* IPv6 that nothing translates is routed, as it is beside a plain masquerade. */
	for (size_t i = 0; i < covered.count; i++)
		ipv6 |= covered.parts[i].family != AF_INET;
	if (!ipv6)
		match_family(matches_add(&covered), AF_INET6);

	gate = chain_new(c->ruleset, "forward/zone/%s/translated", zone->name);
	for (size_t i = 0; i < covered.count; i++)
		then_goto(rule_add_matching(gate, 0, &covered.parts[i]), next);
	matches_free(&covered);
	return gate;
}
