/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_CHAINS_H
#define GWNAT_NETLINK_NFT_CHAINS_H

#include "netlink/socket.h"

typedef void nft_chain_fn(const char *family, const char *table, const char *chain, void *context);

/* Other programs' chains that see forwarded IP packets, and whose policy is to drop them. */
int nft_find_dropping_chains(struct netlink *netlink, nft_chain_fn *receive, void *context);

#endif
