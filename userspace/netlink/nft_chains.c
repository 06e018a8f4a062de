// SPDX-License-Identifier: GPL-2.0
#include "netlink/nft_chains.h"

#include <netinet/in.h>
#include <libnftnl/common.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "model/value.h"
#include "ruleset/names.h"

/* Where a rule jumps to this, iptables is installed, and nft may not be. */
#define DOCKERS_CHAIN "DOCKER-USER"

struct forward_chain {
	uint8_t family;
	char table[NFT_NAME_MAXLEN], name[NFT_NAME_MAXLEN];
	bool drops_by_policy, dormant, has_exception, is_dockers;
	uint64_t last_rule; /* its handle, if it refuses every packet */
};

struct list {
	struct forward_chain *chains;
	size_t count;
};

static const char *const families[] = {
	[NFPROTO_INET] = "inet",
	[NFPROTO_IPV4] = "ip",
	[NFPROTO_IPV6] = "ip6",
};

static void read_chain(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *chain[NFTA_CHAIN_MAX + 1] = { 0 }, *hook[NFTA_HOOK_MAX + 1] = { 0 };
	uint8_t family = ((const struct nfgenmsg *)mnl_nlmsg_get_payload(message))->nfgen_family;
	struct list *list = context;
	struct forward_chain *found;
	const char *table;

	netlink_parse(message, sizeof(struct nfgenmsg), chain, NFTA_CHAIN_MAX);
	netlink_parse_nest(chain[NFTA_CHAIN_HOOK], hook, NFTA_HOOK_MAX);
	table = netlink_string(chain[NFTA_CHAIN_TABLE]);
	if (family >= ARRAY_SIZE(families) || !families[family] ||
	    ntohl(netlink_number(hook[NFTA_HOOK_HOOKNUM])) != NF_INET_FORWARD ||
	    (family == NFPROTO_INET && streq(table, NFT_TABLE)))
		return;
	found = array_push(list->chains, list->count);
	*found = (struct forward_chain){
		.family = family,
		.drops_by_policy = ntohl(netlink_number(chain[NFTA_CHAIN_POLICY])) == NF_DROP,
	};
	snprintf(found->table, sizeof(found->table), "%s", table);
	snprintf(found->name, sizeof(found->name), "%s", netlink_string(chain[NFTA_CHAIN_NAME]));
}

static bool drops(const struct nlattr *immediate)
{
	const struct nlattr *fields[NFTA_IMMEDIATE_MAX + 1] = { 0 };
	struct nft_verdict verdict;

	netlink_parse_nest(immediate, fields, NFTA_IMMEDIATE_MAX);
	return nft_verdict_of(fields[NFTA_IMMEDIATE_DATA], &verdict) && verdict.code == NF_DROP;
}

static bool refuses_everything(const struct nlattr *expressions)
{
	const struct nlattr *nest;

	mnl_attr_for_each_nested(nest, expressions) {
		const struct nlattr *expression[NFTA_EXPR_MAX + 1] = { 0 };
		/* An iptables target has its name first. */
		const struct nlattr *target[2] = { 0 };
		const char *name;

		netlink_parse_nest(nest, expression, NFTA_EXPR_MAX);
		netlink_parse_nest(expression[NFTA_EXPR_DATA], target, 1);
		name = netlink_string(expression[NFTA_EXPR_NAME]);
		if (!streq(name, "counter") && !streq(name, "log"))
			return streq(name, "reject") ||
			       (streq(name, "immediate") && drops(expression[NFTA_EXPR_DATA])) ||
			       (streq(name, "target") &&
				streq(netlink_string(target[1]), "REJECT"));
	}
	return false;
}

static void read_rule(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *rule[NFTA_RULE_MAX + 1] = { 0 };
	struct forward_chain *chain = context;

	netlink_parse(message, sizeof(struct nfgenmsg), rule, NFTA_RULE_MAX);
	if (!rule[NFTA_RULE_EXPRESSIONS])
		return;
	if (memmem(rule[NFTA_RULE_EXPRESSIONS], mnl_attr_get_len(rule[NFTA_RULE_EXPRESSIONS]),
		   DOCKERS_CHAIN, sizeof(DOCKERS_CHAIN)))
		chain->is_dockers = true;
	if (streq(netlink_string(rule[NFTA_RULE_CHAIN]), chain->name))
		chain->last_rule = refuses_everything(rule[NFTA_RULE_EXPRESSIONS]) ?
					   be64toh(netlink_number(rule[NFTA_RULE_HANDLE])) :
					   0;
}

