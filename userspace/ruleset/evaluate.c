// SPDX-License-Identifier: GPL-2.0
#include "ruleset/evaluate.h"

#include <netinet/in.h>
#include <linux/netfilter.h>

void packet_set(struct packet *packet, enum field field, const void *value)
{
	memcpy(packet->fields[field], value, field_sizes[field]);
}

void packet_set_interface(struct packet *packet, enum field field, const char *name)
{
	memset(packet->fields[field], 0, KEY_SIZE);
	memcpy(packet->fields[field], name, strnlen(name, KEY_SIZE - 1));
}

void packet_set_end(struct packet *packet, enum side side, int family, const void *address,
		    const char *interface)
{
	packet->fields[FIELD_NFPROTO][0] = family == AF_INET ? NFPROTO_IPV4 : NFPROTO_IPV6;
	packet_set(packet, address_field(side, family), address);
	packet_set_interface(packet, interface_field(side), interface);
	if (side == SIDE_SOURCE)
		packet->fields[FIELD_IIF][0] = *interface != '\0';
}

static bool matches(const struct step *step, const uint8_t *field)
{
	switch (step->kind) {
	case STEP_EQUAL:
		return !memcmp(field, step->value, step->length);
	case STEP_MASKED:
		for (size_t i = 0; i < step->length; i++)
			if ((field[i] & step->mask[i]) != step->value[i])
				return false;
		return true;
	case STEP_RANGE:
		return memcmp(field, step->value, step->length) >= 0 &&
		       memcmp(field, step->last, step->length) <= 0;
	case STEP_IN_SET:
	case STEP_DISPATCH:
		return set_lookup(step->set, field);
	default:
		return true;
	}
}

/* The last step, if the packet gets that far. */
static const struct step *reach_end(const struct rule *rule, const struct packet *packet)
{
	const struct step *step = NULL;

	for (size_t i = 0; !rule->impossible && i < rule->count; i++) {
		step = &rule->steps[i];
		if (matches(step, packet->fields[step->field]) == step->negated)
			return NULL;
	}
	return step;
}

static enum outcome run(const struct chain *chain, const struct packet *packet)
{
	for (size_t i = 0; i < chain->count; i++) {
		const struct step *step = reach_end(chain->rules[i], packet);
		struct verdict verdict = { 0 };
		enum outcome outcome;

		if (!step)
			continue;
		if (step->kind == STEP_REJECT)
			return OUTCOME_REJECT;
		if (step->kind == STEP_MASQUERADE || step->kind == STEP_TRANSLATE)
			return OUTCOME_TRANSLATE;
		if (step->kind == STEP_VERDICT)
			verdict = step->verdict;
		if (step->kind == STEP_DISPATCH)
			verdict = set_lookup(step->set, packet->fields[step->field])->verdict;

		switch (verdict.code) {
		case VERDICT_NONE:
			break;
		case VERDICT_ACCEPT:
			return OUTCOME_ACCEPT;
		case VERDICT_DROP:
			return OUTCOME_DROP;
		case VERDICT_RETURN:
			return OUTCOME_NONE;
		case VERDICT_GOTO:
			return run(verdict.chain, packet);
		case VERDICT_JUMP:
			outcome = run(verdict.chain, packet);
			if (outcome != OUTCOME_NONE)
				return outcome;
		}
	}
	return OUTCOME_NONE;
}

enum outcome ruleset_evaluate(const struct ruleset *ruleset, const char *chain,
			      const struct packet *packet)
{
	const struct chain *base = dict_get(&ruleset->chains, chain);

	return base ? run(base, packet) : OUTCOME_NONE;
}
