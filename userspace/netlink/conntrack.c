// SPDX-License-Identifier: GPL-2.0
#include "netlink/conntrack.h"

#include <errno.h>
#include <libnetfilter_conntrack/libnetfilter_conntrack.h>
#include <libnetfilter_conntrack/libnetfilter_conntrack_tcp.h>
#include <linux/sock_diag.h>

#include "base/util.h"

/* Room for the end of a whole table of the usual size. Only a backlog takes memory. */
#define WATCH_BUFFER_SIZE (192 << 20)

/* Older headers lack CTA_STATUS_MASK, and older kernels ignore it. */
#define ATTRIBUTE_STATUS_MASK 26

struct reader {
	conntrack_fn *receive;
	void *context;
};

static struct nlmsghdr *start(struct netlink_request *request, int type, int family, uint16_t flags)
{
	struct nlmsghdr *message = netlink_start(request, NFNL_SUBSYS_CTNETLINK << 8 | type, flags);
	struct nfgenmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	header->nfgen_family = family;
	return message;
}

static struct endpoint endpoint_of(const struct nf_conntrack *ct, enum nf_conntrack_attr ipv4,
				   enum nf_conntrack_attr ipv6, enum nf_conntrack_attr port)
{
	int family = nfct_get_attr_u8(ct, ATTR_L3PROTO);
	const void *address = nfct_get_attr(ct, family == AF_INET ? ipv4 : ipv6);

	return (struct endpoint){ address ? prefix_of_address(family, address) :
					    (struct prefix){ 0 },
				  ntohs(nfct_get_attr_u16(ct, port)) };
}

uint64_t conntrack_key(uint32_t id, const struct endpoint *source,
		       const struct endpoint *destination)
{
	struct {
		uint8_t addresses[2][16];
		uint16_t ports[2];
	} ends = { .ports = { source->port, destination->port } };

	memcpy(ends.addresses[0], source->address.address, sizeof(ends.addresses[0]));
	memcpy(ends.addresses[1], destination->address.address, sizeof(ends.addresses[1]));
	return (uint64_t)id << 32 | hash_bytes(&ends, sizeof(ends)) >> 32;
}

static struct conntrack_entry entry_of(const struct nf_conntrack *ct)
{
	uint8_t state = nfct_get_attr_u8(ct, ATTR_TCP_STATE);
	struct conntrack_entry entry = {
		.status = nfct_get_attr_u32(ct, ATTR_STATUS),
		.mark = nfct_get_attr_u32(ct, ATTR_MARK),
		.protocol = nfct_get_attr_u8(ct, ATTR_L4PROTO),
		.closed = state == TCP_CONNTRACK_TIME_WAIT || state == TCP_CONNTRACK_CLOSE,
		.source = endpoint_of(ct, ATTR_IPV4_SRC, ATTR_IPV6_SRC, ATTR_PORT_SRC),
		.destination = endpoint_of(ct, ATTR_IPV4_DST, ATTR_IPV6_DST, ATTR_PORT_DST),
		.reply_source =
			endpoint_of(ct, ATTR_REPL_IPV4_SRC, ATTR_REPL_IPV6_SRC, ATTR_REPL_PORT_SRC),
		.reply_destination =
			endpoint_of(ct, ATTR_REPL_IPV4_DST, ATTR_REPL_IPV6_DST, ATTR_REPL_PORT_DST),
		.bytes = nfct_get_attr_u64(ct, ATTR_ORIG_COUNTER_BYTES),
		.reply_bytes = nfct_get_attr_u64(ct, ATTR_REPL_COUNTER_BYTES),
		.start_usec = nfct_get_attr_u64(ct, ATTR_TIMESTAMP_START) / 1000,
		.stop_usec = nfct_get_attr_u64(ct, ATTR_TIMESTAMP_STOP) / 1000,
	};

	entry.key =
		conntrack_key(nfct_get_attr_u32(ct, ATTR_ID), &entry.source, &entry.destination);
	return entry;
}

/* libnetfilter_conntrack gives no way to read that of the answers. */
static uint16_t echo_id_of(const struct nlattr *tuple, uint8_t protocol)
{
	const struct nlattr *parts[CTA_TUPLE_MAX + 1] = { 0 }, *fields[CTA_PROTO_MAX + 1] = { 0 };

	netlink_parse_nest(tuple, parts, CTA_TUPLE_MAX);
	netlink_parse_nest(parts[CTA_TUPLE_PROTO], fields, CTA_PROTO_MAX);
	return ntohs(netlink_number(
		fields[protocol == IPPROTO_ICMP ? CTA_PROTO_ICMP_ID : CTA_PROTO_ICMPV6_ID]));
}