static void read_table(const struct nlmsghdr *message, void *chain)
{
	const struct nlattr *table[NFTA_TABLE_MAX + 1] = { 0 };

	netlink_parse(message, sizeof(struct nfgenmsg), table, NFTA_TABLE_MAX);
	((struct forward_chain *)chain)->dormant =
		ntohl(netlink_number(table[NFTA_TABLE_FLAGS])) & NFT_TABLE_F_DORMANT;
}

/* For the rules of @name in @chain's table, or with NULL for the table. Attribute 1 names it in both. */
static void ask_about(struct netlink *netlink, struct forward_chain *chain, const char *name,
		      netlink_receive_fn *receive)
{
	struct netlink_request request = { 0 };
	struct nlmsghdr *message =
		nftnl_nlmsg_build_hdr(request.bytes, name ? NFT_MSG_GETRULE : NFT_MSG_GETTABLE,
				      chain->family, name ? NLM_F_DUMP : 0, 0);

	mnl_attr_put_strz(message, NFTA_TABLE_NAME, chain->table);
	if (name)
		mnl_attr_put_strz(message, NFTA_RULE_CHAIN, name);
	netlink_ask(netlink, message, receive, chain);
}

/* The fix is for pasting into a shell, and another program chose the names. */
static const char *plain_or(const char *name, const char *otherwise)
{
	return parse_name(name, &(struct parsed){ 0 }) ? name : otherwise;
}

static void report(const struct forward_chain *found, nft_chain_fn *receive, void *context)
{
	struct dropping_chain chain = {
		.family = families[found->family],
		.table = plain_or(found->table, "TABLE"),
		.name = plain_or(found->name, "CHAIN"),
		.has_exception = found->has_exception && !streq(found->table, "firewalld"),
	};

	if (streq(chain.table, "firewalld"))
		chain.fix = xstrdup("systemctl disable --now firewalld");
	else if (found->last_rule)
		chain.fix =
			xasprintf("nft delete rule %s %s %s handle %llu", chain.family, chain.table,
				  chain.name, (unsigned long long)found->last_rule);
	else if (found->is_dockers && found->family != NFPROTO_INET && streq(chain.table, "filter"))
		chain.fix = xasprintf("%stables -P %s ACCEPT", chain.family, chain.name);
	else
		chain.fix = xasprintf("nft chain %s %s %s '{ policy accept; }'", chain.family,
				      chain.table, chain.name);
	receive(&chain, context);
	free(chain.fix);
}

int nft_find_dropping_chains(struct netlink *netlink, struct chain_question question,
			     nft_chain_fn *receive, void *context)
{
	struct netlink_request request = { 0 };
	struct list list = { 0 };
	struct nlmsghdr *message = nftnl_nlmsg_build_hdr(request.bytes, NFT_MSG_GETCHAIN,
							 NFPROTO_UNSPEC, NLM_F_DUMP, 0);
	int error = netlink_ask(netlink, message, read_chain, &list);

	for (size_t i = 0; i < list.count; i++) {
		struct forward_chain *chain = &list.chains[i];
		const struct nft_chain_name name = { chain->family, chain->table, chain->name };

		if (question.family &&
		    chain->family == (question.family == AF_INET ? NFPROTO_IPV6 : NFPROTO_IPV4))
			continue;
		ask_about(netlink, chain, NULL, read_table);
		ask_about(netlink, chain, chain->name, read_rule);
		if (chain->dormant || !(chain->drops_by_policy || chain->last_rule))
			continue;
		chain->has_exception =
			nft_chain_excepts(netlink, &name, question.crossings, question.count);
		report(chain, receive, context);
	}
	free(list.chains);
	return error;
}

static void note_rule(const struct nlmsghdr *message, void *chain)
{
	((struct forward_chain *)chain)->last_rule = 1;
}

bool nft_chain_is_in_force(struct netlink *netlink, const char *name)
{
	struct forward_chain chain = { .family = NFPROTO_INET, .table = NFT_TABLE };

	snprintf(chain.name, sizeof(chain.name), "%s", name);
	ask_about(netlink, &chain, NULL, read_table);
	ask_about(netlink, &chain, chain.name, note_rule);
	return chain.last_rule && !chain.dormant;
}
