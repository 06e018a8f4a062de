// SPDX-License-Identifier: GPL-2.0
#include "ruleset/per_packet.h"

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <netinet/tcp.h>

#include "ruleset/names.h"
#include "ruleset/rule.h"

#define KINDS_TCP (GWNAT_KIND_TCP | GWNAT_KIND_TCP << GWNAT_KIND_IPV6_SHIFT)
/* A fast segment has ACK, and none of the others. */
#define FAST_FLAGS_KNOWN (TH_SYN | TH_FIN | TH_RST | TH_ACK)

static bool watches(const struct rule *rule)
{
	return rule_has_step(rule, STEP_RATE) || rule_has_step(rule, STEP_LOG);
}

static uint32_t kinds_in_state(const struct step *step)
{
	uint32_t states;

	memcpy(&states, step->mask, sizeof(states));
	return (states & NF_CT_STATE_BIT(IP_CT_NEW) ? KINDS_UNANSWERED : 0) |
	       (states & NF_CT_STATE_BIT(IP_CT_ESTABLISHED) ? KINDS_ALL & ~KINDS_UNANSWERED : 0);
}

/* Narrows @scope if the step goes by the kind of connection alone. */
static bool keep_kinds(struct gwnat_scope *scope, const struct step *step)
{
	uint32_t kinds;

	switch (step->field) {
	case FIELD_NFPROTO:
		kinds = step->value[0] == NFPROTO_IPV4 ? KINDS_IPV4 : KINDS_IPV6;
		break;
	case FIELD_L4PROTO:
		kinds = (step->value[0] == IPPROTO_TCP ? KINDS_TCP : 0) |
			(step->value[0] == IPPROTO_UDP ? ~KINDS_TCP : 0);
		break;
	case FIELD_CT_STATE:
		kinds = ~kinds_in_state(step);
		break;
	case FIELD_TCP_FLAGS:
		kinds = (step->value[0] ^ TH_ACK) & step->mask[0] & FAST_FLAGS_KNOWN ? 0 :
										       KINDS_ALL;
		if (kinds && (step->mask[0] & ~FAST_FLAGS_KNOWN))
			return false;
		break;
	default:
		return false;
	}
	scope->kinds &= step->negated ? ~kinds : kinds;
	return true;
}

/* Returns false if nothing is left. */
static bool keep_ends(struct gwnat_scope *scope, const struct step *step)
{
	uint8_t last[KEY_SIZE];

	if (step->negated || step->kind > STEP_RANGE)
		return true;
	memcpy(last, step->kind == STEP_RANGE ? step->last : step->value, KEY_SIZE);
	for (size_t i = 0; step->kind == STEP_MASKED && i < step->length; i++)
		last[i] |= ~step->mask[i];
	for (enum side side = SIDE_SOURCE; side <= SIDE_DESTINATION; side++) {
		struct gwnat_scope_end *end = &scope->ends[side];

		if (step->field == interface_field(side))
			return scope_keep_interfaces(end, (const char *)step->value, step->length);
		if (step->field == address_field(side, AF_INET) ||
		    step->field == address_field(side, AF_INET6))
			return scope_keep_addresses(end, step->value, last);
		if (step->field == (side == SIDE_SOURCE ? FIELD_SPORT : FIELD_DPORT))
			return scope_keep_ports(end, step->value[0] << 8 | step->value[1],
						last[0] << 8 | last[1]);
	}
	return true;
}

/* Direct rules also see established connections, unless one of them accepts those first. */
static void follow_direct(struct scopes *slow, const struct chain *chain, struct gwnat_scope scope)
{
	for (size_t i = 0; i < chain->count; i++) {
		const struct rule *rule = chain->rules[i];
		const struct step *last = &rule->steps[rule->count - 1];
		bool certain = !watches(rule), varies = watches(rule);
		struct gwnat_scope there = scope;

		for (const struct step *step = rule->steps; step < last; step++) {
			if (!step_reads_field(step) || keep_kinds(&there, step))
				continue;
			certain = false;
			varies |=
				step->field == FIELD_TCP_FLAGS || step->field == FIELD_ETHER_SADDR;
			if (!keep_ends(&there, step))
				there.kinds = 0;
		}
		if (rule->impossible || !there.kinds)
			continue;
		if (varies)
			scopes_add(slow, &there);
		if (last->kind != STEP_VERDICT)
			continue;
		if (last->verdict.code != VERDICT_JUMP)
			scope.kinds &= certain ? ~there.kinds : ~0U;
		else if (starts_with(last->verdict.chain->name, CHAIN_DIRECT "/"))
			follow_direct(slow, last->verdict.chain, there);
		else if (certain) /* it accepts, but for a ban */
			scope.kinds &= ~there.kinds | KINDS_UNANSWERED;
	}
}

/* Rich rules come after established connections are accepted, except for those that set a mark. */
static uint32_t kinds_meeting_rich_rules(const struct chain *chain)
{
	if (starts_with(chain->name, CHAIN_MARK "/"))
		return KINDS_ALL;
	return starts_with(chain->name, CHAIN_FORWARD "/") ||
			       starts_with(chain->name, CHAIN_REDIRECTED "/") ?
		       KINDS_UNANSWERED :
		       0;
}

void find_per_packet_scopes(struct scopes *slow, const struct ruleset *rules)
{
	static const char *const direct[] = {
		CHAIN_RAW "PREROUTING",	    CHAIN_MANGLE "PREROUTING",	    CHAIN_MANGLE "FORWARD",
		CHAIN_MANGLE "POSTROUTING", CHAIN_DIRECT "/" CHAIN_FORWARD,
	};
	const struct chain *chain;

	slow->count = 0;
	for (int end = 0; end < 2 && dict_get(&rules->chains, CHAIN_DNS); end++) {
		struct gwnat_scope dns = scope_of_kinds(KINDS_ALL);

		scope_keep_ports(&dns.ends[end], DNS_PORT, DNS_PORT);
		scopes_add(slow, &dns);
	}
	for (size_t i = 0; i < ARRAY_SIZE(direct); i++)
		if ((chain = dict_get(&rules->chains, direct[i])))
			follow_direct(slow, chain, scope_of_kinds(KINDS_ALL));
	dict_for_each(chain, &rules->chains) {
		const struct gwnat_scope scope = scope_of_kinds(kinds_meeting_rich_rules(chain));

		/* The other rules log only what is about to be denied. */
		for (size_t i = 0; scope.kinds && i < chain->count; i++)
			if (chain->rules[i]->origin.item &&
			    chain->rules[i]->origin.item->id == ITEM_RULE &&
			    watches(chain->rules[i]))
				scopes_add(slow, &scope);
	}
}
