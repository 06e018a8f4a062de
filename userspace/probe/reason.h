/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a verdict, and what gave it, into words. */
#ifndef GWNAT_PROBE_REASON_H
#define GWNAT_PROBE_REASON_H

#include <jansson.h>

#include "probe/simulate.h"

/* Of accept, reject or drop. */
const char *verdict_name(enum outcome verdict);
json_t *item_to_words(const struct item *item);
/* Sets "verdict" and "because", and "rule" and "policy" where they apply. */
void describe_verdict(json_t *result, const struct model *model, const struct simulation *sim);

#endif
