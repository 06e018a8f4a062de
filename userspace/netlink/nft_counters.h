/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_COUNTERS_H
#define GWNAT_NETLINK_NFT_COUNTERS_H

#include "base/util.h"
#include "netlink/socket.h"

typedef void nft_count_fn(const char *name, uint64_t packets, uint64_t bytes, void *context);

int nft_read_counter(struct netlink *netlink, const char *name, nft_count_fn *receive,
		     void *context);
/* For a set of counters keyed by interface name. */
int nft_read_set_counters(struct netlink *netlink, const char *set, nft_count_fn *receive,
			  void *context);

#endif
