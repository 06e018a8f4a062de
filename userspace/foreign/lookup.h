/* SPDX-License-Identifier: GPL-2.0 */
/* Lookups in sets and maps. */
#ifndef GWNAT_FOREIGN_LOOKUP_H
#define GWNAT_FOREIGN_LOOKUP_H

#include "foreign/rule.h"
#include "netlink/nft_read.h"

/*
 * The element that holds the key which the cells have, or NULL. Returns false, and says nothing, if
 * that depends on the connection.
 */
bool lookup_known(const struct nft_set *set, const struct cell *cells,
		  const struct nft_element **found);
/* Adds to @out the part of @in in which the cells may have a key of that element. */
void scopes_at_element(struct scopes *out, const struct scopes *in, const struct cell *cells,
		       const struct nft_set *set, const struct nft_element *element);
/* Takes in a lookup that is a match. */
void rule_match_set(struct rule_run *run, const struct nft_set *set, const struct cell *cells,
		    bool inverted, const char *varying_load);

#endif
