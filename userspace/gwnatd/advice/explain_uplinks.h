/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_ADVICE_EXPLAIN_UPLINKS_H
#define GWNAT_GWNATD_ADVICE_EXPLAIN_UPLINKS_H

#include <jansson.h>

#include "gwnatd/advice/facts.h"
#include "probe/simulate.h"

/* Adds the rates, the watched routes and the return path that bear on the packet. */
void explain_uplinks(json_t *result, const struct facts *facts, const struct probe *probe,
		     const struct model *model, const struct simulation *sim);

#endif
