/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_DIFFERENCE_H
#define GWNAT_MODEL_DIFFERENCE_H

#include "model/model.h"

#define KEY_ORDER "order"

/*
 * An item that two models disagree on. With an empty key, it is an object that one of them lacks.
 * With KEY_ORDER, it is the first place where they have the same items in another order.
 */
struct difference {
	const struct object *object; /* of either model */
	const char *key;
	struct item *before, *after; /* NULL where it is absent */
};

typedef void difference_fn(const struct difference *difference, void *context);

/* An object that one model lacks is reported before its items. */
void for_each_difference(const struct model *before, const struct model *after,
			 difference_fn *receive, void *context);
/* Whether two other models disagree on the same thing. */
bool differ_at(const struct model *a, const struct model *b, const struct difference *where);
/* Gives @model what @after has where the two differ. @after is the later of the two compared. */
void difference_apply(struct model *model, const struct model *after,
		      const struct difference *difference);

#endif
