/* SPDX-License-Identifier: GPL-2.0 */
/* Reads other programs' tables. */
#ifndef GWNAT_NETLINK_NFT_READ_H
#define GWNAT_NETLINK_NFT_READ_H

#include <netinet/in.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>

#include "base/util.h"
#include "netlink/socket.h"

struct nft_chain_name {
	uint8_t family; /* NFPROTO_* */
	const char *table, *chain;
};

struct nft_base_chain {
	uint8_t family;
	char table[NFT_NAME_MAXLEN], name[NFT_NAME_MAXLEN];
	uint32_t hook;
	int32_t priority;
	bool translates; /* its type is nat, so it sees only first packets */
	bool drops_by_policy;
};

struct nft_base_chains {
	struct nft_base_chain *list;
	size_t count;
};

/* Those of every table that is awake, except gwnat's. The caller frees the list. */
int nft_read_base_chains(struct netlink *netlink, struct nft_base_chains *chains);

struct nft_rules {
	struct nft_rule {
		uint64_t handle;
		struct nlattr *expressions;
	} * list;
	size_t count;
};

/* Those of the whole table, if @name has no chain. */
int nft_read_rules(struct netlink *netlink, const struct nft_chain_name *name,
		   struct nft_rules *rules);
void nft_rules_clear(struct nft_rules *rules);

struct nft_verdict {
	int32_t code; /* NF_ACCEPT, NFT_JUMP and so on */
	const char *chain;
};

/* @data is a nest of NFTA_DATA_*. Returns false if it holds no verdict. */
bool nft_verdict_of(const struct nlattr *data, struct nft_verdict *verdict);
/* Its value, or NULL. */
const struct nlattr *nft_value_of(const struct nlattr *data);
/* A 32-bit attribute, which nftables sends in network order; 0 if it is absent. */
uint32_t nft_number(const struct nlattr *attribute);

struct nft_set {
	uint32_t flags, object_type, key_length;
	bool counts; /* an element has a counter */
	bool has_state; /* or a limit, a quota or the like */
	bool is_plain; /* there is no catch-all element, and no range of concatenated keys */
	struct nft_element {
		uint8_t key[NFT_DATA_VALUE_MAXLEN];
		bool ends_range; /* it is the first key after one */
		int32_t verdict; /* NFT_CONTINUE if it has none */
		char *chain;
	} * elements; /* sorted */
	size_t count;
};

int nft_read_set(struct netlink *netlink, const struct nft_chain_name *where, const char *name,
		 struct nft_set *set);
void nft_set_clear(struct nft_set *set);

/* It grows by one with each commit. */
int nft_read_generation(struct netlink *netlink, uint32_t *generation);

#endif
