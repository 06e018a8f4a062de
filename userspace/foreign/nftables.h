/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs each kind of connection through the chains that a fast packet skips. It has no packet, only
 * what is known of all such packets, so it follows every branch that one could take.
 */
#ifndef GWNAT_FOREIGN_NFTABLES_H
#define GWNAT_FOREIGN_NFTABLES_H

#include "foreign/judgement.h"
#include "netlink/socket.h"

/*
 * Adds the rules of other programs' tables that do not treat all of a connection's packets alike.
 * Returns 0 or a negative errno; -EINTR means that a commit came in between.
 */
int judge_nftables(struct judgement *judgement, struct netlink *nft);

#endif
