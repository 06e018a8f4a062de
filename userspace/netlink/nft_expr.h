/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_NETLINK_NFT_EXPR_H
#define GWNAT_NETLINK_NFT_EXPR_H

#include "ruleset/ruleset.h"

struct nftnl_rule;

void nft_add_expressions(struct nftnl_rule *out, const struct rule *rule);
int nft_verdict_code(enum verdict_code code);

#endif
