// SPDX-License-Identifier: GPL-2.0
/* It asks the kernel and not gwnatd, without which the gateway still works. */
#include "gwctl/ha/fitness.h"

#include "base/file.h"
#include "netlink/nft_chains.h"
#include "netlink/route.h"
#include "ruleset/names.h"

static bool has_rules(void)
{
	struct netlink nft = { 0 };
	bool found = !netlink_open(&nft, NETLINK_NETFILTER) &&
		     nft_chain_is_in_force(&nft, CHAIN_HA_LEAVING);

	netlink_close(&nft);
	return found;
}

static bool has_router(const char *outside)
{
	struct netlink rtnl = { 0 };
	bool found = !netlink_open(&rtnl, NETLINK_ROUTE) &&
		     route_has_router_on(&rtnl, if_nametoindex(outside));

	netlink_close(&rtnl);
	return found;
}

const char *unfitness(const char *outside)
{
	if (!has_rules())
		return "the group's rules are not in the kernel, or only root may look; see gwctl status";
	if (read_long("/proc/sys/net/ipv4/ip_forward") < 1)
		return "forwarding is off; run: sysctl -w net.ipv4.ip_forward=1";
	if (!if_nametoindex(outside) || read_long("/sys/class/net/%s/carrier", outside) < 1)
		return "the outside interface is down; see ip link";
	if (!has_router(outside))
		return "no route leads to a router on the outside interface; see ip route";
	return NULL;
}
