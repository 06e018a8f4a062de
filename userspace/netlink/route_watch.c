// SPDX-License-Identifier: GPL-2.0
#include "netlink/route_watch.h"

#include <linux/rtnetlink.h>

#include "netlink/route.h"

/* RTNLGRP_NEXTHOP, which headers and kernels before Linux 5.3 lack. */
#define GROUP_NEXT_HOPS 32

int route_watch_open(struct netlink *watch)
{
	static const int more[] = {
		RTNLGRP_IPV4_IFADDR,  RTNLGRP_IPV6_IFADDR,  RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV6_ROUTE,
		RTNLGRP_IPV4_NETCONF, RTNLGRP_IPV6_NETCONF, RTNLGRP_IPV4_RULE,	RTNLGRP_IPV6_RULE,
	};
	int error = netlink_listen(watch, NETLINK_ROUTE, RTNLGRP_LINK);

	for (size_t i = 0; !error && i < ARRAY_SIZE(more); i++)
		error = netlink_subscribe(watch, more[i], true);
	if (!error)
		netlink_subscribe(watch, GROUP_NEXT_HOPS, true);
	return error;
}

static void read_event(const struct nlmsghdr *message, void *context)
{
	struct route_changes *changes = context;

	switch (message->nlmsg_type) {
	case RTM_NEWNETCONF:
	case RTM_DELNETCONF:
		changes->forwarding = true;
		break;
	case RTM_NEWROUTE:
	case RTM_DELROUTE:
		changes->routes = true;
		changes->default_routes |=
			((const struct rtmsg *)mnl_nlmsg_get_payload(message))->rtm_dst_len <=
			DEFAULT_ROUTE_LENGTH_MAX;
		break;
	default:
		/* A link, an address or a next hop takes routes with it, unannounced. */
		changes->routes = changes->default_routes = changes->addresses = true;
	}
}

struct route_changes route_watch_read(struct netlink *watch)
{
	struct route_changes changes = { 0 };

	if (netlink_drain(watch, read_event, &changes))
		return (struct route_changes){ true, true, true, true };
	return changes;
}
