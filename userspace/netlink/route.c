// SPDX-License-Identifier: GPL-2.0
#include "netlink/route.h"

#include <errno.h>
#include <linux/rtnetlink.h>

#include "base/util.h"

struct route_reader {
	route_fn *receive;
	void *context;
};

/* The hop at @place, or NULL if no whole one is left of the attribute. */
static const struct rtnexthop *hop_at(const struct nlattr *hops, const struct rtnexthop *place)
{
	ptrdiff_t left = (const char *)hops + mnl_attr_get_len(hops) - (const char *)place;

	return left >= (ptrdiff_t)sizeof(*place) && RTNH_OK(place, left) ? place : NULL;
}

#define multipath_for_each(hop, hops)                                                         \
	for (const struct rtnexthop *(hop) = hop_at(hops, mnl_attr_get_payload(hops)); (hop); \
	     (hop) = hop_at(hops, RTNH_NEXT(hop)))

static size_t address_size(int family)
{
	return family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

/* An absent attribute gives family 0. */
static struct prefix read_address(const struct nlattr *attribute, int family)
{
	if (!attribute || mnl_attr_get_payload_len(attribute) != address_size(family))
		return (struct prefix){ 0 };
	return prefix_of_address(family, mnl_attr_get_payload(attribute));
}

static void read_answer(const struct nlmsghdr *message, void *context)
{
	const struct rtmsg *route = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[RTA_MAX + 1] = { 0 };
	struct route_answer *answer = context;

	netlink_parse(message, sizeof(*route), table, RTA_MAX);
	answer->type = route->rtm_type;
	answer->unicast = route->rtm_type == RTN_UNICAST;
	answer->local = route->rtm_type == RTN_LOCAL;
	answer->by_default = !route->rtm_dst_len;
	answer->prefix_length = route->rtm_dst_len;
	answer->metric = netlink_number(table[RTA_PRIORITY]);
	answer->via = read_address(table[RTA_GATEWAY], route->rtm_family);
	answer->own_source = read_address(table[RTA_PREFSRC], route->rtm_family);
	if_indextoname(netlink_number(table[RTA_OIF]), answer->interface);
}

static int ask(struct netlink *netlink, const struct route_question *question,
	       void (*receive)(const struct nlmsghdr *message, void *context), void *context)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETROUTE, 0);
	struct rtmsg *route = mnl_nlmsg_put_extra_header(message, sizeof(*route));
	size_t size = address_size(question->destination.family);

	route->rtm_family = question->destination.family;
	route->rtm_dst_len = 8 * size;
	route->rtm_src_len = question->source.length;
	route->rtm_flags = question->as_listed ? RTM_F_FIB_MATCH : 0;
	mnl_attr_put(message, RTA_DST, size, question->destination.address);
	if (question->source.family)
		mnl_attr_put(message, RTA_SRC, size, question->source.address);
	if (question->arrival)
		mnl_attr_put_u32(message, RTA_IIF, if_nametoindex(question->arrival));
	if (question->departure)
		mnl_attr_put_u32(message, RTA_OIF, if_nametoindex(question->departure));
	mnl_attr_put_u32(message, RTA_MARK, question->mark);
	return netlink_ask(netlink, message, receive, context);
}

int route_ask(struct netlink *netlink, const struct route_question *question,
	      struct route_answer *answer)
{
	*answer = (struct route_answer){ 0 };
	return ask(netlink, question, read_answer, answer);
}

static struct prefix router_of(const struct rtnexthop *hop, int family)
{
	const struct nlattr *first = (const struct nlattr *)RTNH_DATA(hop);
	bool has_one = mnl_attr_ok(first, hop->rtnh_len - (int)sizeof(*hop)) &&
		       mnl_attr_get_type(first) == RTA_GATEWAY;

	return read_address(has_one ? first : NULL, family);
}

static void read_live_hops(const struct nlmsghdr *message, void *context)
{
	const struct rtmsg *route = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[RTA_MAX + 1] = { 0 };
	struct next_hops *hops = context;

	netlink_parse(message, sizeof(*route), table, RTA_MAX);
	if (!table[RTA_MULTIPATH])
		return;
	multipath_for_each(hop, table[RTA_MULTIPATH]) {
		struct route_answer *answer = &hops->list[hops->count];

		if ((hop->rtnh_flags & RTNH_F_DEAD) || hops->count == NEXT_HOPS_MAX)
			continue;
		*answer = (struct route_answer){ .type = RTN_UNICAST,
						 .unicast = true,
						 .via = router_of(hop, route->rtm_family) };
		if_indextoname(hop->rtnh_ifindex, answer->interface);
		hops->count++;
	}
}

