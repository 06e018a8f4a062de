// SPDX-License-Identifier: GPL-2.0
/* It asks the kernel and not gwnatd, without which the gateway still works. */
#include "gwctl/ha/fitness.h"

#include "base/file.h"
#include "model/ha.h"
#include "netlink/nft_chains.h"
#include "netlink/route.h"
#include "ruleset/names.h"

/* A multipath route hashes the destination, so one question would see only one of its paths. */
#define DESTINATIONS 32
#define NODE_GUESSES 128

struct path {
	struct netlink rtnl;
	const char *inside, *outside; /* the first is NULL for this host's own packets */
	struct prefix node;
};

static bool has_rules(void)
{
	struct netlink nft = { 0 };
	bool found = !netlink_open(&nft, NETLINK_NETFILTER) &&
		     nft_chain_is_in_force(&nft, CHAIN_HA_LEAVING);

	netlink_close(&nft);
	return found;
}

static char *basic_fault(const char *outside)
{
	if (!has_rules())
		return xstrdup(
			"the group's rules are not in the kernel, or only root may look; see "
			"gwctl status");
	if (!if_nametoindex(outside) || read_long("/sys/class/net/%s/carrier", outside) < 1)
		return xasprintf("the outside interface %s is down; see ip link", outside);
	return NULL;
}

static char *forwarding_fault(const char *interface, int family)
{
	if (family == AF_INET && read_long("/proc/sys/net/ipv4/conf/%s/forwarding", interface) < 1)
		return xasprintf(
			"forwarding is off on %s; run: sysctl -w net/ipv4/conf/%s/forwarding=1",
			interface, interface);
	if (family == AF_INET6 && read_long("/proc/sys/net/ipv6/conf/all/forwarding") < 1 &&
	    read_long("/proc/sys/net/ipv6/conf/%s/force_forwarding", interface) < 1)
		return xstrdup("IPv6 forwarding is off; run: gwctl settings --forward-ipv6 on");
	return NULL;
}

static bool leaves_by(struct path *path, const struct route_question *question,
		      const char *interface)
{
	struct route_answer answer;

	return !route_ask(&path->rtnl, question, &answer) && answer.unicast &&
	       streq(answer.interface, interface);
}

static char *route_fault(struct path *path, int family)
{
	struct route_question out = { .destination = route_far_address(family),
				      .source = path->node,
				      .arrival = path->inside };
	char node[ADDRESS_TEXT_MAX] = "this host", far[ADDRESS_TEXT_MAX];
	bool gets_out = false;

	for (int i = 1; i <= DESTINATIONS; i++) {
		struct route_question back = { .destination = path->node,
					       .arrival = path->outside };

		out.destination.address[out.destination.length / 8 - 1] = i;
		back.source = out.destination;
		if (!leaves_by(path, &out, path->outside))
			continue;
		if (!path->inside || leaves_by(path, &back, path->inside))
			return NULL;
		gets_out = true;
	}
	if (path->inside)
		prefix_text(&path->node, node);
	prefix_text(&out.destination, far);
	if (gets_out)
		return xasprintf(
			"no route takes replies back to %s; see ip route get %s from %s iif %s",
			node, node, far, path->outside);
	return xasprintf("no route takes packets from %s out by %s; see ip%s route and ip%s rule",
			 node, path->outside, family == AF_INET ? "" : " -6",
			 family == AF_INET ? "" : " -6");
}

/* The kernel refuses a source that is this host's own, or that lies behind another interface. */
static bool find_node(struct path *path, const struct group *group, struct prefix network)
{
	path->node = prefix_of_address(network.family, network.address);
	for (int i = 0; i < NODE_GUESSES && !prefix_is_link_local(&network); i++) {
		if (network.length < path->node.length)
			path->node.address[path->node.length / 8 - 1]++;
		if (!prefix_contains(&network, &path->node))
			break;
		if (!group_holds(group, &path->node) && !group_floats(group, &path->node))
			return leaves_by(path,
					 &(struct route_question){ .destination = path->node },
					 path->inside);
	}
	return false;
}

