// SPDX-License-Identifier: GPL-2.0
/* A larger set seldom leaves out much that a scope could. */
#include "foreign/lookup.h"

#include "ruleset/ruleset.h"

#define NARROWING_ELEMENTS_MAX 1024

bool lookup_known(const struct nft_set *set, const struct cell *cells,
		  const struct nft_element **found)
{
	uint8_t key[NFT_DATA_VALUE_MAXLEN];

	if (!set->is_plain || !cells_are_known(cells, set->key_length, key))
		return false;
	*found = NULL;
	for (const struct nft_element *e = set->elements; e < set->elements + set->count; e++) {
		int order = memcmp(e->key, key, set->key_length);

		if (order > 0)
			break;
		if (!order || (set->flags & NFT_SET_INTERVAL))
			*found = e->ends_range ? NULL : e;
	}
	return true;
}

void scopes_at_element(struct scopes *out, const struct scopes *in, const struct cell *cells,
		       const struct nft_set *set, const struct nft_element *element)
{
	uint8_t first[NFT_DATA_VALUE_MAXLEN] = { 0 }, last[NFT_DATA_VALUE_MAXLEN];
	size_t length = set->key_length;

	memset(last, 0xff, sizeof(last));
	if (set->is_plain && set->count <= NARROWING_ELEMENTS_MAX) {
		memcpy(first, element->key, length);
		if (!(set->flags & NFT_SET_INTERVAL))
			memcpy(last, element->key, length);
		else if (element + 1 < set->elements + set->count)
			key_decrement(memcpy(last, element[1].key, length), length);
	}
	scopes_where(out, in, cells, first, last, length);
}

void rule_match_set(struct rule_run *run, const struct nft_set *set, const struct cell *cells,
		    bool inverted, const char *varying_load)
{
	enum match match =
		cells_vary(cells, set->key_length) ? MATCH_BY_PACKET : MATCH_BY_CONNECTION;
	const struct nft_element *found;
	struct scopes narrowed;

	/* Packets and the clock change such a set, and nothing announces it. */
	if (set->flags & (NFT_SET_TIMEOUT | NFT_SET_EVAL)) {
		rule_match(run, MATCH_BY_PACKET, NULL, "dynamic set");
		return;
	}
	if (lookup_known(set, cells, &found)) {
		rule_match(run, !found == inverted ? MATCH_ALWAYS : MATCH_NEVER, NULL, NULL);
		return;
	}
	if (inverted || set->count > NARROWING_ELEMENTS_MAX) {
		rule_match(run, match, NULL, varying_load);
		return;
	}
	narrowed.count = 0;
	for (size_t i = 0; i < set->count; i++)
		if (!set->elements[i].ends_range)
			scopes_at_element(&narrowed, &run->scopes, cells, set, &set->elements[i]);
	rule_match(run, match, &narrowed, varying_load);
}
