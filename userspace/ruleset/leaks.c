// SPDX-License-Identifier: GPL-2.0
/*
 * NAT decides at a connection's first packet, and skips packets that have no connection. So the
 * others meet a copy of its rules, in which each translation is a drop. A connection whose route
 * has moved to the uplink thus shows nobody its private address, until gwnatd deletes its entry.
 */
#include "ruleset/leaks.h"

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "ruleset/bridged.h"
#include "ruleset/deny.h"
#include "ruleset/dispatch.h"
#include "ruleset/names.h"
#include "ruleset/rule.h"

#define COPY "untranslated/"

static const struct counter untranslated = {
	"untranslated", "Packets that would have left without their translation, and were dropped."
};

struct copying {
	struct compiler *compiler;
	const struct chain *drop;
	bool accepts; /* some rule of the copy does */
};

static const struct chain *copy_chain(struct copying *k, const struct chain *original);

static struct verdict copy_verdict(struct copying *k, struct verdict verdict)
{
	k->accepts |= verdict.code == VERDICT_ACCEPT;
	if (verdict.chain)
		verdict.chain = copy_chain(k, verdict.chain);
	return verdict;
}

static const struct set *copy_map(struct copying *k, const struct set *original)
{
	struct set *map = set_new(k->compiler->ruleset, original->key, original->flags, COPY "%s",
				  original->name);

	for (size_t i = 0; i < original->count; i++) {
		struct element element = original->elements[i];

		element.verdict = copy_verdict(k, element.verdict);
		set_add(map, &element);
	}
	return map;
}

/* All its steps but the last. */
static struct rule *copy_matches(struct chain *chain, const struct rule *original)
{
	struct rule part = *original;

	part.count--;
	return rule_add_matching(chain, original->order, &part);
}

static bool may_have_source_in(const struct rule *rule, enum field field,
			       const struct element *pool)
{
	for (const struct step *step = rule->steps; step < rule->steps + rule->count; step++) {
		uint8_t last[KEY_SIZE];

		if (step->field != field || step->negated || step->kind > STEP_MASKED)
			continue;
		for (size_t i = 0; i < step->length; i++)
			last[i] = step->value[i] | (step->kind == STEP_MASKED ? ~step->mask[i] : 0);
		if (memcmp(last, pool->first, step->length) < 0 ||
		    memcmp(step->value, pool->last, step->length) > 0)
			return false;
	}
	return true;
}

/* NAT leaves a source alone that is in the pool already. */
static void spare_pool(struct copying *k, struct chain *chain, const struct rule *original)
{
	const struct translation *to = &original->steps[original->count - 1].translation;
	enum field field = address_field(SIDE_SOURCE, to->first.family);
	struct element pool = { 0 };
	struct step *range;
	struct rule *r;

	memcpy(pool.first, to->first.address, KEY_SIZE);
	memcpy(pool.last, to->last.address, KEY_SIZE);
	if (!to->kept_family && !may_have_source_in(original, field, &pool))
		return;
	r = copy_matches(chain, original);
	if (!to->kept_family) {
		range = rule_step(r, STEP_RANGE, field);
		memcpy(range->value, pool.first, KEY_SIZE);
		memcpy(range->last, pool.last, KEY_SIZE);
	}
	then_verdict(r, copy_verdict(k, (struct verdict){ VERDICT_ACCEPT, NULL }));
}

/* It is for loopback, or for packets that came by no interface. */
static bool is_never_forwarded(const struct rule *rule)
{
	const struct step *first = rule->steps;

	if (first->kind != STEP_EQUAL || first->negated)
		return false;
	return first->field == FIELD_IIF ||
	       (first->field == FIELD_OIFNAME && first->length == KEY_SIZE &&
		streq((const char *)first->value, "lo"));
}

static void copy_rule(struct copying *k, struct chain *chain, const struct rule *original)
{
	const struct step *last = &original->steps[original->count - 1];

	if (original->impossible || is_never_forwarded(original) ||
	    rule_has_step(original, STEP_RATE))
		return;
	if (last->kind == STEP_TRANSLATE)
		spare_pool(k, chain, original);
	if (last->kind == STEP_TRANSLATE || last->kind == STEP_MASQUERADE)
		then_goto(copy_matches(chain, original), k->drop);
	else if (last->kind == STEP_VERDICT)
		then_verdict(copy_matches(chain, original), copy_verdict(k, last->verdict));
	else if (last->kind == STEP_DISPATCH)
		then_dispatch(copy_matches(chain, original), copy_map(k, last->set));
}

