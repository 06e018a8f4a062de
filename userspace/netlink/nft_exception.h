/* SPDX-License-Identifier: GPL-2.0 */
/* Whether another program's forward chain makes an exception for the nodes. */
#ifndef GWNAT_NETLINK_NFT_EXCEPTION_H
#define GWNAT_NETLINK_NFT_EXCEPTION_H

#include "netlink/nft_read.h"

/* The interfaces by which nodes' connections arrive and leave. */
struct crossing {
	const char *inside;
	const char *uplink; /* NULL if there is none yet */
};

/*
 * Whether @chain, or one that it leads to, accepts both the packets and the replies of each
 * crossing. A rule for only some ports or addresses counts if it names the inside interface.
 */
bool nft_chain_excepts(struct netlink *netlink, const struct nft_chain_name *chain,
		       const struct crossing *crossings, size_t count);

#endif
