// SPDX-License-Identifier: GPL-2.0
#include "netlink/socket.h"

#include <errno.h>

#include "base/util.h"

struct reading {
	netlink_receive_fn *receive;
	void *context;
	uint32_t sequence; /* 0 takes any */
	bool finished;
	int error;
};

static int open_socket(struct netlink *netlink, int bus, int flags)
{
	int on = 1;

	*netlink = (struct netlink){ .socket = mnl_socket_open2(bus, SOCK_CLOEXEC | flags) };
	if (!netlink->socket || mnl_socket_bind(netlink->socket, 0, MNL_SOCKET_AUTOPID))
		return -errno;
	mnl_socket_setsockopt(netlink->socket, NETLINK_CAP_ACK, &on, sizeof(on));
	mnl_socket_setsockopt(netlink->socket, NETLINK_EXT_ACK, &on, sizeof(on));
	return 0;
}

int netlink_open(struct netlink *netlink, int bus)
{
	return open_socket(netlink, bus, 0);
}

int netlink_listen(struct netlink *netlink, int bus, int group)
{
	int error = open_socket(netlink, bus, SOCK_NONBLOCK);

	return error || !group ? error : netlink_subscribe(netlink, group, true);
}

int netlink_subscribe(struct netlink *netlink, int group, bool wanted)
{
	int option = wanted ? NETLINK_ADD_MEMBERSHIP : NETLINK_DROP_MEMBERSHIP;

	return mnl_socket_setsockopt(netlink->socket, option, &group, sizeof(group)) ? -errno : 0;
}

void netlink_set_buffer(struct netlink *netlink, int which, int size)
{
	int forced = which == SO_SNDBUF ? SO_SNDBUFFORCE : SO_RCVBUFFORCE;

	if (setsockopt(netlink_fd(netlink), SOL_SOCKET, forced, &size, sizeof(size)))
		setsockopt(netlink_fd(netlink), SOL_SOCKET, which, &size, sizeof(size));
}

void netlink_close(struct netlink *netlink)
{
	if (netlink->socket)
		mnl_socket_close(netlink->socket);
	netlink->socket = NULL;
}

int netlink_fd(const struct netlink *netlink)
{
	return mnl_socket_get_fd(netlink->socket);
}

struct nlmsghdr *netlink_start(struct netlink_request *request, uint16_t type, uint16_t flags)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(memset(request, 0, sizeof(*request)));

	message->nlmsg_type = type;
	message->nlmsg_flags = NLM_F_REQUEST | flags;
	return message;
}

static void read_ending(struct netlink *netlink, const struct nlmsghdr *message,
			struct reading *reading)
{
	const struct nlattr *table[NLMSGERR_ATTR_MSG + 1] = { 0 };
	const int *error = mnl_nlmsg_get_payload(message);
	size_t header = message->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);

	reading->finished = true;
	if (mnl_nlmsg_get_payload_len(message) < header || !*error || reading->error)
		return;
	reading->error = *error;
	if (message->nlmsg_flags & NLM_F_ACK_TLVS)
		netlink_parse(message, header, table, NLMSGERR_ATTR_MSG);
	snprintf(netlink->complaint, sizeof(netlink->complaint), "%s",
		 netlink_string(table[NLMSGERR_ATTR_MSG]));
}

static void read_messages(struct netlink *netlink, struct reading *reading, const void *buffer,
			  int left)
{
	const struct nlmsghdr *message = buffer;

	for (; mnl_nlmsg_ok(message, left); message = mnl_nlmsg_next(message, &left)) {
		if (reading->sequence && message->nlmsg_seq != reading->sequence)
			continue;
		if ((message->nlmsg_flags & NLM_F_DUMP_INTR) && !reading->error)
			reading->error = -EINTR;
		if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
			read_ending(netlink, message, reading);
		else if (reading->receive)
			reading->receive(message, reading->context);
	}
}

int netlink_take(const void *buffer, int length, netlink_receive_fn *receive, void *context)
{
	struct reading reading = { .receive = receive, .context = context };

	read_messages(&(struct netlink){ 0 }, &reading, buffer, length);
	return reading.finished ? reading.error : NETLINK_MORE;
}

