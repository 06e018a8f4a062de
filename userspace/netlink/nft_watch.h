/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_WATCH_H
#define GWNAT_NETLINK_NFT_WATCH_H

#include "base/util.h"
#include "netlink/socket.h"

struct nft_changes {
	bool ruleset_changed;
	bool table_touched;
};

/* Listens for the changes of every program but the one that commits through @own. */
int nft_watch_open(struct netlink *watch, const struct netlink *own);
struct nft_changes nft_watch_read(struct netlink *watch);

#endif
