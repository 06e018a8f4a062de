/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_EXPLAIN_H
#define GWNAT_GWNATD_ADVICE_EXPLAIN_H

#include <jansson.h>

#include "gwnatd/advice/simulate.h"

/*
 * Finds out how the packets of @probe arrive. Unless @interface names one, they come the way that
 * their answers would go.
 */
int explain_find_arrival(struct probe *probe, const char *interface, struct error *error);
/* Puts what becomes of the packet under @model into words, as the members of @result. */
void explain(const struct probe *probe, const struct model *model, json_t *result,
	     json_t *warnings);

#endif
