/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWNATD_APPLY_ACCOUNTING_H
#define GWNAT_GWNATD_APPLY_ACCOUNTING_H

#include "gwnatd/conntrack/tracking.h"
#include "gwnatd/host/watchers.h"

/* Has conntrack count and report what @after asks for. @before is NULL at the start. */
void accounting_apply(struct tracking *tracking, struct kept_file *sysctls,
		      struct watchers *watchers, const struct model *before,
		      const struct model *after);

#endif