void route_ask_next_hops(struct netlink *netlink, const struct route_question *question,
			 struct next_hops *hops)
{
	struct route_question listed = *question;

	listed.as_listed = true;
	hops->count = 0;
	ask(netlink, &listed, read_live_hops, hops);
}

int route_lookup(struct netlink *netlink, const struct prefix *address, struct route_answer *answer)
{
	return route_ask(netlink, &(struct route_question){ .destination = *address }, answer);
}

/* Of ranges that are reserved, and that documentation does not use. Nothing is sent there. */
struct prefix route_far_address(int family)
{
	return family == AF_INET ? (struct prefix){ AF_INET, 32, { 192, 88, 99, 254 } } :
				   (struct prefix){ AF_INET6, 128, { 0x3f, 0xfe, [15] = 1 } };
}

int route_lookup_default(struct netlink *netlink, int family, const char *departure,
			 struct route_answer *answer)
{
	struct route_question question = { .destination = route_far_address(family),
					   .departure = departure,
					   .as_listed = true };
	/* Otherwise IPv4 takes any address to be a neighbour on the interface that is named. */
	int error = route_ask(netlink, &question, answer);

	question.as_listed = false;
	return error ? error : route_ask(netlink, &question, answer);
}

/* IPv6 lists routes of one place as one, under the first's protocol, whoever added the rest. */
static void read_next_hops(const struct nlattr *hops, struct route route, uint8_t protocol,
			   const struct route_reader *reader)
{
	multipath_for_each(hop, hops) {
		route.via = router_of(hop, AF_INET6);
		if (!route.via.family)
			continue;
		if_indextoname(hop->rtnh_ifindex, route.device);
		reader->receive(&route, protocol, reader->context);
	}
}

static void read_route(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *table[RTA_MAX + 1] = { 0 }, *metrics[RTAX_MAX + 1] = { 0 };
	const struct rtmsg *header = mnl_nlmsg_get_payload(message);
	const struct route_reader *reader = context;
	int family = header->rtm_family;
	struct route route = { 0 };

	if ((family != AF_INET && family != AF_INET6) || (header->rtm_flags & RTM_F_CLONED))
		return;
	netlink_parse(message, sizeof(*header), table, RTA_MAX);
	netlink_parse_nest(table[RTA_METRICS], metrics, RTAX_MAX);
	route.destination = read_address(table[RTA_DST], family);
	route.destination.family = family;
	route.destination.length = header->rtm_dst_len;
	route.via = read_address(table[RTA_GATEWAY], family);
	route.metric = netlink_number(table[RTA_PRIORITY]);
	route.table = netlink_number(table[RTA_TABLE]);
	route.mtu = netlink_number(metrics[RTAX_MTU]);
	/* Naming a device takes a system call, and a routing daemon's table is long. */
	if (header->rtm_protocol == ROUTE_PROTOCOL_GWNAT || header->rtm_protocol == RTPROT_RA ||
	    route_is_default(&route))
		if_indextoname(netlink_number(table[RTA_OIF]), route.device);
	if (table[RTA_MULTIPATH] && family == AF_INET6)
		read_next_hops(table[RTA_MULTIPATH], route, header->rtm_protocol, reader);
	else
		reader->receive(&route, header->rtm_protocol, reader->context);
}

static void add_name(struct interface_names *names, unsigned int index)
{
	char name[IFNAMSIZ], padded[IFNAMSIZ] = "";

	if (!if_indextoname(index, name))
		return;
	snprintf(padded, sizeof(padded), "%s", name);
	for (size_t i = 0; i < names->count; i++)
		if (streq(names->list[i], name))
			return;
	memcpy(array_push(names->list, names->count), padded, IFNAMSIZ);
}

