/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONTROL_DIFFERENCES_H
#define GWNAT_CONTROL_DIFFERENCES_H

#include <jansson.h>

#include "model/difference.h"

json_t *difference_to_json(const struct difference *difference, const struct model *after);
/* An array of them all. @after may be NULL, which gives none. */
json_t *differences_to_json(const struct model *before, const struct model *after);

#endif
