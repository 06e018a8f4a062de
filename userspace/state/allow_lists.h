/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_STATE_ALLOW_LISTS_H
#define GWNAT_STATE_ALLOW_LISTS_H

#include <jansson.h>

#include "model/model.h"

/* An allow-list that loses its last allowance must not give way to cluster-out. */

/* Says so in each such policy of @after. */
void keep_allow_lists(const struct model *before, struct model *after, json_t *warnings);
/* For a file, which is its author's to edit: refuses one that would open the way. */
int check_allow_lists(const struct model *before, const struct model *after, struct error *error);
/* Refuses to take the last source or destination from a policy. */
int check_widening(const struct model *before, const struct model *after, struct error *error);
/*
 * @merged has parts of the two other models. Where that has cost a policy its last source or
 * destination, the policy becomes as in @base. @warnings may be NULL.
 */
void undo_widening(struct model *merged, const struct model *changed, const struct model *base,
		   json_t *warnings);

#endif
