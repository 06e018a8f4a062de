// SPDX-License-Identifier: GPL-2.0
#include "netlink/nft_chains.h"

#include <netinet/in.h>
#include <libnftnl/common.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "netlink/nft.h"

struct finder {
	nft_chain_fn *receive;
	void *context;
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
	const struct finder *finder = context;
	const char *table;

	netlink_parse(message, sizeof(struct nfgenmsg), chain, NFTA_CHAIN_MAX);
	table = netlink_string(chain[NFTA_CHAIN_TABLE]);
	if (family >= ARRAY_SIZE(families) || !families[family] || !chain[NFTA_CHAIN_HOOK] ||
	    (family == NFPROTO_INET && streq(table, NFT_TABLE)))
		return;
	netlink_parse_nest(chain[NFTA_CHAIN_HOOK], hook, NFTA_HOOK_MAX);
	if (ntohl(netlink_number(hook[NFTA_HOOK_HOOKNUM])) == NF_INET_FORWARD &&
	    ntohl(netlink_number(chain[NFTA_CHAIN_POLICY])) == NF_DROP)
		finder->receive(families[family], table, netlink_string(chain[NFTA_CHAIN_NAME]),
				finder->context);
}

int nft_find_dropping_chains(struct netlink *netlink, nft_chain_fn *receive, void *context)
{
	struct netlink_request request = { 0 };
	struct finder finder = { receive, context };
	struct nlmsghdr *message = nftnl_nlmsg_build_hdr(request.bytes, NFT_MSG_GETCHAIN,
							 NFPROTO_UNSPEC, NLM_F_DUMP, 0);

	return netlink_ask(netlink, message, read_chain, &finder);
}
