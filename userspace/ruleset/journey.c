// SPDX-License-Identifier: GPL-2.0
#include "ruleset/journey.h"

#include <arpa/inet.h>
#include <linux/netfilter/nf_conntrack_common.h>

#include "ruleset/names.h"
#include "ruleset/rule.h"

/* Returns what the chain did, for the caller that wants to know why it accepted. */
static struct trace pass(struct journey *j, const char *chain)
{
	struct trace trace = { 0 };
	enum outcome outcome;

	if (j->verdict != OUTCOME_ACCEPT)
		return trace;
	outcome = ruleset_trace(j->rules, chain, &j->packet, &trace);
	j->unsure |= trace.unsure;
	trace.helped = j->filter.helped |= trace.helped;
	if (outcome == OUTCOME_NONE)
		trace.origin = (struct origin){ .note = "no rule refuses it" };
	if (outcome == OUTCOME_DROP || outcome == OUTCOME_REJECT) {
		j->verdict = outcome;
		j->filter = trace;
	}
	return trace;
}

static void filter(struct journey *j, const char *chain)
{
	struct trace trace = pass(j, chain);

	if (j->verdict == OUTCOME_ACCEPT)
		j->filter = trace;
}

static bool is_tracked(const struct journey *j)
{
	return memcmp(j->packet.fields[FIELD_CT_STATE], &(uint32_t){ NF_CT_STATE_UNTRACKED_BIT },
		      sizeof(uint32_t)) != 0;
}

static void translate(struct journey *j, const char *chain, struct trace *trace)
{
	if (ruleset_trace(j->rules, chain, &j->packet, trace) != OUTCOME_TRANSLATE ||
	    !is_tracked(j))
		trace->last = NULL;
	j->unsure |= trace->unsure;
}

struct journey journey_begin(const struct ruleset *rules, const struct packet *packet)
{
	struct journey j = { .rules = rules, .packet = *packet, .verdict = OUTCOME_ACCEPT };

	packet_note_original(&j.packet);
	if (packet->fields[FIELD_IIF][0]) {
		pass(&j, CHAIN_RAW "PREROUTING");
		pass(&j, CHAIN_ROUTE_CHECK);
		pass(&j, CHAIN_MANGLE "PREROUTING");
		pass(&j, CHAIN_MARK);
		translate(&j, CHAIN_DNAT, &j.port_forward);
	} else {
		pass(&j, CHAIN_RAW "OUTPUT");
		pass(&j, CHAIN_MANGLE "OUTPUT");
		translate(&j, CHAIN_OUTPUT_DNAT, &j.port_forward);
	}
	return j;
}

void journey_redirect(struct journey *j, const struct endpoint *to)
{
	packet_set(&j->packet, address_field(SIDE_DESTINATION, to->address.family),
		   to->address.address);
	packet_set(&j->packet, FIELD_DPORT, &(uint16_t){ htons(to->port) });
	packet_set(&j->packet, FIELD_CT_STATUS, &(uint32_t){ IPS_DST_NAT });
}

/* What this host sends to itself meets the rules again as it arrives. */
static void loop_back(struct journey *j)
{
	packet_set_interface(&j->packet, FIELD_IIFNAME, "lo");
	packet_set_interface(&j->packet, FIELD_OIFNAME, "");
	j->packet.fields[FIELD_IIF][0] = 1;
	j->packet.fields[FIELD_OIF][0] = 0;
	pass(j, CHAIN_RAW "PREROUTING");
	pass(j, CHAIN_MANGLE "PREROUTING");
	pass(j, CHAIN_MARK);
	pass(j, CHAIN_MANGLE "INPUT");
	pass(j, CHAIN_INPUT);
}

void journey_finish(struct journey *j, enum way way, const char *departure)
{
	/* The output hook goes on seeing the interface that the packet had before a port forward. */
	if (way == WAY_OUTPUT)
		filter(j, CHAIN_OUTPUT);
	packet_set_interface(&j->packet, FIELD_OIFNAME, departure);
	j->packet.fields[FIELD_OIF][0] = *departure != '\0';
	if (way != WAY_OUTPUT) {
		pass(j, way == WAY_INPUT ? CHAIN_MANGLE "INPUT" : CHAIN_MANGLE "FORWARD");
		filter(j, way == WAY_INPUT ? CHAIN_INPUT : CHAIN_FORWARD);
	}
	if (way == WAY_INPUT)
		return;
	if (way == WAY_FORWARD)
		pass(j, CHAIN_UNTRANSLATED);
	pass(j, CHAIN_MANGLE "POSTROUTING");
	translate(j, CHAIN_SNAT, &j->translation);
	if (way == WAY_OUTPUT && streq(departure, "lo"))
		loop_back(j);
}
