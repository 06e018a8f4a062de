// SPDX-License-Identifier: GPL-2.0
#include "netlink/nft_watch.h"

#include <errno.h>
#include <netinet/in.h>
#include <linux/filter.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "base/util.h"
#include "ruleset/names.h"

int nft_watch_open(struct netlink *watch, const struct netlink *own)
{
	/* Filtered in the kernel, or a large commit of our own would overflow the socket. */
	struct sock_filter ignore_own[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct nlmsghdr, nlmsg_pid)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, htonl(mnl_socket_get_portid(own->socket)), 0,
			 1),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
	};
	struct sock_fprog program = { ARRAY_SIZE(ignore_own), ignore_own };
	int error = netlink_listen(watch, NETLINK_NETFILTER, NFNLGRP_NFTABLES);

	if (!error &&
	    setsockopt(netlink_fd(watch), SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)))
		return -errno;
	return error;
}

static void read_event(const struct nlmsghdr *message, void *context)
{
	const struct nfgenmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *table[NFTA_TABLE_NAME + 1] = { 0 };
	struct nft_changes *changes = context;

	if (NFNL_MSG_TYPE(message->nlmsg_type) == NFT_MSG_NEWGEN) {
		changes->ruleset_changed = true;
		return;
	}
	/* Attribute 1 names the table in every other kind of message. */
	netlink_parse(message, sizeof(*header), table, NFTA_TABLE_NAME);
	if (header->nfgen_family == NFPROTO_INET &&
	    streq(netlink_string(table[NFTA_TABLE_NAME]), NFT_TABLE))
		changes->table_touched = true;
}

struct nft_changes nft_watch_read(struct netlink *watch)
{
	struct nft_changes changes = { 0 };

	if (netlink_drain(watch, read_event, &changes))
		changes.ruleset_changed = changes.table_touched = true;
	return changes;
}
