// SPDX-License-Identifier: GPL-2.0
#include "netlink/nft_counters.h"

#include <endian.h>
#include <netinet/in.h>
#include <sys/param.h>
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

/* Of a set whose elements each have a counter. */
struct set_dump {
	void (*take)(const struct set_dump *dump, const struct nlattr *key,
		     const struct nlattr *counter, uint64_t expiration);
	struct reader reader;
	const struct set *set;
	nft_attempt_fn *receive;
};

static void read_elements(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *list[NFTA_SET_ELEM_LIST_MAX + 1] = { 0 }, *nest;
	const struct set_dump *dump = context;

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
		if (key[NFTA_DATA_VALUE])
			dump->take(dump, key[NFTA_DATA_VALUE], expression[NFTA_EXPR_DATA],
				   be64toh(netlink_number(element[NFTA_SET_ELEM_EXPIRATION])));
	}
}

static int dump_set(struct netlink *netlink, const char *set, struct set_dump *dump)
{
	struct netlink_request request = { 0 };
	struct nlmsghdr *message = nftnl_nlmsg_build_hdr(request.bytes, NFT_MSG_GETSETELEM,
							 NFPROTO_INET, NLM_F_DUMP, 0);

	mnl_attr_put_strz(message, NFTA_SET_ELEM_LIST_TABLE, NFT_TABLE);
	mnl_attr_put_strz(message, NFTA_SET_ELEM_LIST_SET, set);
	return netlink_ask(netlink, message, read_elements, dump);
}

static void take_interface(const struct set_dump *dump, const struct nlattr *key,
			   const struct nlattr *counter, uint64_t expiration)
{
	report(&dump->reader, netlink_string(key), counter);
}

int nft_read_set_counters(struct netlink *netlink, const char *set, nft_count_fn *receive,
			  void *context)
{
	return dump_set(
		netlink, set,
		&(struct set_dump){ .take = take_interface, .reader = { receive, context } });
}

static void take_attempt(const struct set_dump *dump, const struct nlattr *key,
			 const struct nlattr *counter, uint64_t expiration)
{
	int family = dump->set->key == FIELD_IP_SADDR ? AF_INET : AF_INET6;
	const struct nlattr *table[NFTA_COUNTER_MAX + 1] = { 0 };
	const size_t size = field_sizes[dump->set->key];
	uint8_t bytes[2 * KEY_SIZE + 2 * NFT_REG32_SIZE] = { 0 };
	const uint8_t *port = bytes + 2 * size + NFT_REG32_SIZE;

	memcpy(bytes, mnl_attr_get_payload(key), MIN(mnl_attr_get_payload_len(key), sizeof(bytes)));
	netlink_parse_nest(counter, table, NFTA_COUNTER_MAX);
	dump->receive(
		&(struct attempt){
			.node = prefix_of_address(family, bytes),
			.remote = { prefix_of_address(family, bytes + size),
				    port[0] << 8 | port[1] },
			.protocol = bytes[2 * size],
			.count = be64toh(netlink_number(table[NFTA_COUNTER_PACKETS])),
			.seconds_ago = (dump->set->timeout * 1000ULL - expiration) / 1000,
		},
		dump->reader.context);
}

int nft_read_attempts(struct netlink *netlink, const struct set *set, nft_attempt_fn *receive,
		      void *context)
{
	return dump_set(netlink, set->name,
			&(struct set_dump){ take_attempt, { .context = context }, set, receive });
}
