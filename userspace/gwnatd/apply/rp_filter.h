/* SPDX-License-Identifier: GPL-2.0 */
/* Strict rp_filter drops all that comes by a route which is not the best one at the moment. */
#ifndef GWNAT_GWNATD_APPLY_RP_FILTER_H
#define GWNAT_GWNATD_APPLY_RP_FILTER_H

#include "gwnatd/apply/return_paths.h"
#include "gwnatd/host/pinger.h"
#include "gwnatd/store/kept_file.h"

/* Makes it loose where watched routes need that, and strict again for the rest of @loosened. */
void rp_filter_apply(struct interface_names *loosened, const struct pinger *pinger,
		     const struct return_paths *paths, struct kept_file *sysctls);

#endif
