/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_FOREIGN_JUDGEMENT_H
#define GWNAT_FOREIGN_JUDGEMENT_H

#include "net/scope.h"

/* Beyond these, rules still keep traffic slow, but are not named. */
#define SLOW_RULES_MAX 100

/* A rule that must see each packet of some connections. Its texts are printable. */
struct slow_rule {
	const char *family; /* as nft spells it, or the command of legacy iptables */
	char table[64], chain[64];
	uint64_t handle; /* 0 in legacy iptables */
	char cause[32];
	uint32_t kinds;
	uint32_t kinds_in_full; /* those of which it reaches every connection */
};

/* Which connections a ruleset keeps off the fast path. All zeroes is "none". */
struct judgement {
	struct scopes slow;
	struct slow_rule rules[SLOW_RULES_MAX];
	size_t rule_count;
	bool unannounced; /* it can change without an event */
};

/* @rule needs only its names, handle and cause. */
void judgement_add(struct judgement *judgement, const struct slow_rule *rule,
		   const struct gwnat_scope *scope);
/* "all", "all IPv4", "all IPv6", "some" or "unanswered UDP". */
const char *slow_rule_reach(const struct slow_rule *rule);

#endif