static const struct chain *copy_chain(struct copying *k, const struct chain *original)
{
	struct chain *chain = chain_find(k->compiler->ruleset, COPY "%s", original->name);

	if (chain)
		return chain;
	chain = chain_new(k->compiler->ruleset, COPY "%s", original->name);
	for (size_t i = 0; i < original->count; i++)
		copy_rule(k, chain, original->rules[i]);
	return chain;
}

static const struct chain *compile_drop(struct compiler *c, const struct chain *invalid)
{
	struct chain *chain = chain_new(c->ruleset, COPY "drop");
	struct rule *r = rule_add(chain);

	match_any_bit(r, FIELD_CT_STATE, NF_CT_STATE_INVALID_BIT);
	then_goto(r, invalid);
	r = rule_add(chain);
	r->origin.note = "it has no connection, so it would leave without its translation";
	then_count(r, c->ruleset, &untranslated);
	then_drop(r);
	return chain;
}

static void accept_translated(struct chain *base, uint32_t status)
{
	struct rule *r = rule_add(base);

	match_bits(r, FIELD_CT_STATUS, status, status);
	then_accept(r);
}

static void check_untranslated(struct chain *base, const struct chain *copy)
{
	struct rule *r = rule_add(base);

	/* A helper's connection is translated as the one that announced it. */
	match_bits(r, FIELD_CT_STATUS, IPS_CONFIRMED | IPS_SRC_NAT | IPS_EXPECTED, IPS_CONFIRMED);
	rule_step(r, STEP_EQUAL, FIELD_CT_DIRECTION);
	then_jump(r, copy);
}

/* Between inside networks, they may be one half of a connection whose other half goes elsewhere. */
static struct chain *drop_invalid_outside(struct compiler *c, const struct chain *drop)
{
	const struct verdict refuse = { VERDICT_GOTO, drop }, pass = { VERDICT_RETURN, NULL };
	struct chain *chain = chain_new(c->ruleset, CHAIN_FORWARD "/invalid");
	struct chain *to = chain_new(c->ruleset, CHAIN_FORWARD "/invalid/to");

	dispatch_by_side(c, to, FIELD_OIFNAME, refuse, pass);
	dispatch_by_side(c, chain, FIELD_IIFNAME, refuse, (struct verdict){ VERDICT_GOTO, to });
	return chain;
}

static void call_in_state(struct chain *chain, uint32_t states, const struct chain *callee)
{
	struct rule *r = rule_add(chain);

	match_any_bit(r, FIELD_CT_STATE, states);
	then_jump(r, callee);
}

void compile_leak_checks(struct compiler *c, struct chain *forward)
{
	const struct chain *invalid = compile_invalid_forward(c);
	struct copying k = { c, compile_drop(c, invalid), false };
	const struct chain *copy = copy_chain(&k, chain_find(c->ruleset, CHAIN_SNAT));
	struct chain *base = forward, *loose = chain_new(c->ruleset, CHAIN_FORWARD "/loose");

	/* An accept ends a whole base chain. But a second one costs every slow packet. */
	if (k.accepts) {
		base = chain_new(c->ruleset, CHAIN_UNTRANSLATED);
		base->base = forward->base;
		base->base.priority++;
		accept_translated(base, IPS_SRC_NAT);
		pass_bridged(c, base, NULL);
		call_in_state(base, NF_CT_STATE_INVALID_BIT | NF_CT_STATE_UNTRACKED_BIT, copy);
	}
	if (!object_has_any(model_direct(c->model), ITEM_DIRECT_RULE))
		accept_translated(forward, IPS_SRC_NAT | IPS_SEEN_REPLY);
	check_untranslated(base, copy);
	call_in_state(loose, NF_CT_STATE_INVALID_BIT, drop_invalid_outside(c, invalid));
	if (base == forward)
		then_jump(rule_add(loose), copy);
	call_in_state(forward, NF_CT_STATE_INVALID_BIT | NF_CT_STATE_UNTRACKED_BIT, loose);
}
