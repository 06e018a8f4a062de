// SPDX-License-Identifier: GPL-2.0
#include "netlink/route.h"

#include <linux/rtnetlink.h>

static void read_route(const struct nlmsghdr *message, void *context)
{
	const struct rtmsg *route = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[RTA_MAX + 1] = { 0 };
	struct route_answer *answer = context;

	netlink_parse(message, sizeof(*route), table, RTA_MAX);
	answer->unicast = route->rtm_type == RTN_UNICAST;
	if_indextoname(netlink_number(table[RTA_OIF]), answer->interface);
}

int route_lookup(struct netlink *netlink, int family, const void *address,
		 struct route_answer *answer)
{
	size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETROUTE, 0);
	struct rtmsg *route = mnl_nlmsg_put_extra_header(message, sizeof(*route));

	*answer = (struct route_answer){ 0 };
	route->rtm_family = family;
	route->rtm_dst_len = 8 * size;
	mnl_attr_put(message, RTA_DST, size, address);
	return netlink_ask(netlink, message, read_route, answer);
}
