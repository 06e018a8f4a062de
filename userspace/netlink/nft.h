/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_H
#define GWNAT_NETLINK_NFT_H

#include "model/helper.h"
#include "netlink/socket.h"
#include "ruleset/ruleset.h"

#define NFT_TABLE "gwnat"

struct nftnl_rule;

/*
 * nft_commit.c: makes the table hold @next, in one atomic batch. @installed is what it holds
 * now, and only the difference in set elements is sent; if NULL, the table is replaced whole.
 */
int nft_commit(struct netlink *netlink, const struct ruleset *installed,
	       const struct ruleset *next);
int nft_delete_table(struct netlink *netlink);
bool nft_has_helper(struct netlink *netlink, const struct helper *helper);

/* nft_expr.c */
void nft_add_expressions(struct nftnl_rule *out, const struct rule *rule);
int nft_verdict_code(enum verdict_code code);

/* nft_watch.c */
struct nft_news {
	bool ruleset_changed;
	bool table_touched;
};

/* Listens for the changes of every program but the one that commits through @own. */
int nft_watch_open(struct netlink *watch, const struct netlink *own);
struct nft_news nft_watch_read(struct netlink *watch);

/* nft_counters.c */
typedef void nft_count_fn(const char *name, uint64_t packets, uint64_t bytes, void *context);

int nft_read_counter(struct netlink *netlink, const char *name, nft_count_fn *receive,
		     void *context);
/* For a set of counters keyed by interface name. */
int nft_read_set_counters(struct netlink *netlink, const char *set, nft_count_fn *receive,
			  void *context);

#endif
