/* SPDX-License-Identifier: GPL-2.0 */
/* What --check tells of a change: see docs/manual/reference/control-socket.md. */
#ifndef GWNAT_GWNATD_ADVICE_PLAN_PLAN_H
#define GWNAT_GWNATD_ADVICE_PLAN_PLAN_H

#include "gwnatd/advice/comparison.h"

/* Its "connections" is 0, for a walk to fill in. */
json_t *plan_of(const struct prospect *prospect);

#endif
