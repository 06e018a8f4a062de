/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_REVIEW_H
#define GWNAT_GWNATD_ADVICE_CHANGE_REVIEW_H

#include <jansson.h>

#include "gwnatd/advice/facts.h"

/* A change of the running model, before it is made. */
struct review {
	const struct facts *facts;
	const struct model *before, *after;
	const struct ruleset *rules; /* of .after */
	json_t *warnings, *notes;
};

/* A check that looks at the whole model for each zone does so for at most this many. */
#define ZONES_REVIEWED_MAX 64

/* Those zones of @model, by name: first the ones that differ in @other. Use dict_clear(). */
struct dict zones_to_review(const struct model *model, const struct model *other);

#endif