static int read_once(struct netlink *netlink, struct reading *reading, int flags)
{
	char buffer[NETLINK_RECEIVE_SIZE] __attribute__((aligned(MNL_ALIGNTO)));
	struct sockaddr_nl sender = { 0 };
	socklen_t size = sizeof(sender);
	int left = (int)recvfrom(netlink_fd(netlink), buffer, sizeof(buffer), flags,
				 (struct sockaddr *)&sender, &size);

	if (left < 0)
		return errno == EINTR ? 0 : -errno;
	if (!sender.nl_pid)
		read_messages(netlink, reading, buffer, left);
	return 0;
}

int netlink_send(struct netlink *netlink, struct nlmsghdr *request)
{
	netlink->complaint[0] = '\0';
	request->nlmsg_flags |= NLM_F_ACK;
	request->nlmsg_seq = ++netlink->sequence;
	if (mnl_socket_sendto(netlink->socket, request, request->nlmsg_len) < 0)
		return -errno;
	return NETLINK_MORE;
}

int netlink_continue(struct netlink *netlink, netlink_receive_fn *receive, void *context)
{
	struct reading reading = { receive, context, netlink->sequence, false, 0 };
	int error = read_once(netlink, &reading, 0);

	if (error)
		return error;
	return reading.finished ? reading.error : NETLINK_MORE;
}

int netlink_ask(struct netlink *netlink, struct nlmsghdr *request, netlink_receive_fn *receive,
		void *context)
{
	struct reading reading = { .receive = receive, .context = context };
	int result = netlink_send(netlink, request);

	reading.sequence = netlink->sequence;
	while (result >= 0 && !reading.finished)
		result = read_once(netlink, &reading, 0);
	return result < 0 ? result : reading.error;
}

int netlink_drain(struct netlink *netlink, netlink_receive_fn *receive, void *context)
{
	struct reading reading = { .receive = receive, .context = context };
	int error, lost = 0;

	netlink->complaint[0] = '\0';
	do {
		error = read_once(netlink, &reading, MSG_DONTWAIT);
		if (error == -ENOBUFS)
			lost = error;
	} while (!error || error == -ENOBUFS);
	if (reading.error)
		return reading.error;
	return error == -EAGAIN ? lost : error;
}

const char *netlink_strerror(const struct netlink *netlink, int error)
{
	return netlink->complaint[0] ? netlink->complaint : strerror(-error);
}

static void parse_attributes(const void *start, const void *end, const struct nlattr **table,
			     uint16_t max)
{
	const struct nlattr *attribute = start;

	for (; mnl_attr_ok(attribute, (int)((const char *)end - (const char *)attribute));
	     attribute = mnl_attr_next(attribute))
		if (mnl_attr_get_type(attribute) <= max)
			table[mnl_attr_get_type(attribute)] = attribute;
}

void netlink_parse(const struct nlmsghdr *message, size_t header, const struct nlattr **table,
		   uint16_t max)
{
	parse_attributes(mnl_nlmsg_get_payload_offset(message, header),
			 mnl_nlmsg_get_payload_tail(message), table, max);
}

void netlink_parse_nest(const struct nlattr *nest, const struct nlattr **table, uint16_t max)
{
	if (nest)
		parse_attributes(mnl_attr_get_payload(nest),
				 (const char *)nest + mnl_attr_get_len(nest), table, max);
}

uint64_t netlink_number(const struct nlattr *attribute)
{
	switch (attribute ? mnl_attr_get_payload_len(attribute) : 0) {
	case sizeof(uint8_t):
		return mnl_attr_get_u8(attribute);
	case sizeof(uint16_t):
		return mnl_attr_get_u16(attribute);
	case sizeof(uint32_t):
		return mnl_attr_get_u32(attribute);
	case sizeof(uint64_t):
		return mnl_attr_get_u64(attribute);
	default:
		return 0;
	}
}

const char *netlink_string(const struct nlattr *attribute)
{
	if (!attribute || mnl_attr_validate(attribute, MNL_TYPE_NUL_STRING))
		return "";
	return mnl_attr_get_str(attribute);
}
