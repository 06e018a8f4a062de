/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_COMMIT_H
#define GWNAT_NETLINK_NFT_COMMIT_H

#include "model/helper.h"
#include "netlink/socket.h"
#include "ruleset/ruleset.h"

/*
 * Makes the table hold @next, in one atomic batch. @installed is what it holds now, and only the
 * chains and set elements that differ are sent. If that is NULL, the table is replaced whole.
 */
int nft_commit(struct netlink *netlink, const struct ruleset *installed,
	       const struct ruleset *next);
/* Empties the dynamic sets that have @flag. */
int nft_flush_sets(struct netlink *netlink, const struct ruleset *installed, unsigned int flag);
int nft_delete_table(struct netlink *netlink);
bool nft_has_helper(struct netlink *netlink, const struct helper *helper);
/* What to do about an error from nftables. */
const char *nft_advice(int error);

#endif
