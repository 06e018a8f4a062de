/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of legacy iptables. */
#ifndef GWNAT_FOREIGN_LEGACY_H
#define GWNAT_FOREIGN_LEGACY_H

#include "foreign/judgement.h"

/* A built-in chain of legacy iptables that forwarded packets pass. */
struct legacy_chain {
	int family;
	const char *command; /* iptables-legacy or ip6tables-legacy */
	const char *table, *name;
	bool has_rules;
	bool drops; /* by its policy, or by a last rule that is for every packet */
	unsigned int refusing_rule; /* the number of that rule, or 0 */
};

typedef void legacy_chain_fn(const struct legacy_chain *chain, void *context);

bool legacy_is_present(void);
/* Looks only at the tables that exist, because to ask for another would make it. */
void legacy_read_chains(legacy_chain_fn *receive, void *context);
/* Adds each such chain that has a rule, since nothing announces a change there. */
void judge_legacy(struct judgement *judgement);

#endif
