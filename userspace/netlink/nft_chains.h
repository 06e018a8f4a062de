/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_CHAINS_H
#define GWNAT_NETLINK_NFT_CHAINS_H

#include "netlink/socket.h"

struct dropping_chain {
	const char *family, *table, *name;
	char *fix; /* a shell command */
};

typedef void nft_chain_fn(const struct dropping_chain *chain, void *context);

/* Other programs' chains that see forwarded IP packets, and end by refusing all that are left. */
int nft_find_dropping_chains(struct netlink *netlink, nft_chain_fn *receive, void *context);

#endif
