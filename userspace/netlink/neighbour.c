// SPDX-License-Identifier: GPL-2.0
#include "netlink/neighbour.h"

#include <linux/if_ether.h>
#include <linux/neighbour.h>
#include <linux/rtnetlink.h>
#include <net/if.h>

#include "base/util.h"

struct search {
	const struct prefix *address;
	int ifindex;
	struct prefix mac;
};

static void read_table(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *attributes[NDTA_MAX + 1] = { 0 };
	struct neighbour_table *table = context;
	const struct ndt_config *config;

	netlink_parse(message, sizeof(struct ndtmsg), attributes, NDTA_MAX);
	/* The other messages are about single interfaces. */
	if (!attributes[NDTA_CONFIG])
		return;
	config = mnl_attr_get_payload(attributes[NDTA_CONFIG]);
	table->entries = config->ndtc_entries;
	table->limit = netlink_number(attributes[NDTA_THRESH3]);
}

int neighbour_table_read(struct netlink *netlink, int family, struct neighbour_table *table)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETNEIGHTBL, NLM_F_DUMP);
	struct ndtmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	*table = (struct neighbour_table){ 0 };
	header->ndtm_family = family;
	return netlink_ask(netlink, message, read_table, table);
}

static void read_neighbour(const struct nlmsghdr *message, void *context)
{
	const struct ndmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[NDA_MAX + 1] = { 0 };
	struct search *search = context;

	netlink_parse(message, sizeof(*header), table, NDA_MAX);
	if (header->ndm_ifindex == search->ifindex && table[NDA_DST] && table[NDA_LLADDR] &&
	    mnl_attr_get_payload_len(table[NDA_LLADDR]) == ETH_ALEN &&
	    !memcmp(mnl_attr_get_payload(table[NDA_DST]), search->address->address,
		    search->address->length / 8))
		search->mac = prefix_of_address(AF_PACKET, mnl_attr_get_payload(table[NDA_LLADDR]));
}

struct prefix neighbour_mac(struct netlink *netlink, const struct prefix *address,
			    const char *interface)
{
	struct search search = { .address = address, .ifindex = (int)if_nametoindex(interface) };
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, RTM_GETNEIGH, NLM_F_DUMP);
	struct ndmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	header->ndm_family = address->family;
	netlink_ask(netlink, message, read_neighbour, &search);
	return search.mac;
}
