/* SPDX-License-Identifier: GPL-2.0 */
/* What a change would add and remove, line by line. */
#ifndef GWNAT_GWNATD_ADVICE_PLAN_LINES_H
#define GWNAT_GWNATD_ADVICE_PLAN_LINES_H

#include "gwnatd/advice/comparison.h"

/* Sets "differences" and "difference_count", and both again with "saved_" for the file alone. */
void plan_lines(json_t *plan, const struct prospect *prospect);

#endif
