/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_STATE_BLOCKS_H
#define GWNAT_STATE_BLOCKS_H

/* Addresses that are cut off, whatever the configuration says. Each function makes a new array. */
#include "model/supplement.h"

#define BLOCKS_MAX 10000
#define BLOCKED_ADDRESSES_MAX 250000

/* It takes the place of a block of the same "what". NULL past a limit. */
json_t *blocks_with(const json_t *blocks, json_t *block, struct error *error);
/* Takes the block of @what away, and @addresses, which may be NULL, out of the others. */
json_t *blocks_without(const json_t *blocks, const char *what, const json_t *addresses);

/* The sets of @model must have their supplement. These add to @addresses, and sort it. */
void block_addresses(const json_t *block, const struct model *model,
		     struct address_list *addresses);
void blocks_find_new(const json_t *before, const json_t *after, const struct model *model,
		     struct address_list *addresses);
/* What sets that were blocked already have gained. */
void blocks_find_gained(const json_t *blocks, const struct model *before, const struct model *after,
			struct address_list *addresses);
/* The first that holds @address, and is for this host too if @all; or NULL. */
const json_t *block_of(const json_t *blocks, const struct model *model,
		       const struct prefix *address, bool all);

/* Refuses a change that would lift a block by deleting its set. */
int check_blocked_sets(const json_t *blocks, const struct model *before, const struct model *after,
		       struct error *error);

#endif
