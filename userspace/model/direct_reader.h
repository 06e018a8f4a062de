/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_DIRECT_READER_H
#define GWNAT_MODEL_DIRECT_READER_H

#include <netinet/in.h>
#include <linux/netfilter.h>

#include "model/direct.h"

/* What the files that parse a direct rule share. */

#define UNTRANSLATABLE "gwnat cannot translate that; keep the rule in an nftables table of your own"
#define HOOKS_WITH_ARRIVAL (BIT(NF_INET_PRE_ROUTING) | BIT(NF_INET_LOCAL_IN) | BIT(NF_INET_FORWARD))
#define HOOKS_WITH_DEPARTURE \
	(BIT(NF_INET_FORWARD) | BIT(NF_INET_LOCAL_OUT) | BIT(NF_INET_POST_ROUTING))
#define OWN_CHAINS BIT(NF_INET_NUMHOOKS)

struct direct_reader {
	const char *input;
	char storage[VALUE_TEXT_MAX + 1], *store;
	FILE *text;
	struct direct_rule rule;
	const char *match; /* what the last -m named */
	const char *option, *value; /* being read */
	bool negated;
	enum direct_fact ipsec; /* what -m policy's --dir named, or 0 */
	bool wants_policy, wants_no_ipsec;
	struct parsed parsed, *out;
};

struct direct_option {
	const char *names; /* each between spaces */
	bool (*read)(struct direct_reader *r, int argument);
	int argument;
	bool may_negate, bare;
	unsigned int targets; /* bits of the actions that take it; 0 for a match */
};

/* Complains about the option being read, and returns false. */
bool reader_refuse(struct direct_reader *r, const char *cause);
/* The next word; "" at the end, or where a quote stays open. */
const char *reader_take(struct direct_reader *r);
/* Leaves the result in .parsed. */
bool reader_parse(struct direct_reader *r, const char *text,
		  bool (*parser)(const char *input, struct parsed *out));
bool reader_parse_host(struct direct_reader *r, const char *text, struct prefix *address,
		       bool (*parser)(const char *input, struct parsed *out));
bool reader_parse_ports(struct direct_reader *r, char *text, struct port_range *ports);
/* The value as VALUE[/MASK]. */
bool reader_parse_mark(struct direct_reader *r, uint32_t *value, uint32_t *mask);
/* @hooks are bits of netfilter's. */
bool reader_is_at(const struct direct_reader *r, unsigned int hooks);
/* For an option that changes nothing here. */
bool reader_ignore(struct direct_reader *r, int unused);

#endif
