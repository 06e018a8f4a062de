/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_CHANGE_STILL_COVERED_H
#define GWNAT_GWNATD_ADVICE_CHANGE_STILL_COVERED_H

#include <jansson.h>

#include "model/model.h"

/* For a removal that found nothing to remove: says what else lets the same traffic in. */
void warn_if_still_covered(const struct model *model, const struct object *wanted,
			   json_t *warnings);

#endif
