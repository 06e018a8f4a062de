/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_COVERAGE_H
#define GWNAT_MODEL_COVERAGE_H

#include "model/model.h"

/* Whether the change touches what translates, or which traffic comes to that. */
bool masquerades_more(const struct model *before, const struct model *after);

#endif
