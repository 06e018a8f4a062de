// SPDX-License-Identifier: GPL-2.0
#include "ruleset/direct_matches.h"

#include <netinet/in.h>

#include "ruleset/bridged.h"
#include "ruleset/rich.h"
#include "ruleset/rule.h"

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
		match_interface(rule, side, link_primary_name(&c->options->links, end->interface))
			->negated ^= end->interface_negated;
	match_address(c, rule, side, &address, rule->family);
	if (end->port_count)
		match_port_list(c, rule, side, end);
}

static void match_test(struct rule *rule, enum direct_fact fact, const struct direct_test *test)
{
	static const enum field fields[FACT_COUNT] = {
		[FACT_OTHER_PROTOCOL] = FIELD_L4PROTO,
		[FACT_TCP_FLAGS] = FIELD_TCP_FLAGS,
		[FACT_MARK] = FIELD_MARK,
		[FACT_CT_MARK] = FIELD_CT_MARK,
		[FACT_UID] = FIELD_UID,
		[FACT_SOURCE_TYPE] = FIELD_SOURCE_TYPE,
		[FACT_DESTINATION_TYPE] = FIELD_DESTINATION_TYPE,
		[FACT_IPSEC_IN] = FIELD_IPSEC_IN,
		[FACT_IPSEC_OUT] = FIELD_IPSEC_OUT,
	};
	struct step *step;

	if (fact == FACT_TCP_FLAGS) {
		step = match_tcp_flag(rule, test->mask);
		step->value[0] = test->value;
	} else if (field_sizes[fields[fact]] == 1) {
		step = rule_step(rule, STEP_EQUAL, fields[fact]);
		step->value[0] = test->value;
	} else if (test->mask == UINT32_MAX) {
		step = match_number(rule, fields[fact], test->value);
	} else {
		step = match_bits(rule, fields[fact], test->mask, test->value);
	}
	step->negated = test->negated;
}

static struct rule match_common(const struct direct_rule *direct)
{
	struct rule common = { 0 };

	match_family(&common, direct->chain.family);
	if (direct->protocol)
		match_protocol(&common, direct->protocol);
	if (direct->icmp)
		match_icmp(&common, direct->chain.family, direct->icmp);
	if (direct->mac.family)
		match_prefix(&common, SIDE_SOURCE, &direct->mac)->negated = direct->mac_negated;
	for (int fact = 0; fact < FACT_BRIDGED; fact++)
		if (direct->tests[fact].mask)
			match_test(&common, fact, &direct->tests[fact]);
	return common;
}

/* SNAT and DNAT are no states to the kernel, but bits of the status. */
static void matches_add_states(struct matches *matches, const struct direct_rule *direct)
{
	struct rule *part = matches_add(matches);

	if (direct->states)
		match_any_bit(part, FIELD_CT_STATE, direct->states)->negated =
			!direct->states_negated;
	if (direct->statuses && direct->states && !direct->states_negated) {
		part = matches_add(matches);
		match_any_bit(part, FIELD_CT_STATE, direct->states)->negated = false;
	}
	if (direct->statuses)
		match_any_bit(part, FIELD_CT_STATUS, direct->statuses)->negated =
			!direct->states_negated;
}

static void matches_add_ends(struct compiler *c, struct matches *matches, const struct rule *common,
			     const struct direct_rule *direct)
{
	for (size_t from = 0; from <= direct->source.other_count; from++) {
		for (size_t to = 0; to <= direct->destination.other_count; to++) {
			struct rule *part = matches_add(matches);

			rule_extend(part, common);
			match_end(c, part, SIDE_SOURCE, &direct->source, from);
			match_end(c, part, SIDE_DESTINATION, &direct->destination, to);
		}
	}
}

void matches_add_direct(struct compiler *c, struct matches *matches,
			const struct direct_rule *direct)
{
	const struct direct_test *bridged = &direct->tests[FACT_BRIDGED];
	struct matches states = { 0 }, frames = { 0 };

	matches_add_states(&states, direct);
	if (bridged->mask)
		matches_add_bridged(c, &frames, bridged->negated);
	else
		matches_add(&frames);
	for (size_t i = 0; i < states.count * frames.count; i++) {
		struct rule common = match_common(direct);

		rule_extend(&common, &states.parts[i / frames.count]);
		rule_extend(&common, &frames.parts[i % frames.count]);
		matches_add_ends(c, matches, &common, direct);
		free(common.steps);
	}
	matches_free(&states);
	matches_free(&frames);
}
