/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_NAME_MATCH_H
#define GWNAT_MODEL_NAME_MATCH_H

#include "model/dns_name.h"
#include "model/object.h"

typedef void pattern_fn(const struct item *pattern, void *context);

/* Visits the set's names that cover @name, which is in lower case, and returns how many do. */
size_t set_match_name(const struct object *set, const char *name, pattern_fn *visit, void *context);

#endif
