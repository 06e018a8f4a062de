// SPDX-License-Identifier: GPL-2.0
#include "ruleset/blocks.h"

#include <netinet/icmp6.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "base/json.h"
#include "model/ha.h"
#include "ruleset/bindings.h"
#include "ruleset/deny.h"
#include "ruleset/dispatch.h"
#include "ruleset/rule.h"

#define BLOCK "block"

static const struct verdict pass = { VERDICT_RETURN, NULL };

/* A reset ends a node's running connection at once. The outside is told nothing. */
static const struct chain *refusal(struct compiler *c)
{
	struct chain *chain = chain_find(c->ruleset, BLOCK "/refuse"), *outside, *inside;
	struct rule *r;

	if (chain)
		return chain;
	chain = chain_new(c->ruleset, BLOCK "/refuse");
	outside = chain_new(c->ruleset, BLOCK "/refuse/outside");
	inside = chain_new(c->ruleset, BLOCK "/refuse/inside");
	deny_by_drop(c, rule_add(outside));
	r = rule_add(inside);
	match_protocol(r, IPPROTO_TCP);
	deny_with(c, r, reject_type_named("tcp-reset", AF_INET));
	deny_by_reject(c, rule_add(inside));
	dispatch_by_side(c, chain, FIELD_IIFNAME, (struct verdict){ VERDICT_GOTO, outside },
			 (struct verdict){ VERDICT_GOTO, inside });
	return chain;
}

static const struct set *listed_addresses(struct compiler *c, int family, bool all)
{
	const char *scope = all ? "all" : "forwarded", *suffix = source_family_name(family);
	struct set *set = set_find(c->ruleset, BLOCK "/%s/%s", scope, suffix);
	struct address_list list = { 0 };
	const json_t *block;
	size_t i;

	if (set)
		return set;
	set = set_new(c->ruleset, address_field(SIDE_SOURCE, family), SET_INTERVALS, BLOCK "/%s/%s",
		      scope, suffix);
	json_array_foreach(c->options->supplement->blocks, i, block)
		if (!all || json_flag(block, "all"))
			address_list_add_json(&list, json_object_get(block, "addresses"));
	for (i = 0; i < list.count; i++) {
		struct element element = prefix_element(&list.prefixes[i]);

		if (list.prefixes[i].family == family)
			set_add(set, &element);
	}
	set_normalise(set);
	address_list_clear(&list);
	return set;
}

static void add_family(struct compiler *c, struct matches *matches, enum side side, int family,
		       bool all)
{
	const struct set *listed = listed_addresses(c, family, all);
	const json_t *block;
	size_t i;

	if (listed->count)
		match_set(matches_add(matches), address_field(side, family), listed);
	json_array_foreach(c->options->supplement->blocks, i, block) {
		const struct object *set =
			model_find(c->model, OBJECT_SET, json_text(block, "set"));

		if (set && (!all || json_flag(block, "all")))
			matches_add_entries(c, matches, set, side, family);
	}
}

/* Refuses what has a blocked address at that end. With @all, only blocks that have it count. */
static void refuse_end(struct compiler *c, struct chain *chain, enum side side, bool all)
{
	struct matches blocked = { 0 };

	add_family(c, &blocked, side, AF_INET, all);
	add_family(c, &blocked, side, AF_INET6, all);
	for (size_t i = 0; i < blocked.count; i++) {
		struct rule *r = rule_add_matching(chain, 0, &blocked.parts[i]);

		r->origin.note = NOTE_BLOCK;
		then_goto(r, refusal(c));
	}
	matches_free(&blocked);
}

/* Without these, blocking a network would take the router or the group's members with it. */
static void spare_the_link(struct compiler *c, struct chain *chain, enum side side)
{
	struct rule *r = rule_add(chain);
	struct step *types;

	match_interface(r, side, "lo");
	then_verdict(r, pass);
	r = rule_add(chain);
	match_protocol(r, IPPROTO_ICMPV6);
	types = rule_step(r, STEP_RANGE, FIELD_ICMP_TYPE);
	types->value[0] = ND_ROUTER_SOLICIT;
	types->last[0] = ND_NEIGHBOR_ADVERT;
	then_verdict(r, pass);
	if (!ha_is_on(model_ha(c->model)))
		return;
	r = rule_add(chain);
	match_protocol(r, IPPROTO_VRRP_ADVERT);
	then_verdict(r, pass);
}

/* What a port forward turns to this host, such as to a proxy, was meant to go through. */
static void compile_input(struct compiler *c, struct chain *chain)
{
	struct chain *redirected = chain_new(c->ruleset, BLOCK "/redirected");
	struct rule *r;

	spare_the_link(c, chain, SIDE_SOURCE);
	refuse_end(c, chain, SIDE_SOURCE, true);
	refuse_end(c, redirected, SIDE_SOURCE, false);
	r = rule_add(chain);
	match_any_bit(r, FIELD_CT_STATUS, IPS_DST_NAT);
	rule_step(r, STEP_EQUAL, FIELD_CT_DIRECTION);
	then_goto(r, redirected);
}

static void compile_output(struct compiler *c, struct chain *chain)
{
	struct rule *r;

	spare_the_link(c, chain, SIDE_DESTINATION);
	/* The refusals themselves. */
	r = rule_add(chain);
	match_any_bit(r, FIELD_CT_STATE, NF_CT_STATE_BIT(IP_CT_RELATED));
	then_verdict(r, pass);
	refuse_end(c, chain, SIDE_DESTINATION, true);
}

static bool has_blocks(const struct compiler *c, bool all)
{
	const json_t *block;
	size_t i;

	if (c->options->supplement)
		json_array_foreach(c->options->supplement->blocks, i, block)
			if (!all || json_flag(block, "all"))
				return true;
	return false;
}

void compile_blocks(struct compiler *c, enum hook hook, struct chain *base)
{
	struct chain *chain;

	if (!has_blocks(c, hook == HOOK_OUTPUT))
		return;
	chain = chain_new(c->ruleset, BLOCK "/%s", base->name);
	if (hook == HOOK_INPUT) {
		compile_input(c, chain);
	} else if (hook == HOOK_OUTPUT) {
		compile_output(c, chain);
	} else {
		refuse_end(c, chain, SIDE_SOURCE, false);
		refuse_end(c, chain, SIDE_DESTINATION, false);
	}
	then_jump(rule_add(base), chain);
}
