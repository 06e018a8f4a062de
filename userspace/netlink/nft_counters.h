/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_COUNTERS_H
#define GWNAT_NETLINK_NFT_COUNTERS_H

#include "base/util.h"
#include "netlink/socket.h"
#include "ruleset/ruleset.h"

typedef void nft_count_fn(const char *name, uint64_t packets, uint64_t bytes, void *context);

int nft_read_counter(struct netlink *netlink, const char *name, nft_count_fn *receive,
		     void *context);
/* For a set of counters keyed by interface name. */
int nft_read_set_counters(struct netlink *netlink, const char *set, nft_count_fn *receive,
			  void *context);

/* A connection that a node was refused. */
struct attempt {
	struct prefix node;
	struct endpoint remote;
	uint8_t protocol;
	uint64_t count, seconds_ago;
};

typedef void nft_attempt_fn(const struct attempt *attempt, void *context);

/* For a set with SET_ATTEMPTS. */
int nft_read_attempts(struct netlink *netlink, const struct set *set, nft_attempt_fn *receive,
		      void *context);

#endif
