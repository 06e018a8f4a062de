/* SPDX-License-Identifier: GPL-2.0 */
/* Rates, from two of the daemon's answers. */
#ifndef GWNAT_GWCTL_COMMON_RATES_H
#define GWNAT_GWCTL_COMMON_RATES_H

#include <jansson.h>

#include "base/util.h"

double seconds_between(const json_t *before, const json_t *now);
/* An object of the rows, by their member @key. */
json_t *index_by(const json_t *rows, const char *key);
json_t *rate_of(const json_t *now, const json_t *before, const char *key, double seconds);

#endif
