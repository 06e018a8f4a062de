// SPDX-License-Identifier: GPL-2.0
/* Direct rules. They come before all zones, as iptables' tables do before firewalld's. */
#include "ruleset/direct.h"

#include <netinet/in.h>
#include <linux/netfilter.h>

#include "ruleset/bans.h"
#include "ruleset/deny.h"
#include "ruleset/direct_matches.h"
#include "ruleset/ha.h"
#include "ruleset/names.h"
#include "ruleset/rule.h"

/* Each just after iptables' own table. */
#define RAW_PRIORITY (-295)
#define MANGLE_PRIORITY (-145)

/* nftables gives a helper to a connection that exists, so raw's rules are run again for that. */
enum pass {
	PASS_ALL_BUT_HELPERS,
	PASS_HELPERS
};

static struct chain *compile_chain(struct compiler *c, const struct direct_chain *wanted,
				   enum pass pass);

static void then_help_by_name(struct compiler *c, struct rule *rule,
			      const struct direct_rule *direct)
{
	for (size_t i = 0; i < HELPER_COUNT; i++) {
		if (streq(helpers[i].name, direct->helper) &&
		    helpers[i].protocol == direct->protocol &&
		    !(c->options->missing_helpers & BIT(i))) {
			then_help(rule, c->ruleset, &helpers[i]);
			return;
		}
	}
	rule->impossible = true;
}

static void then_nat(struct compiler *c, struct rule *rule, const struct direct_rule *direct)
{
	bool of_source = direct->chain.hook == DIRECT_POSTROUTING;
	struct translation to = { .side = of_source ? SIDE_SOURCE : SIDE_DESTINATION,
				  .first = direct->first,
				  .last = direct->last,
				  .ports = direct->to_ports,
				  .flags = direct->nat_flags };

	if (direct->action == DIRECT_MASQUERADE) {
		compile_masquerade(c, rule);
		if (rule->steps[rule->count - 1].kind == STEP_MASQUERADE)
			rule->steps[rule->count - 1].translation = to;
		return;
	}
	if (direct->action != DIRECT_REDIRECT && !to.first.family)
		to.kept_family = direct->chain.family;
	then_translate(rule, &to);
}

static void then_call(struct compiler *c, struct rule *rule, const struct direct_rule *direct)
{
	struct direct_chain target = { .family = direct->chain.family };
	const struct chain *callee;

	memcpy(target.name, direct->target, sizeof(target.name));
	callee = compile_chain(c, &target, PASS_ALL_BUT_HELPERS);
	rule->impossible |= !callee;
	then_jump(rule, callee);
}

/* Such a ban is no more than a default, and a direct rule may be the only way in. */
static bool bans_everybody(const struct compiler *c)
{
	for (size_t i = 0; i < c->bans.count; i++) {
		const struct object *zone = c->zones[c->bans.positions[i]];

		if (object_find(zone, ITEM_SOURCE, "0.0.0.0/0") ||
		    object_find(zone, ITEM_SOURCE, "::/0"))
			return true;
	}
	return false;
}

/* A rule lifts a ban only for a single address that it names. */
static bool yields_to_bans(const struct compiler *c, const struct direct_rule *direct)
{
	const struct rich_address *source = &direct->source.address;
	uint8_t single = direct->chain.family == AF_INET ? 32 : 128;

	return c->bans.count && direct->chain.hook <= DIRECT_FORWARD && !bans_everybody(c) &&
	       (source->negated || source->prefix.length != single);
}

static void then_let_through(struct compiler *c, struct rule *rule,
			     const struct direct_rule *direct)
{
	/* In raw, it must not skip the rest of the chain that runs the second pass. */
	if (direct->chain.hook >= DIRECT_RAW_PREROUTING)
		then_verdict(rule, (struct verdict){ VERDICT_RETURN, NULL });
	else if (yields_to_bans(c, direct))
		then_jump(rule, accept_unless_banned(c, direct->chain.hook == DIRECT_FORWARD));
	else
		then_accept(rule);
}

static void then_act(struct compiler *c, struct rule *rule, const struct direct_rule *direct)
{
	switch (direct->action) {
	case DIRECT_ACCEPT:
		then_let_through(c, rule, direct);
		break;
	case DIRECT_DROP:
		deny_by_drop(c, rule);
		break;
	case DIRECT_REJECT:
		deny_with(c, rule, direct->reject);
		break;
	case DIRECT_CLAMP_MSS:
		then_clamp_mss(rule, direct->mss);
		break;
	case DIRECT_LOG:
		then_log(rule, &direct->log);
		break;
	case DIRECT_MARK:
		then_assign(rule, FIELD_MARK, direct->mark_kept, direct->mark);
		break;
	case DIRECT_CT:
		then_help_by_name(c, rule, direct);
		break;
	case DIRECT_NOTRACK:
		rule_step(rule, STEP_NOTRACK, 0);
		break;
	case DIRECT_RETURN:
		then_verdict(rule, (struct verdict){ VERDICT_RETURN, NULL });
		break;
	case DIRECT_JUMP:
		then_call(c, rule, direct);
		break;
	default:
		then_nat(c, rule, direct);
	}
}

