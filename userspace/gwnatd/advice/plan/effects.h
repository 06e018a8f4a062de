/* SPDX-License-Identifier: GPL-2.0 */
/* What a change means: sends each kind of traffic between places, before it and after it. */
#ifndef GWNAT_GWNATD_ADVICE_PLAN_EFFECTS_H
#define GWNAT_GWNATD_ADVICE_PLAN_EFFECTS_H

#include "gwnatd/advice/comparison.h"

/* Sets "effects", and "partial" if there may be others. */
void plan_effects(json_t *plan, struct comparison *comparison);

#endif
