// SPDX-License-Identifier: GPL-2.0
#include "netlink/nft_counters.h"

#include <endian.h>
#include <netinet/in.h>
#include <libnftnl/common.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "base/util.h"
#include "ruleset/names.h"

struct reader {
	nft_count_fn *receive;
	void *context;
};

static void report(const struct reader *reader, const char *name, const struct nlattr *counter)
{
	const struct nlattr *table[NFTA_COUNTER_MAX + 1] = { 0 };

	netlink_parse_nest(counter, table, NFTA_COUNTER_MAX);
	reader->receive(name, be64toh(netlink_number(table[NFTA_COUNTER_PACKETS])),
			be64toh(netlink_number(table[NFTA_COUNTER_BYTES])), reader->context);
}

static void read_object(const struct nlmsghdr *message, void *reader)
{
	const struct nlattr *table[NFTA_OBJ_MAX + 1] = { 0 };

	netlink_parse(message, sizeof(struct nfgenmsg), table, NFTA_OBJ_MAX);
	report(reader, netlink_string(table[NFTA_OBJ_NAME]), table[NFTA_OBJ_DATA]);
}

int nft_read_counter(struct netlink *netlink, const char *name, nft_count_fn *receive,
		     void *context)
{
	struct netlink_request request = { 0 };
	struct reader reader = { receive, context };
	struct nlmsghdr *message =
		nftnl_nlmsg_build_hdr(request.bytes, NFT_MSG_GETOBJ, NFPROTO_INET, 0, 0);

	mnl_attr_put_strz(message, NFTA_OBJ_TABLE, NFT_TABLE);
	mnl_attr_put_strz(message, NFTA_OBJ_NAME, name);
	mnl_attr_put_u32(message, NFTA_OBJ_TYPE, htonl(NFT_OBJECT_COUNTER));
	return netlink_ask(netlink, message, read_object, &reader);
}

static void read_elements(const struct nlmsghdr *message, void *reader)
{
	const struct nlattr *list[NFTA_SET_ELEM_LIST_MAX + 1] = { 0 }, *nest;

	netlink_parse(message, sizeof(struct nfgenmsg), list, NFTA_SET_ELEM_LIST_MAX);
	if (!list[NFTA_SET_ELEM_LIST_ELEMENTS])
		return;
	mnl_attr_for_each_nested(nest, list[NFTA_SET_ELEM_LIST_ELEMENTS]) {
		const struct nlattr *element[NFTA_SET_ELEM_MAX + 1] = { 0 };
		const struct nlattr *key[NFTA_DATA_MAX + 1] = { 0 };
		const struct nlattr *expression[NFTA_EXPR_MAX + 1] = { 0 };

		netlink_parse_nest(nest, element, NFTA_SET_ELEM_MAX);
		netlink_parse_nest(element[NFTA_SET_ELEM_KEY], key, NFTA_DATA_MAX);
		netlink_parse_nest(element[NFTA_SET_ELEM_EXPR], expression, NFTA_EXPR_MAX);
		report(reader, netlink_string(key[NFTA_DATA_VALUE]), expression[NFTA_EXPR_DATA]);
	}
}

int nft_read_set_counters(struct netlink *netlink, const char *set, nft_count_fn *receive,
			  void *context)
{
	struct netlink_request request = { 0 };
	struct reader reader = { receive, context };
	struct nlmsghdr *message = nftnl_nlmsg_build_hdr(request.bytes, NFT_MSG_GETSETELEM,
							 NFPROTO_INET, NLM_F_DUMP, 0);

	mnl_attr_put_strz(message, NFTA_SET_ELEM_LIST_TABLE, NFT_TABLE);
	mnl_attr_put_strz(message, NFTA_SET_ELEM_LIST_SET, set);
	return netlink_ask(netlink, message, read_elements, &reader);
}
