// SPDX-License-Identifier: GPL-2.0
#include "netlink/nft_translators.h"

#include <errno.h>
#include <fnmatch.h>
#include <libnftnl/common.h>
#include <linux/netfilter/nfnetlink.h>

#include "netlink/nft_read.h"
#include "ruleset/names.h"

#define FIELDS_MAX 8
#define ATTEMPTS 8

struct survey {
	uint8_t family; /* NFPROTO_* */
	const struct interface_names *uplinks;
	struct translators *found;
};

struct reading {
	int loaded; /* the NFT_META_* key that the last expression loaded, or -1 */
	bool other_family, at_uplink, source_nat, destination_nat;
};

static bool is_uplink(const struct survey *survey, int key, const struct nlattr *value)
{
	char name[IFNAMSIZ] = "";

	if (key == NFT_META_OIF)
		if_indextoname(netlink_number(value), name);
	else
		snprintf(name, sizeof(name), "%.*s", mnl_attr_get_payload_len(value),
			 (const char *)mnl_attr_get_payload(value));
	for (size_t i = 0; i < survey->uplinks->count; i++)
		if (streq(survey->uplinks->list[i], name))
			return true;
	return false;
}

static void read_equality(const struct survey *survey, struct reading *r,
			  const struct nlattr *value)
{
	if (value && r->loaded == NFT_META_NFPROTO)
		r->other_family |= netlink_number(value) != survey->family;
	else if (value && (r->loaded == NFT_META_OIF || r->loaded == NFT_META_OIFNAME))
		r->at_uplink |= is_uplink(survey, r->loaded, value);
}

static void read_expression(const struct survey *survey, struct reading *r,
			    const struct nlattr *nest)
{
	const struct nlattr *expression[NFTA_EXPR_MAX + 1] = { 0 }, *fields[FIELDS_MAX + 1] = { 0 };
	const char *name;

	netlink_parse_nest(nest, expression, NFTA_EXPR_MAX);
	netlink_parse_nest(expression[NFTA_EXPR_DATA], fields, FIELDS_MAX);
	name = netlink_string(expression[NFTA_EXPR_NAME]);
	if (streq(name, "cmp") && nft_number(fields[NFTA_CMP_OP]) == NFT_CMP_EQ) {
		read_equality(survey, r, nft_value_of(fields[NFTA_CMP_DATA]));
	} else if (streq(name, "masq")) {
		r->source_nat = true;
	} else if (streq(name, "nat")) {
		uint32_t family = nft_number(fields[NFTA_NAT_FAMILY]);

		r->source_nat = nft_number(fields[NFTA_NAT_TYPE]) == NFT_NAT_SNAT;
		r->destination_nat = !r->source_nat;
		r->other_family |= family != survey->family && family != NFPROTO_INET;
	} else if (streq(name, "target")) {
		/* An iptables target has its name first. */
		const char *target = netlink_string(fields[1]);

		r->source_nat = streq(target, "MASQUERADE") || streq(target, "SNAT");
		r->destination_nat = streq(target, "DNAT");
	}
	r->loaded = streq(name, "meta") ? (int)nft_number(fields[NFTA_META_KEY]) : -1;
}

/* With its iptables back end, it has these chains in the shared table. */
static bool is_firewallds(const char *table, const char *chain)
{
	return streq(table, "firewalld") ||
	       (streq(table, "nat") &&
		(!fnmatch("POST_*_allow", chain, 0) || !fnmatch("PRE_*_allow", chain, 0)));
}

static void read_rule(const struct nlmsghdr *message, void *context)
{
	uint8_t family = ((const struct nfgenmsg *)mnl_nlmsg_get_payload(message))->nfgen_family;
	const struct nlattr *rule[NFTA_RULE_MAX + 1] = { 0 }, *nest;
	const struct survey *survey = context;
	struct translators *found = survey->found;
	struct reading r = { .loaded = -1 };
	const char *table;

	netlink_parse(message, sizeof(struct nfgenmsg), rule, NFTA_RULE_MAX);
	if (!rule[NFTA_RULE_EXPRESSIONS] || (family != NFPROTO_INET && family != survey->family))
		return;
	mnl_attr_for_each_nested(nest, rule[NFTA_RULE_EXPRESSIONS])
		read_expression(survey, &r, nest);
	if (r.other_family)
		r.source_nat = r.destination_nat = false;
	table = netlink_string(rule[NFTA_RULE_TABLE]);
	if (family == NFPROTO_INET && streq(table, NFT_TABLE)) {
		found->has_own_rules = true;
		found->gwnat |= r.source_nat;
	} else if (is_firewallds(table, netlink_string(rule[NFTA_RULE_CHAIN]))) {
		found->other |= r.source_nat || r.destination_nat;
	} else {
		found->other |= r.source_nat && r.at_uplink;
	}
}

int nft_find_translators(struct netlink *netlink, int family, const struct interface_names *uplinks,
			 struct translators *found)
{
	struct survey survey = { family == AF_INET ? NFPROTO_IPV4 : NFPROTO_IPV6, uplinks, found };
	int result = -EINTR;

	for (int i = 0; i < ATTEMPTS && result == -EINTR; i++) {
		struct netlink_request request = { 0 };

		*found = (struct translators){ 0 };
		result = netlink_ask(netlink,
				     nftnl_nlmsg_build_hdr(request.bytes, NFT_MSG_GETRULE,
							   NFPROTO_UNSPEC, NLM_F_DUMP, 0),
				     read_rule, &survey);
	}
	return result;
}
