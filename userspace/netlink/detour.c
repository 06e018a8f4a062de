// SPDX-License-Identifier: GPL-2.0
#include "netlink/detour.h"

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/pkt_cls.h>
#include <linux/rtnetlink.h>
#include <linux/tc_act/tc_mirred.h>

#include "netlink/qdisc.h"

#define FIRST_ACTION 1

struct filter_reader {
	filter_fn *receive;
	void *context;
};

static struct nlmsghdr *start_filter(struct netlink_request *request, uint16_t type, uint16_t flags,
				     unsigned int device, uint16_t preference)
{
	const struct tc_place place = { device, TC_H_MAKE(TC_H_CLSACT, TC_H_MIN_EGRESS), 0 };
	struct nlmsghdr *message = tc_start(request, type, flags, place, "u32");
	struct tcmsg *header = mnl_nlmsg_get_payload(message);

	header->tcm_info = TC_H_MAKE((uint32_t)preference << 16, htons(ETH_P_ALL));
	return message;
}

static bool read_detour(const struct nlattr *options, struct detour *detour)
{
	const struct nlattr *u32[TCA_U32_MAX + 1] = { 0 }, *actions[FIRST_ACTION + 1] = { 0 };
	const struct nlattr *action[TCA_ACT_MAX + 1] = { 0 }, *mirred[TCA_MIRRED_MAX + 1] = { 0 };
	struct tc_mirred parameters;

	netlink_parse_nest(options, u32, TCA_U32_MAX);
	netlink_parse_nest(u32[TCA_U32_ACT], actions, FIRST_ACTION);
	netlink_parse_nest(actions[FIRST_ACTION], action, TCA_ACT_MAX);
	if (!streq(netlink_string(action[TCA_ACT_KIND]), "mirred"))
		return false;
	netlink_parse_nest(action[TCA_ACT_OPTIONS], mirred, TCA_MIRRED_MAX);
	if (!mirred[TCA_MIRRED_PARMS] ||
	    mnl_attr_get_payload_len(mirred[TCA_MIRRED_PARMS]) < sizeof(parameters))
		return false;
	memcpy(&parameters, mnl_attr_get_payload(mirred[TCA_MIRRED_PARMS]), sizeof(parameters));
	snprintf(detour->from, sizeof(detour->from), "%s", netlink_string(u32[TCA_U32_INDEV]));
	detour->through = parameters.ifindex;
	return true;
}

static void read_filter(const struct nlmsghdr *message, void *context)
{
	const struct tcmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[TCA_MAX + 1] = { 0 };
	const struct filter_reader *reader = context;
	struct detour detour = { 0 };
	bool is_detour;

	netlink_parse(message, sizeof(*header), table, TCA_MAX);
	is_detour = streq(netlink_string(table[TCA_KIND]), "u32") &&
		    read_detour(table[TCA_OPTIONS], &detour);
	reader->receive(header->tcm_info >> 16, is_detour ? &detour : NULL, reader->context);
}

int filters_read(struct netlink *netlink, unsigned int device, uint32_t hook, filter_fn *receive,
		 void *context)
{
	const struct tc_place place = { device, TC_H_MAKE(TC_H_CLSACT, hook), 0 };
	struct netlink_request request;

	return netlink_ask(netlink, tc_start(&request, RTM_GETTFILTER, NLM_F_DUMP, place, NULL),
			   read_filter, &(struct filter_reader){ receive, context });
}

static void put_redirection(struct nlmsghdr *message, unsigned int device)
{
	const struct tc_mirred parameters = { .action = TC_ACT_STOLEN,
					      .eaction = TCA_EGRESS_REDIR,
					      .ifindex = device };
	struct nlattr *actions = mnl_attr_nest_start(message, TCA_U32_ACT);
	struct nlattr *action = mnl_attr_nest_start(message, FIRST_ACTION), *options;

	mnl_attr_put_strz(message, TCA_ACT_KIND, "mirred");
	options = mnl_attr_nest_start(message, TCA_ACT_OPTIONS);
	mnl_attr_put(message, TCA_MIRRED_PARMS, sizeof(parameters), &parameters);
	mnl_attr_nest_end(message, options);
	mnl_attr_nest_end(message, action);
	mnl_attr_nest_end(message, actions);
}

int detour_add(struct netlink *netlink, unsigned int device, uint16_t preference,
	       const struct detour *detour)
{
	const struct tc_u32_sel everything = { .flags = TC_U32_TERMINAL };
	struct netlink_request request;
	struct nlmsghdr *message = start_filter(&request, RTM_NEWTFILTER, NLM_F_CREATE | NLM_F_EXCL,
						device, preference);
	struct nlattr *options = mnl_attr_nest_start(message, TCA_OPTIONS);

	mnl_attr_put(message, TCA_U32_SEL, sizeof(everything), &everything);
	mnl_attr_put_strz(message, TCA_U32_INDEV, detour->from);
	mnl_attr_put_u32(message, TCA_U32_FLAGS, TCA_CLS_FLAGS_SKIP_HW);
	put_redirection(message, detour->through);
	mnl_attr_nest_end(message, options);
	return netlink_ask(netlink, message, NULL, NULL);
}

int detours_delete(struct netlink *netlink, unsigned int device, uint16_t preference)
{
	struct netlink_request request;

	return netlink_ask(netlink, start_filter(&request, RTM_DELTFILTER, 0, device, preference),
			   NULL, NULL);
}

static struct nlmsghdr *start_link(struct netlink_request *request, uint16_t type, uint16_t flags,
				   const char *name)
{
	struct nlmsghdr *message = netlink_start(request, type, flags);

	mnl_nlmsg_put_extra_header(message, sizeof(struct ifinfomsg));
	mnl_attr_put_strz(message, IFLA_IFNAME, name);
	return message;
}

int ifb_add(struct netlink *netlink, const char *name)
{
	struct netlink_request request;
	struct nlmsghdr *message =
		start_link(&request, RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL, name);
	struct nlattr *info = mnl_attr_nest_start(message, IFLA_LINKINFO);

	mnl_attr_put_strz(message, IFLA_INFO_KIND, "ifb");
	mnl_attr_nest_end(message, info);
	return netlink_ask(netlink, message, NULL, NULL);
}

/* It fails, harmlessly, on a kernel without IPv6. */
static void forgo_link_local(struct netlink *netlink, const char *name)
{
	struct netlink_request request;
	struct nlmsghdr *message = start_link(&request, RTM_SETLINK, 0, name);
	struct nlattr *families = mnl_attr_nest_start(message, IFLA_AF_SPEC);
	struct nlattr *ipv6 = mnl_attr_nest_start(message, AF_INET6);

	mnl_attr_put_u8(message, IFLA_INET6_ADDR_GEN_MODE, IN6_ADDR_GEN_MODE_NONE);
	mnl_attr_nest_end(message, ipv6);
	mnl_attr_nest_end(message, families);
	netlink_ask(netlink, message, NULL, NULL);
}

int ifb_bring_up(struct netlink *netlink, const char *name)
{
	struct netlink_request request;
	struct nlmsghdr *message = start_link(&request, RTM_SETLINK, 0, name);
	struct ifinfomsg *header = mnl_nlmsg_get_payload(message);

	forgo_link_local(netlink, name);
	header->ifi_flags = header->ifi_change = IFF_UP;
	return netlink_ask(netlink, message, NULL, NULL);
}

int ifb_delete(struct netlink *netlink, const char *name)
{
	struct netlink_request request;

	return netlink_ask(netlink, start_link(&request, RTM_DELLINK, 0, name), NULL, NULL);
}
