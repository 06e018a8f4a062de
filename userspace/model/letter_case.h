/* SPDX-License-Identifier: GPL-2.0 */
/* An item may name a zone, service or set in any letter case, if that leaves no doubt. */
#ifndef GWNAT_MODEL_LETTER_CASE_H
#define GWNAT_MODEL_LETTER_CASE_H

#include "model/model.h"

/* Respells each name in @object's items that @model has only in another letter case. */
void mend_letter_case(struct object *object, const struct model *model);

#endif
