// SPDX-License-Identifier: GPL-2.0
#include "netlink/listeners.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>

#include "base/util.h"
#include "netlink/socket.h"

struct list {
	struct listener *listeners;
	size_t count;
	uint8_t protocol;
};

static void read_socket(const struct nlmsghdr *message, void *context)
{
	const struct inet_diag_msg *socket = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[INET_DIAG_SKV6ONLY + 1] = { 0 };
	struct list *list = context;
	struct listener listener = { .interface = socket->id.idiag_if,
				     .protocol = list->protocol,
				     .port = ntohs(socket->id.idiag_sport) };
	struct prefix *address = &listener.address;

	netlink_parse(message, sizeof(*socket), table, INET_DIAG_SKV6ONLY);
	address->family = socket->idiag_family;
	memcpy(address->address, socket->id.idiag_src, sizeof(address->address));
	if (memcmp(address->address, &in6addr_any, sizeof(in6addr_any)) != 0)
		address->length = address->family == AF_INET ? 32 : 128;
	else if (address->family == AF_INET6 && !netlink_number(table[INET_DIAG_SKV6ONLY]))
		address->family = 0;
	*array_push(list->listeners, list->count) = listener;
}

static void read_sockets(struct netlink *netlink, struct list *list, int family, uint8_t protocol)
{
	struct netlink_request request;
	struct nlmsghdr *message = netlink_start(&request, SOCK_DIAG_BY_FAMILY, NLM_F_DUMP);
	struct inet_diag_req_v2 *query = mnl_nlmsg_put_extra_header(message, sizeof(*query));

	query->sdiag_family = family;
	query->sdiag_protocol = list->protocol = protocol;
	query->idiag_states = BIT(protocol == IPPROTO_TCP ? TCP_LISTEN : TCP_CLOSE);
	netlink_ask(netlink, message, read_socket, list);
}

size_t listeners_read(struct listener **listeners)
{
	struct list list = { 0 };
	struct netlink netlink;

	if (!netlink_open(&netlink, NETLINK_SOCK_DIAG)) {
		read_sockets(&netlink, &list, AF_INET, IPPROTO_TCP);
		read_sockets(&netlink, &list, AF_INET6, IPPROTO_TCP);
		read_sockets(&netlink, &list, AF_INET, IPPROTO_UDP);
		read_sockets(&netlink, &list, AF_INET6, IPPROTO_UDP);
	}
	netlink_close(&netlink);
	*listeners = list.listeners;
	return list.count;
}