static bool is_in(const struct direct_rule *direct, const struct direct_chain *chain,
		  enum pass pass)
{
	bool ends_chain = direct->action == DIRECT_ACCEPT || direct->action == DIRECT_RETURN;

	return direct->chain.family == chain->family && direct->chain.hook == chain->hook &&
	       (chain->hook || streq(direct->chain.name, chain->name)) &&
	       (ends_chain || (direct->action == DIRECT_CT) == (pass == PASS_HELPERS));
}

/* NULL if it has no rules. */
static struct chain *compile_chain(struct compiler *c, const struct direct_chain *wanted,
				   enum pass pass)
{
	const struct direct_place *place = &direct_places[wanted->hook];
	const struct object *all = model_direct(c->model);
	char name[2 * DIRECT_CHAIN_MAX];
	const struct item *item;
	struct chain *chain;

	snprintf(name, sizeof(name), "%s/%s/%s", source_family_name(wanted->family),
		 pass == PASS_HELPERS ? "helpers" :
		 wanted->hook	      ? place->table :
					"own",
		 wanted->hook ? place->chain : wanted->name);
	chain = chain_find(c->ruleset, CHAIN_DIRECT "/%s", name);
	if (chain)
		return chain;
	chain = chain_new(c->ruleset, CHAIN_DIRECT "/%s", name);
	object_for_each(item, all, ITEM_DIRECT_RULE) {
		const struct direct_rule *direct = item->value.detail;
		struct matches matches = { 0 };

		if (!is_in(direct, wanted, pass))
			continue;
		chain->origin = (struct origin){ all, item, NULL };
		matches_add_direct(c, &matches, direct);
		for (size_t i = 0; i < matches.count; i++) {
			struct rule *r =
				rule_add_matching(chain, direct->priority, &matches.parts[i]);

			match_rate(r, &direct->limit);
			then_act(c, r, direct);
		}
		matches_free(&matches);
	}
	return chain_prune(c->ruleset, chain);
}

static void call_both_families(struct compiler *c, struct chain *caller, enum direct_hook hook,
			       enum pass pass)
{
	static const int families[] = { AF_INET, AF_INET6 };

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		const struct chain *chain =
			compile_chain(c, &(struct direct_chain){ families[i], hook, "" }, pass);

		if (chain)
			then_jump(rule_add(caller), chain);
	}
}

const struct chain *compile_direct_rules(struct compiler *c, enum hook hook)
{
	static const enum direct_hook hooks[HOOK_COUNT] = {
		[HOOK_INPUT] = DIRECT_INPUT,
		[HOOK_FORWARD] = DIRECT_FORWARD,
		[HOOK_OUTPUT] = DIRECT_OUTPUT,
		[HOOK_DNAT] = DIRECT_PREROUTING,
		[HOOK_OUTPUT_DNAT] = DIRECT_NAT_OUTPUT,
		[HOOK_SNAT] = DIRECT_POSTROUTING,
	};
	struct chain *chain = chain_new(c->ruleset, CHAIN_DIRECT "/%s", hook_name(hook));

	if (hooks[hook])
		call_both_families(c, chain, hooks[hook], PASS_ALL_BUT_HELPERS);
	return chain_prune(c->ruleset, chain);
}

void compile_direct_tables(struct compiler *c)
{
	for (int hook = DIRECT_MANGLE_PREROUTING; hook < DIRECT_HOOK_COUNT; hook++) {
		const struct direct_place *place = &direct_places[hook];
		struct chain *base = chain_new(c->ruleset, "%s/%s", place->table, place->chain);

		base->base = (struct attachment){ "filter", place->netfilter_hook,
						  hook < DIRECT_RAW_PREROUTING ? MANGLE_PRIORITY :
										 RAW_PRIORITY };
		if (hook == DIRECT_MANGLE_PREROUTING)
			call_both_families(c, base, DIRECT_RAW_PREROUTING, PASS_HELPERS);
		if (hook == DIRECT_MANGLE_OUTPUT)
			call_both_families(c, base, DIRECT_RAW_OUTPUT, PASS_HELPERS);
		call_both_families(c, base, hook, PASS_ALL_BUT_HELPERS);
		chain_prune(c->ruleset, base);
	}
}
