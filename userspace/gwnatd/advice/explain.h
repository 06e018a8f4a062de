/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_EXPLAIN_H
#define GWNAT_GWNATD_ADVICE_EXPLAIN_H

#include <jansson.h>

#include "gwnatd/advice/facts.h"
#include "probe/simulate.h"

/* Puts what becomes of the packet under @model into words, as the members of @result. */
void explain(const struct facts *facts, const struct probe *probe, const struct model *model,
	     json_t *result, json_t *warnings);

#endif
