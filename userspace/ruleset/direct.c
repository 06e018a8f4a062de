// SPDX-License-Identifier: GPL-2.0
/* Direct rules. They come before all zones, as iptables' tables do before firewalld's. */
#include "ruleset/direct.h"

#include <linux/netfilter/nf_conntrack_common.h>

#include "model/direct.h"
#include "ruleset/deny.h"
#include "ruleset/ha.h"
#include "ruleset/rich.h"
#include "ruleset/rule.h"

static struct chain *compile_chain(struct compiler *c, const struct direct_chain *wanted);

static void match_port_list(struct compiler *c, struct rule *rule, enum side side,
			    const struct direct_end *end)
{
	struct set *set;

	if (end->port_count == 1) {
		match_ports(rule, side, end->ports)->negated = end->ports_negated;
		return;
	}
	set = set_new(c->ruleset, side == SIDE_SOURCE ? FIELD_SPORT : FIELD_DPORT, SET_INTERVALS,
		      "direct/%s/%u", side == SIDE_SOURCE ? "source-ports" : "ports",
		      ++c->port_lists);
	for (size_t i = 0; i < end->port_count; i++) {
		struct element element = ports_element(&end->ports[i]);

		set_add(set, &element);
	}
	set_normalise(set);
	match_set(rule, set->key, set)->negated = end->ports_negated;
}

static void match_end(struct compiler *c, struct rule *rule, enum side side,
		      const struct direct_end *end, size_t nth_address)
{
	struct rich_address address = end->address;

	if (nth_address)
		address.prefix = end->others[nth_address - 1];
	if (*end->interface)
		match_interface(rule, side, end->interface)->negated ^= end->interface_negated;
	match_address(c, rule, side, &address, rule->family);
	if (end->port_count)
		match_port_list(c, rule, side, end);
}

static void then_act(struct compiler *c, struct rule *rule, const struct direct_rule *direct)
{
	struct direct_chain target = { .family = direct->chain.family };
	const struct chain *callee;

	switch (direct->action) {
	case DIRECT_ACCEPT:
		then_accept(rule);
		break;
	case DIRECT_DROP:
		deny_by_drop(c, rule);
		break;
	case DIRECT_REJECT:
		deny_with(c, rule, direct->reject);
		break;
	case DIRECT_MASQUERADE:
		compile_masquerade(c, rule);
		break;
	case DIRECT_CLAMP_MSS:
		then_clamp_mss(rule, direct->mss);
		break;
	case DIRECT_RETURN:
		then_verdict(rule, (struct verdict){ VERDICT_RETURN, NULL });
		break;
	case DIRECT_JUMP:
		memcpy(target.name, direct->target, sizeof(target.name));
		callee = compile_chain(c, &target);
		rule->impossible |= !callee;
		then_jump(rule, callee);
		break;
	default:
		then_translate(rule, &(struct translation){
					     direct->action == DIRECT_SNAT ? SIDE_SOURCE :
									     SIDE_DESTINATION,
					     direct->first, direct->last, direct->to_ports });
	}
}

/* For one pair of its addresses. */
static void compile_rule(struct compiler *c, struct chain *chain, const struct direct_rule *direct,
			 size_t from, size_t to)
{
	struct rule *rule = rule_add_ordered(chain, direct->priority);

	match_family(rule, direct->chain.family);
	if (direct->protocol)
		match_protocol(rule, direct->protocol);
	if (direct->icmp)
		match_icmp(rule, direct->chain.family, direct->icmp);
	if (direct->states)
		match_any_bit(rule, FIELD_CT_STATE, direct->states);
	match_end(c, rule, SIDE_SOURCE, &direct->source, from);
	match_end(c, rule, SIDE_DESTINATION, &direct->destination, to);
	then_act(c, rule, direct);
}

static bool is_in(const struct direct_rule *direct, const struct direct_chain *chain)
{
	return direct->chain.family == chain->family && direct->chain.hook == chain->hook &&
	       (chain->hook || streq(direct->chain.name, chain->name));
}

/* NULL if it has no rules. */
static struct chain *compile_chain(struct compiler *c, const struct direct_chain *wanted)
{
	const struct object *all = model_direct(c->model);
	const char *family = source_family_name(wanted->family);
	const char *kind = wanted->hook ? "direct" : "direct/own";
	struct chain *chain = chain_find(c->ruleset, "%s/%s/%s", kind, family, wanted->name);
	const struct item *item;

	if (chain)
		return chain;
	chain = chain_new(c->ruleset, "%s/%s/%s", kind, family, wanted->name);
	object_for_each(item, all, ITEM_DIRECT_RULE) {
		const struct direct_rule *direct = item->value.detail;

		if (!is_in(direct, wanted))
			continue;
		chain->origin = (struct origin){ all, item, NULL };
		for (size_t from = 0; from <= direct->source.other_count; from++)
			for (size_t to = 0; to <= direct->destination.other_count; to++)
				compile_rule(c, chain, direct, from, to);
	}
	return chain_prune(c->ruleset, chain);
}

void compile_direct_rules(struct compiler *c, enum hook hook, struct chain *base)
{
	static const struct {
		enum hook hook;
		struct direct_chain chain;
	} calls[] = {
		{ HOOK_INPUT, { .hook = DIRECT_INPUT, .name = "input" } },
		{ HOOK_FORWARD, { .hook = DIRECT_MANGLE_FORWARD, .name = "mangle" } },
		{ HOOK_FORWARD, { .hook = DIRECT_FORWARD, .name = "forward" } },
		{ HOOK_OUTPUT, { .hook = DIRECT_OUTPUT, .name = "output" } },
		{ HOOK_DNAT, { .hook = DIRECT_PREROUTING, .name = "prerouting" } },
		{ HOOK_OUTPUT_DNAT, { .hook = DIRECT_NAT_OUTPUT, .name = "output-nat" } },
		{ HOOK_SNAT, { .hook = DIRECT_POSTROUTING, .name = "postrouting" } },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(calls); i++) {
		struct direct_chain wanted = calls[i / 2].chain;
		const struct chain *chain;
		struct rule *rule;

		wanted.family = i % 2 ? AF_INET6 : AF_INET;
		chain = calls[i / 2].hook == hook ? compile_chain(c, &wanted) : NULL;
		if (!chain)
			continue;
		rule = rule_add(base);
		/* NAT skips an invalid packet, so no rule may let one through. */
		if (hook == HOOK_FORWARD)
			match_any_bit(rule, FIELD_CT_STATE, NF_CT_STATE_INVALID_BIT)->negated =
				false;
		then_jump(rule, chain);
	}
}
