// SPDX-License-Identifier: GPL-2.0
#include "ruleset/compare.h"

static bool log_equal(const struct rich_log *a, const struct rich_log *b)
{
	return a->kind == b->kind && streq(a->prefix, b->prefix) && a->level == b->level &&
	       a->flags == b->flags && a->group == b->group && a->queue_size == b->queue_size;
}

static bool translation_equal(const struct translation *a, const struct translation *b)
{
	return a->side == b->side && prefix_equal(&a->first, &b->first) &&
	       prefix_equal(&a->last, &b->last) && a->ports.first == b->ports.first &&
	       a->ports.last == b->ports.last && a->flags == b->flags &&
	       a->kept_family == b->kept_family;
}

/* The steps are of one kind. There is no default, so that the compiler names a new one. */
static bool operands_equal(const struct step *a, const struct step *b)
{
	switch (a->kind) {
	case STEP_EQUAL:
	case STEP_NOTRACK:
	case STEP_QUEUE:
		return true;
	case STEP_MASKED:
	case STEP_ASSIGN:
		return !memcmp(a->mask, b->mask, a->length);
	case STEP_RANGE:
		return !memcmp(a->last, b->last, a->length);
	case STEP_IN_SET:
	case STEP_DISPATCH:
	case STEP_COUNT_BY:
	case STEP_LEARN:
	case STEP_OVER_LIMIT:
	case STEP_REMEMBER:
	case STEP_RECALL:
		return streq(a->set->name, b->set->name);
	case STEP_COUNT:
	case STEP_HELP:
		return streq(a->name, b->name);
	case STEP_RATE:
		return !memcmp(&a->rate, &b->rate, sizeof(a->rate));
	case STEP_LOG:
		return log_equal(&a->log, &b->log);
	case STEP_TAKE_TURN:
		return a->turns.first == b->turns.first && a->turns.count == b->turns.count;
	case STEP_CLAMP_MSS:
		return a->mss == b->mss;
	case STEP_MASQUERADE:
	case STEP_TRANSLATE:
		return translation_equal(&a->translation, &b->translation);
	case STEP_REJECT:
		return a->reject.family == b->reject.family && a->reject.code == b->reject.code;
	case STEP_VERDICT:
		return verdict_equal(a->verdict, b->verdict);
	}
	return false;
}

static bool step_equal(const struct step *a, const struct step *b)
{
	return a->kind == b->kind && a->field == b->field && a->negated == b->negated &&
	       a->length == b->length && !memcmp(a->value, b->value, KEY_SIZE) &&
	       operands_equal(a, b);
}

static bool rule_equal(const struct rule *a, const struct rule *b)
{
	if (a->count != b->count || a->impossible != b->impossible)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!step_equal(&a->steps[i], &b->steps[i]))
			return false;
	return true;
}

bool chain_equal(const struct chain *a, const struct chain *b)
{
	if (!a || !b || a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++)
		if (!rule_equal(a->rules[i], b->rules[i]))
			return false;
	return true;
}

static bool set_equal(const struct set *a, const struct set *b)
{
	if (!b || a->count != b->count)
		return false;
	for (size_t i = 0; i < a->count; i++) {
		const struct element *x = &a->elements[i], *y = &b->elements[i];

		if (memcmp(x->first, y->first, KEY_SIZE) != 0 ||
		    memcmp(x->last, y->last, KEY_SIZE) != 0 ||
		    !verdict_equal(x->verdict, y->verdict))
			return false;
	}
	return true;
}

/* Counters and helpers exist for the rules that name them, and need no comparing. */
bool ruleset_equal(const struct ruleset *a, const struct ruleset *b)
{
	const struct chain *chain;
	const struct set *set;

	if (a->chains.count != b->chains.count || a->sets.count != b->sets.count)
		return false;
	dict_for_each(chain, &a->chains)
		if (!chain_equal(chain, dict_get(&b->chains, chain->name)))
			return false;
	dict_for_each(set, &a->sets)
		if (!set_equal(set, dict_get(&b->sets, set->name)))
			return false;
	return true;
}