static void read_echo_ids(struct conntrack_entry *entry)
{
	const struct nlattr *table[CTA_MAX + 1] = { 0 };

	netlink_parse(entry->message, sizeof(struct nfgenmsg), table, CTA_MAX);
	entry->echo_id = echo_id_of(table[CTA_TUPLE_ORIG], entry->protocol);
	entry->reply_echo_id = echo_id_of(table[CTA_TUPLE_REPLY], entry->protocol);
}

static void read_entry(const struct nlmsghdr *message, void *context)
{
	struct nf_conntrack *ct = must(nfct_new());
	const struct reader *reader = context;

	if (!nfct_nlmsg_parse(message, ct)) {
		struct conntrack_entry entry = entry_of(ct);

		entry.message = message;
		entry.destroyed = NFNL_MSG_TYPE(message->nlmsg_type) == IPCTNL_MSG_CT_DELETE;
		if (entry.protocol == IPPROTO_ICMP || entry.protocol == IPPROTO_ICMPV6)
			read_echo_ids(&entry);
		if (entry.source.address.family)
			reader->receive(&entry, reader->context);
	}
	nfct_destroy(ct);
}

int conntrack_dump_open(struct dump *dump, uint32_t unwanted_status)
{
	struct nlmsghdr *message = start(&dump->request, IPCTNL_MSG_CT_GET, AF_UNSPEC, NLM_F_DUMP);

	if (unwanted_status) {
		mnl_attr_put_u32(message, CTA_STATUS, 0);
		mnl_attr_put_u32(message, ATTRIBUTE_STATUS_MASK, htonl(unwanted_status));
	}
	return dump_open(dump, NETLINK_NETFILTER);
}

int conntrack_dump_continue(struct dump *dump, conntrack_fn *receive, void *context)
{
	return dump_continue(dump, read_entry, &(struct reader){ receive, context });
}

/* A request about that one entry, or NULL. */
static struct nlmsghdr *start_about(struct netlink_request *request, int type,
				    const struct conntrack_entry *entry)
{
	static const uint16_t identity[] = { CTA_TUPLE_ORIG, CTA_ZONE, CTA_ID };
	struct nlmsghdr *message = start(request, type, entry->source.address.family, 0);
	const struct nlattr *table[CTA_MAX + 1] = { 0 };

	netlink_parse(entry->message, sizeof(struct nfgenmsg), table, CTA_MAX);
	/* Without a tuple, a deletion would flush the whole table. */
	if (!table[CTA_TUPLE_ORIG])
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(identity); i++) {
		const struct nlattr *part = table[identity[i]];

		if (part &&
		    !mnl_attr_put_check(message, sizeof(*request) / 2, part->nla_type,
					mnl_attr_get_payload_len(part), mnl_attr_get_payload(part)))
			return NULL;
	}
	return message;
}

int conntrack_delete(struct netlink *netlink, const struct conntrack_entry *entry)
{
	struct netlink_request request;
	struct nlmsghdr *message = start_about(&request, IPCTNL_MSG_CT_DELETE, entry);

	return message ? netlink_ask(netlink, message, NULL, NULL) : -EINVAL;
}

int conntrack_add_mark(struct netlink *netlink, const struct conntrack_entry *entry, uint32_t bits)
{
	struct netlink_request request;
	struct nlmsghdr *message = start_about(&request, IPCTNL_MSG_CT_NEW, entry);

	if (!message)
		return -EINVAL;
	mnl_attr_put_u32(message, CTA_MARK, htonl(entry->mark | bits));
	return netlink_ask(netlink, message, NULL, NULL);
}

int conntrack_watch_open(struct netlink *watch)
{
	int error = netlink_listen(watch, NETLINK_NETFILTER, 0);

	if (!error)
		netlink_set_buffer(watch, SO_RCVBUF, WATCH_BUFFER_SIZE);
	return error;
}

int conntrack_watch_choose(struct netlink *watch, bool starts, bool ends)
{
	int error = netlink_subscribe(watch, NFNLGRP_CONNTRACK_NEW, starts);

	return error ? error : netlink_subscribe(watch, NFNLGRP_CONNTRACK_DESTROY, ends);
}

bool conntrack_watch_read(struct netlink *watch, conntrack_fn *receive, void *context)
{
	int result = netlink_continue(watch, read_entry, &(struct reader){ receive, context });

	return result == NETLINK_MORE || result == -ENOBUFS;
}

uint32_t conntrack_watch_losses(const struct netlink *watch)
{
	uint32_t meminfo[SK_MEMINFO_VARS] = { 0 };
	socklen_t size = sizeof(meminfo);

	getsockopt(netlink_fd(watch), SOL_SOCKET, SO_MEMINFO, meminfo, &size);
	return meminfo[SK_MEMINFO_DROPS];
}
