/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_APPLY_GUARD_H
#define GWNAT_GWNATD_APPLY_GUARD_H

#include "gwnatd/apply/table.h"
#include "gwnatd/host/host.h"

/* Has the module close the gateway whenever the table is gone. SSH stays open where it is now. */
void guard_apply(struct host *host, const struct compiled *installed);

#endif
