// SPDX-License-Identifier: GPL-2.0
#include "netlink/routing_rule.h"

#include <linux/fib_rules.h>

#include "netlink/route.h"

struct rule_reader {
	routing_rule_fn *receive;
	void *context;
};

static void read_rule(const struct nlmsghdr *message, void *context)
{
	const struct fib_rule_hdr *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[FRA_MAX + 1] = { 0 };
	const struct rule_reader *reader = context;
	struct routing_rule rule = { .family = header->family,
				     .inverted = !!(header->flags & FIB_RULE_INVERT) };

	if (rule.family != AF_INET && rule.family != AF_INET6)
		return;
	netlink_parse(message, sizeof(*header), table, FRA_MAX);
	rule.preference = netlink_number(table[FRA_PRIORITY]);
	rule.mark = netlink_number(table[FRA_FWMARK]);
	rule.mask = netlink_number(table[FRA_FWMASK]);
	rule.table = netlink_number(table[FRA_TABLE]);
	if (netlink_number(table[FRA_SUPPRESS_PREFIXLEN]) != UINT32_MAX)
		rule.suppressed = netlink_number(table[FRA_SUPPRESS_PREFIXLEN]);
	reader->receive(&rule, netlink_number(table[FRA_PROTOCOL]), reader->context);
}

int routing_rules_read(struct netlink *netlink, routing_rule_fn *receive, void *context)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETRULE, NLM_F_DUMP);

	mnl_nlmsg_put_extra_header(message, sizeof(struct fib_rule_hdr));
	return netlink_ask(netlink, message, read_rule, &(struct rule_reader){ receive, context });
}

static int change_rule(struct netlink *netlink, const struct routing_rule *rule, uint16_t type,
		       uint16_t flags)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, type, flags);
	struct fib_rule_hdr *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	header->family = rule->family;
	header->action = FR_ACT_TO_TBL;
	header->flags = rule->inverted ? FIB_RULE_INVERT : 0;
	mnl_attr_put_u8(message, FRA_PROTOCOL, ROUTE_PROTOCOL_GWNAT);
	mnl_attr_put_u32(message, FRA_PRIORITY, rule->preference);
	mnl_attr_put_u32(message, FRA_FWMARK, rule->mark);
	mnl_attr_put_u32(message, FRA_FWMASK, rule->mask);
	mnl_attr_put_u32(message, FRA_TABLE, rule->table);
	if (rule->suppressed)
		mnl_attr_put_u32(message, FRA_SUPPRESS_PREFIXLEN, rule->suppressed);
	return netlink_ask(netlink, message, NULL, NULL);
}

int routing_rule_add(struct netlink *netlink, const struct routing_rule *rule)
{
	return change_rule(netlink, rule, RTM_NEWRULE, NLM_F_CREATE | NLM_F_EXCL);
}

int routing_rule_delete(struct netlink *netlink, const struct routing_rule *rule)
{
	return change_rule(netlink, rule, RTM_DELRULE, 0);
}
