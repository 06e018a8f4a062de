/* SPDX-License-Identifier: GPL-2.0 */
/* Joins the effects of a change that are alike, and puts them into words. */
#ifndef GWNAT_GWNATD_ADVICE_PLAN_DIGEST_H
#define GWNAT_GWNATD_ADVICE_PLAN_DIGEST_H

#include <jansson.h>

#include "net/address_list.h"

enum passage_way {
	PASSAGE_OUT,
	PASSAGE_IN,
	PASSAGE_HOST, /* from the inside to this host */
	PASSAGE_ACROSS, /* between inside networks */
};

/* Some traffic between two places that would begin or cease to get through. */
struct effect {
	enum passage_way way;
	bool gains;
	const char *zone; /* of the sender; may be empty */
	struct prefix from, to;
	json_t *ports; /* that traffic */
	json_t *exceptions; /* NULL, unless it is shorter to name the rest */
};

struct digest {
	struct digest_entry *entries;
	size_t count;
	bool is_full;
};

/* Wider places come first. Returns false if the effect on one of those has told this already. */
bool digest_add(struct digest *digest, const struct effect *effect);
/* Also empties it. */
json_t *digest_conclude(struct digest *digest);

#endif