static void read_default_route(const struct nlmsghdr *message, void *names)
{
	const struct rtmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[RTA_MAX + 1] = { 0 };

	if ((header->rtm_family != AF_INET && header->rtm_family != AF_INET6) ||
	    header->rtm_dst_len > DEFAULT_ROUTE_LENGTH_MAX || header->rtm_table != RT_TABLE_MAIN ||
	    header->rtm_type != RTN_UNICAST)
		return;
	netlink_parse(message, sizeof(*header), table, RTA_MAX);
	if (!table[RTA_MULTIPATH]) {
		add_name(names, netlink_number(table[RTA_OIF]));
		return;
	}
	multipath_for_each(hop, table[RTA_MULTIPATH])
		add_name(names, hop->rtnh_ifindex);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

struct interface_names default_routes_read(struct netlink *netlink)
{
	struct interface_names names = { 0 };
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETROUTE, NLM_F_DUMP);

	mnl_nlmsg_put_extra_header(message, sizeof(struct rtmsg));
	netlink_ask(netlink, message, read_default_route, &names);
	if (names.count)
		qsort(names.list, names.count, IFNAMSIZ, compare_names);
	return names;
}

int routes_read(struct netlink *netlink, route_fn *receive, void *context)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETROUTE, NLM_F_DUMP);

	mnl_nlmsg_put_extra_header(message, sizeof(struct rtmsg));
	return netlink_ask(netlink, message, read_route,
			   &(struct route_reader){ receive, context });
}

static int change_route(struct netlink *netlink, const struct route *route, uint16_t type,
			uint16_t flags)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, type, flags);
	struct rtmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));
	size_t size = address_size(route->destination.family);
	unsigned int device = route->device[0] ? if_nametoindex(route->device) : 0;

	if (route->device[0] && !device)
		return -ENODEV;
	header->rtm_family = route->destination.family;
	header->rtm_dst_len = route->destination.length;
	header->rtm_protocol = ROUTE_PROTOCOL_GWNAT;
	header->rtm_scope = route->via.family ? RT_SCOPE_UNIVERSE : RT_SCOPE_LINK;
	header->rtm_type = RTN_UNICAST;
	mnl_attr_put(message, RTA_DST, size, route->destination.address);
	mnl_attr_put_u32(message, RTA_TABLE, route_table(route));
	mnl_attr_put_u32(message, RTA_PRIORITY, route_metric(route));
	if (route->via.family)
		mnl_attr_put(message, RTA_GATEWAY, size, route->via.address);
	if (device)
		mnl_attr_put_u32(message, RTA_OIF, device);
	if (route->mtu) {
		struct nlattr *metrics = mnl_attr_nest_start(message, RTA_METRICS);

		mnl_attr_put_u32(message, RTAX_MTU, route->mtu);
		mnl_attr_nest_end(message, metrics);
	}
	return netlink_ask(netlink, message, NULL, NULL);
}

int route_add(struct netlink *netlink, const struct route *route)
{
	return change_route(netlink, route, RTM_NEWROUTE, NLM_F_CREATE | NLM_F_EXCL);
}

int route_delete(struct netlink *netlink, const struct route *route)
{
	return change_route(netlink, route, RTM_DELROUTE, 0);
}

static void read_host_address(const struct nlmsghdr *message, void *context)
{
	const struct ifaddrmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[IFA_MAX + 1] = { 0 };
	struct host_addresses *addresses = context;
	struct host_address found = { .subnet_length = header->ifa_prefixlen };

	if (header->ifa_family != AF_INET && header->ifa_family != AF_INET6)
		return;
	netlink_parse(message, sizeof(*header), table, IFA_MAX);
	/* Beside IFA_LOCAL, IFA_ADDRESS is the far end of a point-to-point link. */
	found.address = read_address(table[IFA_LOCAL] ? table[IFA_LOCAL] : table[IFA_ADDRESS],
				     header->ifa_family);
	if (found.address.family && if_indextoname(header->ifa_index, found.interface))
		*array_push(addresses->list, addresses->count) = found;
}

int addresses_read(struct netlink *netlink, struct host_addresses *addresses)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETADDR, NLM_F_DUMP);

	*addresses = (struct host_addresses){ 0 };
	mnl_nlmsg_put_extra_header(message, sizeof(struct ifaddrmsg));
	return netlink_ask(netlink, message, read_host_address, addresses);
}
