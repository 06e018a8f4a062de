// SPDX-License-Identifier: GPL-2.0
#include "netlink/packets.h"

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_log.h>
#include <linux/netfilter/nfnetlink_queue.h>

#define QUEUE_LENGTH 1024
#define SOCKET_BUFFER (8 << 20)
#define PACKET_MAX 0xffff

struct reader {
	struct netlink *netlink;
	packet_fn *receive;
	void *context;
};

static struct nlmsghdr *start(struct netlink_request *request, uint16_t subsystem, uint16_t type,
			      uint16_t number)
{
	struct nlmsghdr *message = netlink_start(request, subsystem << 8 | type, 0);
	struct nfgenmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	header->res_id = htons(number);
	return message;
}

/* Packets may come before an acknowledgement would, so a refusal is all that is looked for. */
static int configure(struct netlink *netlink, struct nlmsghdr *message)
{
	int error = netlink_listen(netlink, NETLINK_NETFILTER, 0), on = 1;
	struct {
		struct nlmsghdr header;
		int error;
	} first;

	if (error)
		return error;
	netlink_set_buffer(netlink, SO_RCVBUF, SOCKET_BUFFER);
	mnl_socket_setsockopt(netlink->socket, NETLINK_NO_ENOBUFS, &on, sizeof(on));
	message->nlmsg_flags = NLM_F_REQUEST;
	mnl_socket_sendto(netlink->socket, message, message->nlmsg_len);
	if (recv(netlink_fd(netlink), &first, sizeof(first), MSG_PEEK) == sizeof(first) &&
	    first.header.nlmsg_type == NLMSG_ERROR)
		return first.error;
	return 0;
}

int packets_open_queue(struct netlink *netlink, uint16_t number)
{
	const struct nfqnl_msg_config_cmd bind = { .command = NFQNL_CFG_CMD_BIND };
	const struct nfqnl_msg_config_params copy = { htonl(PACKET_MAX), NFQNL_COPY_PACKET };
	const uint32_t flags = htonl(NFQA_CFG_F_FAIL_OPEN | NFQA_CFG_F_GSO);
	struct netlink_request request = { 0 };
	struct nlmsghdr *message = start(&request, NFNL_SUBSYS_QUEUE, NFQNL_MSG_CONFIG, number);

	mnl_attr_put(message, NFQA_CFG_CMD, sizeof(bind), &bind);
	mnl_attr_put(message, NFQA_CFG_PARAMS, sizeof(copy), &copy);
	mnl_attr_put_u32(message, NFQA_CFG_QUEUE_MAXLEN, htonl(QUEUE_LENGTH));
	mnl_attr_put_u32(message, NFQA_CFG_FLAGS, flags);
	mnl_attr_put_u32(message, NFQA_CFG_MASK, flags);
	return configure(netlink, message);
}

int packets_open_log(struct netlink *netlink, uint16_t group)
{
	const struct nfulnl_msg_config_cmd bind = { NFULNL_CFG_CMD_BIND };
	struct netlink_request request = { 0 };
	struct nlmsghdr *message = start(&request, NFNL_SUBSYS_ULOG, NFULNL_MSG_CONFIG, group);

	mnl_attr_put(message, NFULA_CFG_CMD, sizeof(bind), &bind);
	return configure(netlink, message);
}

static bool hand_over(const struct reader *reader, const struct nlattr *payload,
		      const struct nlattr *arrival, const struct nlattr *departure)
{
	return !payload ||
	       reader->receive(&(struct handed_packet){ mnl_attr_get_payload(payload),
							mnl_attr_get_payload_len(payload),
							ntohl(netlink_number(arrival)),
							ntohl(netlink_number(departure)) },
			       reader->context);
}

static void take_held(const struct nlmsghdr *message, const struct reader *reader)
{
	const struct nfgenmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[NFQA_MAX + 1] = { 0 };
	struct nfqnl_msg_verdict_hdr verdict;
	struct netlink_request request;
	struct nlmsghdr *answer;
	bool passes;

	netlink_parse(message, sizeof(*header), table, NFQA_MAX);
	if (!table[NFQA_PACKET_HDR])
		return;
	passes = hand_over(reader, table[NFQA_PAYLOAD], table[NFQA_IFINDEX_INDEV],
			   table[NFQA_IFINDEX_OUTDEV]);
	verdict.verdict = htonl(passes ? NF_ACCEPT : NF_DROP);
	memcpy(&verdict.id, mnl_attr_get_payload(table[NFQA_PACKET_HDR]), sizeof(verdict.id));
	answer = start(&request, NFNL_SUBSYS_QUEUE, NFQNL_MSG_VERDICT, ntohs(header->res_id));
	answer->nlmsg_flags = NLM_F_REQUEST;
	mnl_attr_put(answer, NFQA_VERDICT_HDR, sizeof(verdict), &verdict);
	mnl_socket_sendto(reader->netlink->socket, answer, answer->nlmsg_len);
}

static void take_copy(const struct nlmsghdr *message, const struct reader *reader)
{
	const struct nlattr *table[NFULA_MAX + 1] = { 0 };

	netlink_parse(message, sizeof(struct nfgenmsg), table, NFULA_MAX);
	hand_over(reader, table[NFULA_PAYLOAD], table[NFULA_IFINDEX_INDEV],
		  table[NFULA_IFINDEX_OUTDEV]);
}

bool packets_read(struct netlink *netlink, packet_fn *receive, void *context)
{
	static char buffer[PACKET_MAX + NETLINK_REQUEST_SIZE] __attribute__((aligned(MNL_ALIGNTO)));
	int left = (int)recv(netlink_fd(netlink), buffer, sizeof(buffer), 0);
	const struct reader reader = { netlink, receive, context };
	bool any = left > 0;

	for (const struct nlmsghdr *message = (void *)buffer; mnl_nlmsg_ok(message, left);
	     message = mnl_nlmsg_next(message, &left))
		if (message->nlmsg_type == (NFNL_SUBSYS_QUEUE << 8 | NFQNL_MSG_PACKET))
			take_held(message, &reader);
		else if (message->nlmsg_type == (NFNL_SUBSYS_ULOG << 8 | NFULNL_MSG_PACKET))
			take_copy(message, &reader);
	return any;
}