static bool find_node_of(struct path *path, const struct group *group, const struct share *share,
			 int family)
{
	const struct floating *router = &share_pair(share, family)->inside;

	for (size_t i = 0; i < share->node_count; i++)
		if (share->nodes[i].family == family && find_node(path, group, share->nodes[i]))
			return true;
	if (find_node(path, group, prefix_shortened(router->address, router->subnet_length)))
		return true;
	/* The route to a floating address's subnet may come only with that address. */
	host_addresses_for_each(own, &group->addresses)
		if (own->address.family == family && streq(own->interface, path->inside) &&
		    find_node(path, group, prefix_shortened(own->address, own->subnet_length)))
			return true;
	return false;
}

/* gwnatd shows by the metric that a watched route does not answer. */
static bool is_demoted(struct netlink *rtnl, const char *outside, int family)
{
	const struct route_question question = { .destination = route_far_address(family),
						 .departure = outside,
						 .as_listed = true };
	struct route_answer answer;

	return !route_ask(rtnl, &question, &answer) && route_health_at(answer.metric) != ROUTE_UP;
}

/* If the whole group has lost its uplink, a member with a spare one must still serve. */
static void allow_for_spare(struct path *path, int family, struct route_answer *spare)
{
	if (is_demoted(&path->rtnl, path->outside, family) &&
	    !route_lookup_default(&path->rtnl, family, NULL, spare) &&
	    !(path->inside && streq(spare->interface, path->inside)))
		path->outside = spare->interface;
}

char *uplink_silence(const struct group *group)
{
	const char *outside = object_text(group->ha, ITEM_OUTSIDE);
	struct netlink rtnl = { 0 };
	bool silent = !netlink_open(&rtnl, NETLINK_ROUTE) &&
		      (is_demoted(&rtnl, outside, AF_INET) ||
		       (ha_has_ipv6(group->ha) && is_demoted(&rtnl, outside, AF_INET6)));

	netlink_close(&rtnl);
	return silent ? xasprintf("the watched route by %s is not up; see gwctl status", outside) :
			NULL;
}

char *unfitness(const struct group *group, int family)
{
	struct path path = { .inside = object_text(group->ha, ITEM_INSIDE),
			     .outside = object_text(group->ha, ITEM_OUTSIDE) };
	struct route_answer spare;
	const struct item *item;
	char *cause;

	if (family == AF_INET6 && !ha_has_ipv6(group->ha))
		return NULL;
	cause = basic_fault(path.outside);
	cause = cause ? cause : forwarding_fault(path.inside, family);
	cause = cause ? cause : forwarding_fault(path.outside, family);
	netlink_open(&path.rtnl, NETLINK_ROUTE);
	allow_for_spare(&path, family, &spare);
	object_for_each(item, group->ha, ITEM_SHARE) {
		if (cause || !share_pair(item->value.detail, family))
			continue;
		if (find_node_of(&path, group, item->value.detail, family))
			cause = route_fault(&path, family);
		else
			cause = xasprintf(
				"no IPv%d route leads to the nodes on %s; bring it up, with an "
				"address of its own",
				family == AF_INET ? 4 : 6, path.inside);
	}
	netlink_close(&path.rtnl);
	return cause;
}

char *any_unfitness(const struct group *group)
{
	char *cause = unfitness(group, AF_INET);

	cause = cause ? cause : unfitness(group, AF_INET6);
	return cause ? cause : uplink_silence(group);
}

char *uplink_unfitness(const char *outside)
{
	struct path path = { .outside = outside };
	char *cause = basic_fault(outside);
	struct route_answer spare;

	cause = cause ? cause : forwarding_fault(outside, AF_INET);
	netlink_open(&path.rtnl, NETLINK_ROUTE);
	allow_for_spare(&path, AF_INET, &spare);
	cause = cause ? cause : route_fault(&path, AF_INET);
	netlink_close(&path.rtnl);
	return cause;
}
