// SPDX-License-Identifier: GPL-2.0
/*
 * Replaces each lookup in a set of one element with a comparison. Most gateways have one uplink
 * and one inside network, and a lookup costs a new connection 200 to 300 instructions.
 */
#include "ruleset/simplify.h"

#include "ruleset/rule.h"

static bool is_single(const struct set *set)
{
	return set->count == 1 && !set->prefix_length && !(set->flags & SET_DYNAMIC);
}

/* Fills in @mask if the range is a prefix. */
static bool is_prefix(const struct element *range, size_t size, uint8_t *mask)
{
	bool in_host_part = false;

	for (size_t i = 0; i < size; i++) {
		uint8_t host = range->first[i] ^ range->last[i];

		if ((host & (host + 1)) || (range->first[i] & host) ||
		    (in_host_part && host != 0xff))
			return false;
		in_host_part = host;
		mask[i] = ~host;
	}
	return true;
}

static bool is_address(enum field field)
{
	return field == FIELD_IP_SADDR || field == FIELD_IP_DADDR || field == FIELD_IP6_SADDR ||
	       field == FIELD_IP6_DADDR || field == FIELD_CT_IP_DADDR ||
	       field == FIELD_CT_IP6_DADDR;
}

static void compare_with(struct step *step, const struct element *element)
{
	memcpy(step->value, element->first, KEY_SIZE);
	memset(step->mask, 0, KEY_SIZE);
	if (!memcmp(element->first, element->last, step->length)) {
		step->kind = STEP_EQUAL;
	} else if (is_address(step->field) && is_prefix(element, step->length, step->mask)) {
		step->kind = STEP_MASKED;
	} else {
		step->kind = STEP_RANGE;
		memcpy(step->last, element->last, KEY_SIZE);
	}
}

static void simplify_rule(struct rule *rule)
{
	for (size_t i = 0; i < rule->count; i++) {
		struct step *step = &rule->steps[i];
		bool dispatches = step->kind == STEP_DISPATCH;
		const struct element *element;

		if ((!dispatches && step->kind != STEP_IN_SET) || !is_single(step->set))
			continue;
		element = step->set->elements;
		compare_with(step, element);
		if (dispatches)
			then_verdict(rule, element->verdict);
	}
}

void ruleset_simplify(struct ruleset *ruleset)
{
	const struct chain *chain;
	struct set *set;

	dict_for_each(chain, &ruleset->chains)
		for (size_t i = 0; i < chain->count; i++)
			simplify_rule(chain->rules[i]);
	dict_for_each(set, &ruleset->sets)
		if (is_single(set))
			set_delete(ruleset, set);
}
