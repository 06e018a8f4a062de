/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONFIG_DIFFERENCE_H
#define GWNAT_CONFIG_DIFFERENCE_H

#include "model/model.h"

/* An item that two models disagree on or, with an empty key, an object that one lacks. */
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

#endif
