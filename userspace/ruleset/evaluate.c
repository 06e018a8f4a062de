// SPDX-License-Identifier: GPL-2.0
#include "ruleset/evaluate.h"

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>

#include "ruleset/names.h"
#include "ruleset/rule.h"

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
	packet->fields[FIELD_ICMP_TYPE][0] = family == AF_INET ? ICMP_ECHO : ICMP6_ECHO_REQUEST;
	packet_set(packet, address_field(side, family), address);
	packet_set_interface(packet, interface_field(side), interface);
	packet->fields[side == SIDE_SOURCE ? FIELD_IIF : FIELD_OIF][0] = *interface != '\0';
}

void packet_note_original(struct packet *packet)
{
	packet_set(packet, FIELD_CT_IP_DADDR, packet->fields[FIELD_IP_DADDR]);
	packet_set(packet, FIELD_CT_IP6_DADDR, packet->fields[FIELD_IP6_DADDR]);
	packet_set(packet, FIELD_CT_DPORT, packet->fields[FIELD_DPORT]);
}

struct packet packet_opening(uint8_t protocol, uint16_t source_port, uint16_t destination_port)
{
	struct packet packet = { 0 };

	packet_set(&packet, FIELD_L4PROTO, &protocol);
	packet_set(&packet, FIELD_SPORT, &(uint16_t){ htons(source_port) });
	packet_set(&packet, FIELD_DPORT, &(uint16_t){ htons(destination_port) });
	packet_set(&packet, FIELD_TCP_FLAGS, &(uint8_t){ TH_SYN });
	packet_set(&packet, FIELD_CT_STATE, &(uint32_t){ NF_CT_STATE_BIT(IP_CT_NEW) });
	packet_set(&packet, FIELD_ROUTE_BACK, &(uint32_t){ 1 });
	return packet;
}

static bool is_learned(const struct set *set, const uint8_t *key, const struct packet *packet)
{
	struct prefix address =
		prefix_of_address(set->key == FIELD_IP_DADDR ? AF_INET : AF_INET6, key);

	return (packet->name && set_match_name(set->named, packet->name, NULL, NULL)) ||
	       learned_in_set(set->learned, set->named, &address, packet->began_earlier);
}

static bool matches(const struct step *step, const struct packet *packet)
{
	const uint8_t *field = packet->fields[step->field];

	/* An imagined packet is never one that a bridge passes on. */
	if (step->field == FIELD_ETHER_DADDR)
		return true;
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
		return step->set->named ? is_learned(step->set, field, packet) :
					  set_lookup(step->set, field) != NULL;
	default:
		return step->kind != STEP_OVER_LIMIT;
	}
}

bool rule_matches(const struct rule *rule, const struct packet *packet)
{
	for (const struct step *step = rule->steps; step < rule->steps + rule->count; step++)
		if (matches(step, packet) == step->negated)
			return false;
	return !rule->impossible;
}

static bool hangs_on_the_unknown(const struct rule *rule, const struct packet *packet)
{
	bool hangs = false;

	for (const struct step *step = rule->steps; step < rule->steps + rule->count; step++) {
		if (step->field >= FIELD_UID)
			hangs = true;
		else if (matches(step, packet) == step->negated)
			return false;
	}
	return hangs;
}

static bool is_waived(const struct rule *rule, const struct packet *packet)
{
	return packet->passes_blocks && rule->origin.note && streq(rule->origin.note, NOTE_BLOCK);
}

static void assign(const struct step *step, uint8_t *field)
{
	for (size_t i = 0; i < step->length; i++)
		field[i] = (field[i] & step->mask[i]) ^ step->value[i];
}

static enum outcome run(const struct chain *chain, struct packet *packet, struct trace *trace)
{
	if (chain->zone)
		trace->zone = chain->zone;
	for (size_t i = 0; i < chain->count; i++) {
		const struct rule *rule = chain->rules[i];
		struct verdict verdict = { 0 };
		const struct step *step;
		enum outcome outcome;

		if (rule->origin.item && rule->origin.item->id == ITEM_DIRECT_RULE)
			trace->unsure |= hangs_on_the_unknown(rule, packet);
		if (!rule_matches(rule, packet) || is_waived(rule, packet))
			continue;
		trace->last = step = &rule->steps[rule->count - 1];
		if (rule->origin.object || rule->origin.note)
			trace->origin = rule->origin;
		trace->helped |= step->kind == STEP_HELP;
		if (step->kind == STEP_ASSIGN)
			assign(step, packet->fields[step->field]);
		if (step->kind == STEP_NOTRACK)
			packet_set(packet, FIELD_CT_STATE,
				   &(uint32_t){ NF_CT_STATE_UNTRACKED_BIT });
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
			return run(verdict.chain, packet, trace);
		case VERDICT_JUMP:
			outcome = run(verdict.chain, packet, trace);
			if (outcome != OUTCOME_NONE)
				return outcome;
		}
	}
	return OUTCOME_NONE;
}

enum outcome ruleset_trace(const struct ruleset *ruleset, const char *chain, struct packet *packet,
			   struct trace *trace)
{
	const struct chain *base = dict_get(&ruleset->chains, chain);

	*trace = (struct trace){ 0 };
	return base ? run(base, packet, trace) : OUTCOME_NONE;
}

enum outcome ruleset_evaluate(const struct ruleset *ruleset, const char *chain,
			      const struct packet *packet)
{
	struct packet copy = *packet;

	return ruleset_trace(ruleset, chain, &copy, &(struct trace){ 0 });
}

bool rules_admit(const struct ruleset *rules, const struct packet *packet)
{
	enum outcome outcome = ruleset_evaluate(rules, CHAIN_INPUT, packet);

	return (outcome == OUTCOME_ACCEPT || outcome == OUTCOME_NONE) &&
	       ruleset_evaluate(rules, CHAIN_DNAT, packet) != OUTCOME_TRANSLATE;
}
