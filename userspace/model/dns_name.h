/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_MODEL_DNS_NAME_H
#define GWNAT_MODEL_DNS_NAME_H

/* The names of a set. */
#include "model/object.h"

#define DNS_NAME_SIZE 256
#define NAMED_SETS_MAX 64

bool parse_dns_name(const char *input, struct parsed *out);
bool parse_name_margin(const char *input, struct parsed *out);

typedef void pattern_fn(const struct item *pattern, void *context);

/* Visits the set's names that cover @name, which is in lower case, and returns how many do. */
size_t set_match_name(const struct object *set, const char *name, pattern_fn *visit, void *context);

#endif
