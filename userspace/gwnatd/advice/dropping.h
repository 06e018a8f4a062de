/* SPDX-License-Identifier: GPL-2.0 */
/* Other programs' chains that refuse what gwnat forwards. Only their owner's command mends that. */
#ifndef GWNAT_GWNATD_ADVICE_DROPPING_H
#define GWNAT_GWNATD_ADVICE_DROPPING_H

#include <jansson.h>

#include "foreign/legacy.h"
#include "gwnatd/advice/facts.h"
#include "netlink/nft_chains.h"

/* The caller frees the command. */
char *legacy_chain_fix(const struct legacy_chain *chain);
/* Those of nftables, each with whether it spares all the nodes that @model lets out. */
void find_dropping_chains(const struct facts *facts, const struct model *model,
			  nft_chain_fn *receive, void *context);
/* Says nothing of the IP versions that @model does not forward. */
void warn_of_dropping_chains(const struct facts *facts, const struct model *model,
			     json_t *warnings);

#endif
