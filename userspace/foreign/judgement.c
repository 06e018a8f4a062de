// SPDX-License-Identifier: GPL-2.0
#include "foreign/judgement.h"

#define DHCP_CLIENT_PORT 68

/* libvirt fills in the checksums of its own DHCP answers, and nobody wants those to be fast. */
static bool is_worth_naming(const struct gwnat_scope *scope)
{
	return scope->ends[1].first_port != DHCP_CLIENT_PORT ||
	       scope->ends[1].last_port != DHCP_CLIENT_PORT;
}

static struct slow_rule *entry_for(struct judgement *judgement, const struct slow_rule *rule)
{
	struct slow_rule *known;

	for (known = judgement->rules; known < judgement->rules + judgement->rule_count; known++)
		if (known->handle == rule->handle && streq(known->family, rule->family) &&
		    streq(known->table, rule->table) && streq(known->chain, rule->chain))
			return known;
	if (judgement->rule_count == SLOW_RULES_MAX)
		return NULL;
	judgement->rule_count++;
	*known = *rule;
	return known;
}

void judgement_add(struct judgement *judgement, const struct slow_rule *rule,
		   const struct gwnat_scope *scope)
{
	const struct gwnat_scope all = scope_of_kinds(scope->kinds);
	struct slow_rule *entry = is_worth_naming(scope) ? entry_for(judgement, rule) : NULL;

	scopes_add(&judgement->slow, scope);
	if (!entry)
		return;
	entry->kinds |= scope->kinds;
	if (scope_contains(scope, &all))
		entry->kinds_in_full |= scope->kinds;
}

const char *slow_rule_reach(const struct slow_rule *rule)
{
	if (!(rule->kinds & ~KINDS_UNANSWERED))
		return "unanswered UDP";
	if (rule->kinds_in_full == KINDS_ALL)
		return "all";
	if (rule->kinds_in_full == KINDS_IPV4 || rule->kinds_in_full == KINDS_IPV6)
		return rule->kinds_in_full == KINDS_IPV4 ? "all IPv4" : "all IPv6";
	return "some";
}
