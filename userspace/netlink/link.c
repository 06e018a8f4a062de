// SPDX-License-Identifier: GPL-2.0
#include "netlink/link.h"

#include <net/ethernet.h>
#include <linux/rtnetlink.h>

#include "base/text.h"

/* IFLA_PROP_LIST, which older headers lack. */
#define PROPERTIES 52

static void read_altnames(struct links *links, const struct nlattr *list, const char *primary)
{
	const struct nlattr *property;

	mnl_attr_for_each_nested(property, list) {
		const char *text = netlink_string(property);
		struct altname altname = { "", "" };

		/* No configuration can hold a longer one. */
		if (strlen(text) >= IFNAMSIZ)
			continue;
		memcpy(altname.text, text, strlen(text));
		memcpy(altname.primary, primary, IFNAMSIZ);
		*array_push(links->altnames, links->altname_count) = altname;
	}
}

static void read_link(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *table[PROPERTIES + 1] = { 0 }, *info[IFLA_INFO_MAX + 1] = { 0 };
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	struct link link = { .index = header->ifi_index };
	struct links *links = context;

	netlink_parse(message, sizeof(*header), table, PROPERTIES);
	netlink_parse_nest(table[IFLA_LINKINFO], info, IFLA_INFO_MAX);
	snprintf(link.name, sizeof(link.name), "%s", netlink_string(table[IFLA_IFNAME]));
	link.is_bridge = streq(netlink_string(info[IFLA_INFO_KIND]), "bridge");
	link.is_ifb = streq(netlink_string(info[IFLA_INFO_KIND]), "ifb");
	link.is_up = header->ifi_flags & IFF_UP;
	link.mtu = netlink_number(table[IFLA_MTU]);
	link.is_virtual_cable = lists_word(" veth tun ", netlink_string(info[IFLA_INFO_KIND]));
	/* A VRF's members route for themselves. */
	if (!streq(netlink_string(info[IFLA_INFO_SLAVE_KIND]), "vrf"))
		link.master_index = netlink_number(table[IFLA_MASTER]);
	if (link.master_index)
		if_indextoname(link.master_index, link.master);
	if (table[IFLA_ADDRESS] && mnl_attr_get_payload_len(table[IFLA_ADDRESS]) == ETH_ALEN) {
		link.mac = (struct prefix){ .family = AF_PACKET, .length = 8 * ETH_ALEN };
		memcpy(link.mac.address, mnl_attr_get_payload(table[IFLA_ADDRESS]), ETH_ALEN);
	}
	if (table[PROPERTIES])
		read_altnames(links, table[PROPERTIES], link.name);
	*array_push(links->list, links->count) = link;
}

int links_read(struct netlink *netlink, struct links *links)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETLINK, NLM_F_DUMP);

	*links = (struct links){ 0 };
	mnl_nlmsg_put_extra_header(message, sizeof(struct ifinfomsg));
	mnl_attr_put_u32(message, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	return netlink_ask(netlink, message, read_link, links);
}
