/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_CHAINS_H
#define GWNAT_NETLINK_NFT_CHAINS_H

#include "base/util.h"
#include "netlink/nft_exception.h"

struct dropping_chain {
	const char *family, *table, *name;
	char *fix; /* a shell command */
	bool has_exception; /* for every crossing that was asked about, in both directions */
};

typedef void nft_chain_fn(const struct dropping_chain *chain, void *context);

struct chain_question {
	int family; /* of the packets; 0 for either */
	const struct crossing *crossings;
	size_t count;
};

/* Other programs' chains that see such packets in transit, and end by refusing all that are left. */
int nft_find_dropping_chains(struct netlink *netlink, struct chain_question question,
			     nft_chain_fn *receive, void *context);

/* Whether a chain of gwnat's table has rules, and the table is awake. */
bool nft_chain_is_in_force(struct netlink *netlink, const char *name);

#endif
